"""The cell's axes, the neighbour search and the symmetry operations, against pymatgen's."""

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Lattice, SymmOp

from lumiscout.chemistry.crystals.geometry import CellAxes, neighbours
from lumiscout.chemistry.crystals.space_groups import listed_operations
from lumiscout.errors import InputError


@given(st.integers(0, 10**6), st.integers(0, 6))
@settings(max_examples=15)
def test_neighbours_are_pymatgens_however_oblique_the_cell(seed, shear):
    random = np.random.default_rng(seed)
    lengths = random.uniform(3, 9, 3)
    angles = random.uniform(70, 110, 3)
    lattice = Lattice.from_parameters(*lengths, *angles)
    assert CellAxes.from_parameters(lengths, angles).matrix == pytest.approx(lattice.matrix)

    fractions = random.uniform(-2, 2, (5, 3))
    points = fractions @ lattice.matrix
    same_lattice = CellAxes(np.array([[1, shear, 0], [0, 1, shear], [0, 0, 1]]) @ lattice.matrix)
    found = neighbours(same_lattice, points, points[:2], 6.0)
    for centre in (0, 1):
        expected = lattice.get_points_in_sphere(fractions, points[centre], 6.0)
        own = found.centre == centre
        assert sorted(found.point[own]) == sorted(index for _, _, index, _ in expected)
        distances = np.linalg.norm(found.vector[own], axis=1)
        assert sorted(distances) == pytest.approx(sorted(row[1] for row in expected), abs=1e-9)


def test_symmetry_operations_are_pymatgens():
    texts = {operation.triplet() for group in gemmi.spacegroup_table() for operation in group.operations()}
    texts = [*sorted(texts), "0.5+X, -Y, +Z", "1/2-x,y+.25,z-0.3333", "-x,y,z+1/7", "+x,+y,1-z"]
    expected = [SymmOp.from_xyz_str(text).affine_matrix for text in texts]
    np.testing.assert_allclose(listed_operations(texts), expected)


@pytest.mark.parametrize("text", ["x,y", "x,x,z", "x,y,z+1/0", "x,y,zz", "x,y,z+1..2", "a,b,c"])
def test_what_is_no_operation_is_refused(text):
    with pytest.raises(InputError, match="no symmetry operation"):
        listed_operations([text])
