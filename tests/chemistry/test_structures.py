import contextlib
import re
import subprocess
import sys
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Lattice, Structure

from lumiscout.chemistry.notation import parse
from lumiscout.chemistry.sites import sites
from lumiscout.chemistry.structures import Crystal, is_structure, read_crystal, read_crystals
from lumiscout.errors import InputError
from lumiscout.io.files import Upload

FLUORITE = "Ca1 0 0 0 1\nF1 0.25 0.25 0.25 1"
POSCAR = """any title
5.5
0 0.5 0.5
0.5 0 0.5
0.5 0.5 0
Ca F
1 2
Direct
0 0 0
0.25 0.25 0.25
0.75 0.75 0.75
"""


def cif(atoms=FLUORITE, formula="Ca F2", group="F m -3 m", cell="5.5 5.5 5.5 90 90 90"):
    tags = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")
    lines = ["data_test", f"_chemical_formula_sum '{formula}'", f"_symmetry_space_group_name_H-M '{group}'"]
    lines += [f"_cell_{tag} {value}" for tag, value in zip(tags, cell.split(), strict=True)]
    columns = ("label", "fract_x", "fract_y", "fract_z", "occupancy")
    return "\n".join([*lines, "loop_", *(f"_atom_site_{column}" for column in columns), atoms, ""])


def read(text, name="test.cif"):
    return read_crystal(Upload(name, text if isinstance(text, bytes) else text.encode()))


def fluorite():
    return Structure.from_spacegroup(225, Lattice.cubic(5.5), ["Ca", "F"], [[0, 0, 0], [0.25] * 3])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.cif", cif()),
        ("a.CIF", cif().replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.cif", cif().encode("utf-16")),
        ("a.cif", cif().replace("\n", "\r")),
        ("a.cif", cif().replace("_cell_", "_CELL_").replace("loop_", "LOOP_").replace("data_", "DATA_")),
        ("a.cif", cif().replace("_atom_site_", "_atom_site.").replace("_cell_", "_cell.")),
        ("a.cif", "data_global\n_journal_year 2000\n" + cif(cell="5.5(1) 5.5(1) 5.5(1) 90. 90. 90.")),
        ("a.cif", cif(formula="?")),
        ("a.cif", cif(formula="Ca4 F8")),
        ("a.cif", cif("CA1 0 0 0 .\nF1 0.25 0.25 0.25 1\nF2 0.75 0.75 0.75 1")),
        ("a.txt", cif()),
        ("POSCAR", POSCAR),
        ("CONTCAR", POSCAR.replace("Ca F", "Ca_sv/1a2b F/3c4d") + "\n0 0 0\n0 0 0\n0 0 0\n"),
        ("a.vasp", POSCAR.replace("Ca F\n", "").replace("any title", "Ca F")),
        ("POSCAR", POSCAR.replace("any title", "").replace("1 2", "1 2 ! counts")),
        ("POSCAR", re.sub(r"(?m)^(0 0 0|.*[27]5)$", r"\1 T T T", POSCAR).replace("Direct", "Sel\nDirect")),
    ],
)
def test_every_way_of_writing_fluorite_gives_one_crystal(name, content):
    crystal = read(content, name)
    assert (crystal.formula, crystal.space_group, crystal.notes) == ("CaF2", 225, ())
    assert crystal.density_g_cm3 == pytest.approx(fluorite().density, rel=1e-4)
    assert crystal.volume_per_atom_a3 == pytest.approx(5.5**3 / 12)


def test_pymatgen_object_with_charges_is_left_unchanged():
    structure = fluorite().add_oxidation_state_by_element({"Ca": 2, "F": -1})
    before = structure.copy()
    assert read_crystal(structure).formula == "CaF2"
    assert structure == before


