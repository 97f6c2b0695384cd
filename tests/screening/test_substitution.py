import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.prediction.structures.atlas_types import atlas_types
from lumiscout.screening.candidates.analogues import atlas_prototypes, crystal_prototypes
from lumiscout.screening.candidates.substitution import substitutions
from lumiscout.screening.structure_types import shape_keys


def results_of(prototype):
    return set(substitutions(balance(to_compositions(prototype)))[0].keys().tolist())


@pytest.mark.parametrize(
    ("prototype", "given_by_it", "not_given"),
    [
        ("Ca2MgSi2O7", "Sr2MgSi2O7 Ca2ZnSi2O7 Ca2MgGe2O7 Y2MgAl2O7", "Sr2ZnSi2O7 Ca2SrSi2O7"),
        ("Sr2SiO4", "Ba2SiO4 NaLaSiO4 NaSrPO4 SrLaAlO4", "Mg2SiO4 Sr2SiS4"),
        ("Y3Al5O12", "Lu3Al5O12 Y3Ga5O12 Ca3Al2Si3O12", "Ba3Al2Si3O12"),
        ("SrYbSi4N7", "SrYSi4N7 SrLuSi4N7", "BaYbSi4N7"),
        ("CaAlSiN3", "CaAl2N2O NaSi2N3", "CaAl2N3"),
    ],
)
def test_worked_substitutions(prototype, given_by_it, not_given):
    found = results_of(prototype)
    assert [host for host in given_by_it.split() if to_compositions(host).keys()[0] not in found] == []
    assert found.isdisjoint(to_compositions(not_given.split()).keys().tolist())


@settings(max_examples=20)
@given(st.sets(st.integers(0, 1000), min_size=1, max_size=5))
def test_a_substitution_keeps_the_atoms_and_does_not_depend_on_the_batch(rows):
    prototypes = atlas_prototypes()[np.array(sorted(rows))]
    results, sources = substitutions(balance(prototypes.compositions))
    for row, source in enumerate(sources):
        parent = Composition(prototypes.compositions.as_dict(source))
        assert Composition(results.as_dict(row)).num_atoms == parent.num_atoms
    alone = (results_of(prototypes.compositions[[row]]) for row in range(len(rows)))
    assert set(results.keys().tolist()) == set().union(*alone)


def test_the_known_crystals_are_prototypes_once_fetched(request):
    assert len(crystal_prototypes()) == 0
    request.getfixturevalue("public_data")
    assert len(crystal_prototypes()) > 4000


def test_shapes_and_structure_types():
    hosts = to_compositions(["Y3Al5O12", "Ca3Sc2Si3O12", "SrLiAl3N4", "RbNa(Li3SiO4)2", "Sr9SiO11"])
    shapes = shape_keys(balance(hosts))
    assert shapes[0] == shapes[1] and shapes[2] == shapes[3] and len(set(shapes)) == 3
    assert atlas_types(hosts[[0, 3, 4]]).tolist() == ["garnet", "UCr4C4", ""]