def test_dopant_on_a_shared_site_stays_in_the_formula_and_folds_back():
    crystal = read(cif("Ca1 0 0 0 0.98\nEu1 0.5 0.5 0 0.02\nF1 0.25 0.25 0.25 1", "(Ca.98 Eu.02) F2"))
    assert crystal.formula == "Ca0.98Eu0.02F2"
    assert parse(crystal.formula)[0].host == "CaF2"


def test_doped_supercell_is_given_per_formula_unit():
    structure = fluorite() * (2, 1, 1)
    structure.replace(0, "Eu")
    assert read_crystal(structure).formula == "Ca0.875Eu0.125F2"


def test_vacancies():
    assert read(cif("Ca1 0 0 0 1\nF1 0.25 0.25 0.25 0.95", "Ca F1.9")).formula == "CaF1.9"


@pytest.mark.parametrize(("label", "formula"), [("O1", "Ca H2 O2"), ("OH1", "?"), ("O-H", "Ca (O H)2")])
def test_unplaced_hydrogen_counts_and_a_rounded_third_is_one_atom(label, formula):
    crystal = read(
        cif(f"Ca 0 0 0 1\n{label} 0.333 0.667 0.23 1", formula, "P -3 m 1", "3.6 3.6 4.9 90 90 120")
    )
    assert (crystal.formula, len(crystal.structure), crystal.space_group) == ("CaH2O2", 3, 164)
    assert "hydrogen" in crystal.notes[0]


def test_rhombohedral_axes_without_operations():
    atoms = "Al 0.35 0.35 0.35 1\nO 0.55 -0.05 0.25 1"
    crystal = read(cif(atoms, "Al2 O3", "R -3 c", "5.1 5.1 5.1 55 55 55"))
    assert (crystal.formula, len(crystal.structure), crystal.space_group) == ("Al2O3", 10, 167)


def test_the_formula_settles_the_origin_or_the_file_is_refused():
    atoms, cell = "Mg 0.125 0.125 0.125 1\nAl 0.5 0.5 0.5 1\nO 0.26 0.26 0.26 1", "8 8 8 90 90 90"
    assert len(read(cif(atoms, "Mg Al2 O4", "F d 3 m", cell)).structure) == 56
    assert read(cif(atoms, "?", "F d -3 m :2", cell)).formula == "MgAl2O4"
    with pytest.raises(InputError, match="two origins"):
        read(cif(atoms, "?", "F d -3 m", cell))


def test_symbols_alone_give_the_same_crystals_as_listed_operations(samples):
    refused = []
    for path in (samples / "cif" / "measured").iterdir():
        text = re.sub(
            "_symmetry_equiv_pos_as_xyz|_space_group_symop_operation_xyz", "_unused", path.read_text()
        )
        try:
            assert read(text).structure == read_crystal(path).structure, path
        except InputError as error:
            refused.append(str(error))
    assert all("two origins" in cause for cause in refused)
    assert len(refused) <= 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.cif", cif(formula="Sr F2"), "its formula is SrF2, but its atoms give CaF2"),
        ("a.cif", cif(formula="Ca F3"), "its formula is CaF3"),
        ("a.cif", cif(formula="Ca F2 Cl"), "its formula is CaF2Cl"),
        ("a.cif", cif("Ca1 0 0 0 1"), "its atoms give Ca"),
        ("a.cif", cif()[:-8], "cut short"),
        ("a.cif", cif().split("loop_")[0], "lists no atoms"),
        ("a.cif", cif().replace("_cell_length_b 5.5\n", ""), "_cell_length_b is missing"),
        ("a.cif", cif(cell="5,5 5,5 5,5 90 90 90"), "'5,5', which is no number"),
        ("a.cif", cif(cell="0.55 0.55 0.55 90 90 90"), "per atom"),
        ("a.cif", cif(cell="5.5 5.5 5.5 150 150 150"), "no cell has"),
        ("a.cif", cif(cell="5.5 5.5 7.5 90 90 90"), "do not fit the cell"),
        ("a.cif", cif(group="Q 9"), "symmetry operations are missing"),
        ("a.cif", cif("Ca1 0 0 0 2\nF1 0.25 0.25 0.25 1"), "occupancy 2"),
        ("a.cif", cif(FLUORITE + "\nSr1 0 0 0 1"), "add up to 2"),
        ("a.cif", cif("Ca 0 0 0 1\nF 0.05 0 0 1", "Ca F", "P 1", "3 3 3 90 90 90"), "overlap"),
        ("a.cif", cif(FLUORITE + "\nXx 0.5 0.5 0.5 1"), "'Xx' is no element"),
        ("a.cif", cif("\n".join(f"Ca 0.{n} 0.013 0.027 1" for n in range(101, 999, 9))), "limit of 5,000"),
        ("a.cif", "", "empty"),
        ("a.cif", "<html>404</html>", "no CIF"),
        ("POSCAR", POSCAR.replace("Ca F\n", ""), "does not name its elements"),
        ("POSCAR", POSCAR.replace("1 2", "1 3"), "cut short"),
        ("POSCAR", POSCAR.replace("1 2", "1 999999999999"), "limit of 5,000"),
        ("POSCAR", "hello", "neither a CIF nor a POSCAR"),
    ],
)
def test_broken_files_name_their_cause(name, text, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(text, name)


@settings(max_examples=300)
@given(
    st.sampled_from([cif(), POSCAR]),
    st.integers(0, 400),
    st.integers(0, 9),
    st.text("0.-9e \n_'F?", max_size=4),
)
def test_damage_never_raises_anything_else(text, at, lost, added):
    at %= len(text)
    with contextlib.suppress(InputError):
        crystal = read(text[:at] + added + text[at + lost :], "file")
        assert crystal.density_g_cm3 > 0
        assert sites(crystal).notna().all(axis=None)


def test_a_folder_survives_a_bad_file_and_splits_data_blocks(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "CONTCAR").write_text(POSCAR)
    (tmp_path / "bad.cif").write_text("nothing")
    (tmp_path / "notes.txt").write_text("nothing")
    (tmp_path / "two.cif").write_text(cif() + cif().replace("data_test", "data_b").replace("Ca", "Sr"))
    found = {
        name[len(str(tmp_path)) + 1 :]: getattr(item, "formula", None)
        for name, item in read_crystals(tmp_path)
    }
    assert found == {"bad.cif": None, "run/CONTCAR": "CaF2", "two.cif#test": "CaF2", "two.cif#b": "SrF2"}
    with pytest.raises(InputError, match="holds 2 structures"):
        read_crystal(tmp_path / "two.cif")


def test_is_structure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("YAG", "Y3Al5O12", "cifs", "Structures"):
        (tmp_path / folder).mkdir()
    yes = [
        "a.cif",
        "no/such.CIF",
        "POSCAR",
        "CONTCAR_2",
        "x.vasp",
        "cifs",
        "Structures",
        "YAG/",
        "./Y3Al5O12",
    ]
    assert all(map(is_structure, [*yes, tmp_path, fluorite(), Upload("a", b"")]))
    assert not any(
        map(is_structure, ["YAG", "Y3Al5O12", "CaF2:Eu2+", "Sr1/2Ba1/2S", "", "a\0", "x" * 999, 3, None])
    )


def test_is_structure_does_not_load_pymatgen():
    code = (
        "from lumiscout.chemistry.structures import *; import sys; is_structure('a.cif'); print(*sys.modules)"
    )
    assert "pymatgen" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_samples_agree_with_pymatgen(samples):
    found = list(read_crystals(samples / "cif"))
    assert len(found) == 100
    for name, crystal in found:
        assert isinstance(crystal, Crystal), crystal
        with warnings.catch_warnings(action="ignore"):
            other = Structure.from_file(name)
        assert crystal.density_g_cm3 == pytest.approx(other.density, rel=1e-3), name
        assert crystal.structure.composition.almost_equals(other.composition.element_composition, 1e-3), name
