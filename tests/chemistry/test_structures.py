import contextlib
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition, Lattice, Structure
from pymatgen.io.cif import CifWriter
from pymatgen.io.vasp import Poscar

from lumiscout.chemistry.crystals.sites import sites
from lumiscout.chemistry.crystals.structures import Crystal, is_structure, read_crystal, read_crystals
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.errors import InputError
from lumiscout.io.files import Upload

FILES = Path(__file__).parent / "files"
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


def as_pymatgen(crystal):
    return Structure(crystal.cell.axes.matrix, crystal.cell.occupants, crystal.cell.positions)


def cif(atoms=FLUORITE, formula="Ca F2", group="F m -3 m", cell="5.5 5.5 5.5 90 90 90"):
    tags = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")
    lines = ["data_test", f"_chemical_formula_sum '{formula}'", f"_symmetry_space_group_name_H-M '{group}'"]
    lines += [f"_cell_{tag} {value}" for tag, value in zip(tags, cell.split(), strict=True)]
    columns = ("label", "fract_x", "fract_y", "fract_z", "occupancy")
    return "\n".join([*lines, "loop_", *(f"_atom_site_{column}" for column in columns), atoms, ""])


def typed(*arguments):
    """A CIF whose atoms have type symbols in place of labels."""
    return cif(*arguments).replace("_atom_site_label", "_atom_site_type_symbol")


def listing(*operations):
    return "\n".join(["loop_", "_symmetry_equiv_pos_as_xyz", *operations, ""])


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
        ("a.cif", cif("Ca1 0 0 0 1\nF1 1/4 1/4 1/4 1\nEu1 0 0 0 -0.01(2)")),
        ("a.cif", cif("Ca1 . . . 1.\nF1 .25 .25 .25 1.")),
        ("a.cif", cif("Ca1 0 0 0 1\nF1 −0.25 0.25\u00a00.25 1").replace("'F m -3 m'", "‘F m −3 m’")),
        ("a.cif", cif() + "_note\n;\ndata_inner\nloop_\n_cell_length_a 9\n;\n"),
        ("a.cif", cif() + "_cell_length_a 5.5\n_cell_length_b ?\n_empty\n_unit Å\n\x1a"),
        ("a.cif", "From Ann\n" + cif().replace("data_test", "data_my phase_1").replace("'", "")),
        ("a.cif", cif() + "_title 'never closed\n_name [Ca]F2\n_note\n ;\nsome words\n ;\n"),
        ("a.cif", cif(group="?") + "_space_group_name_Hall '-F 4 2 3'"),
        ("a.cif", cif(group="?") + "_space_group_IT_number 225"),
        ("a.cif", cif() + "_cell_formula_units_Z 4"),
        ("a.cif", str(CifWriter(fluorite()))),
        ("a.cif", str(CifWriter(fluorite(), symprec=0.01))),
        ("a.cif", str(CifWriter(fluorite())).replace("'P 1'", "'F m -3 m'")),
        ("a.cif", str(CifWriter(fluorite().get_primitive_structure())).replace("'P 1'", "Fm-3m")),
        ("POSCAR", POSCAR.replace("5.5", "-41.59375")),
        ("POSCAR", POSCAR.replace("5.5", "0.55D+01 scale")),
        ("POSCAR", POSCAR.replace("\n", "\r\r\n")),
        ("POSCAR", POSCAR.replace("Ca F\n", "").replace("any title", "Ca1 F2")),
        (
            "POSCAR",
            re.sub(r"(?m)([27]5)$", r"\1 ! F1", POSCAR.replace("Ca F\n", "")).replace("0 0 0", "0 0 0 Ca2+"),
        ),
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


@pytest.mark.parametrize(
    ("name", "formula", "group", "density"),
    [
        ("POSCAR_three_scales", "CaF2", 225, 3.18),
        ("POSCAR_trailing_names", "CaO", 225, 3.35),
        ("data_in_text_field.cif", "CaF2", 225, 3.18),
        ("full_symbol.cif", "CaF2", 225, 3.18),
        ("icsd_Z.cif", "MgAl2O4", 227, 3.58),
        ("icsd_dot.cif", "BaZrO3", 221, 6.20),
        ("origin2_code.cif", "MgAl2O4", 227, 3.58),
        ("r3c_RS.cif", "CaCO3", 167, 2.73),
        ("refined_over.cif", "CaF2", 225, 3.17),
        ("springer_ammonium.cif", "NH4Cl", 221, 1.53),
        ("springer_mixed_site.cif", "Ca0.75Sr0.25F2", 225, 3.50),
        ("springer_three_blocks.cif", "CaF2", 225, 3.18),
        ("springer_water.cif", "SrCl2(H2O)6", 150, 1.96),
    ],
)
def test_the_habits_of_databases(name, formula, group, density):
    crystal = read_crystal(FILES / name)
    assert (Composition(crystal.formula), crystal.space_group) == (Composition(formula), group)
    assert crystal.density_g_cm3 == pytest.approx(density, abs=0.005)


def test_a_space_group_whose_operations_are_not_listed_is_refused():
    with pytest.raises(InputError, match="states the space group F m -3 m"):
        read_crystal(FILES / "only_xyz_listed_nacl.cif")


def test_what_is_put_right_is_noted():
    assert read_crystal(FILES / "refined_over.cif").notes == ("the occupancy of F, 1.04, is taken as 1",)
    assert read(cif("Ca1 0 0 0 1\nF1 0.25 0.25 0.25 1.1", "Ca F2.2")).formula == "CaF2"
    assert "Z = 8" in read(cif() + "_cell_formula_units_Z 8\n_exptl_crystal_density_diffrn 3.12").notes[0]


@pytest.mark.parametrize(
    ("atoms", "formula"),
    [
        ("'0.648(4)Ca + 0.352(4)Sr' 0 0 0 1\nF .25 .25 .25 1", "Ca0.648Sr0.352F2"),
        ("Ca 0 0 0 1\n'0.75OH + 0.25F' .25 .25 .25 1", "Ca(OH)1.5F0.5"),
        ("K 0 0 0 1\nNH2 .5 .5 .5 1", "KNH2"),
        ("K 0 0 0 1\nBH4 .5 .5 .5 1", "KBH4"),
        ("ND4 0 0 0 1\nI1- .5 .5 .5 1", "NH4I"),
        ("ND3+ 0 0 0 1\nN3- .5 .5 .5 1", "NdN"),
        ("Ca1 0 0 0 1\nOH2 .25 .25 .25 1", "Ca(OH)2"),  # labels repeated as types
        ("NH4 0 0 0 1\nOH .5 .5 .5 1\nH .33 .5 .5 0.166667", "NH4OH"),
    ],
)
def test_type_symbols_of_several_atoms(atoms, formula):
    assert Composition(read(typed(atoms, "?")).formula) == Composition(formula)


def test_multiplicities_settle_the_origin():
    atoms = "Mg .125 .125 .125 1 .8a\nAl .5 .5 .5 1 .16d\nO .26 .26 .26 1 .32e"
    text = cif(atoms, "?", "Fd-3m", "8 8 8 90 90 90").replace("pancy", "pancy\n_atom_site_Wyckoff_symbol")
    assert read(text).formula == "MgAl2O4"


@given(st.integers(0, 10**6), st.booleans())
@settings(max_examples=20)
def test_three_scales_stretch_the_cartesian_axes(seed, direct):
    random = np.random.default_rng(seed)
    structure = Structure(4 * np.eye(3) + random.random((3, 3)), ["Cs", "I"], [[0.1] * 3, [0.6, 0.5, 0.7]])
    scales, lines = 1 + random.random(3) / 2, Poscar(structure).get_str(direct).splitlines()
    found = read("\n".join([lines[0], " ".join(map(str, scales)), *lines[2:]]), "POSCAR").cell
    assert found.points == pytest.approx(structure.cart_coords * scales)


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
    assert (crystal.formula, len(crystal.cell.positions), crystal.space_group) == ("CaH2O2", 3, 164)
    assert "hydrogen" in crystal.notes[0]


def test_rhombohedral_axes_without_operations():
    atoms = "Al 0.35 0.35 0.35 1\nO 0.55 -0.05 0.25 1"
    crystal = read(cif(atoms, "Al2 O3", "R -3 c", "5.1 5.1 5.1 55 55 55"))
    assert (crystal.formula, len(crystal.cell.positions), crystal.space_group) == ("Al2O3", 10, 167)


def test_the_formula_settles_the_origin_or_the_file_is_refused():
    atoms, cell = "Mg 0.125 0.125 0.125 1\nAl 0.5 0.5 0.5 1\nO 0.26 0.26 0.26 1", "8 8 8 90 90 90"
    assert len(read(cif(atoms, "Mg Al2 O4", "F d 3 m", cell)).cell.positions) == 56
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
            assert as_pymatgen(read(text)) == as_pymatgen(read_crystal(path)), path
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
        ("a.cif", cif() + listing(*["x,y,z"] * 1537), "limit of 1,536"),
        ("a.cif", cif() + listing("x,y,z", "-x,-y,-z"), "states the space group F m -3 m"),
        ("a.cif", cif(group="P 1") + "_space_group_IT_number 225", "states the space group 225"),
        (
            "a.cif",
            cif("Zn 0.3333 0.6667 0 1\nO 0.3333 0.6667 0.38 1", "Zn O", "P 63 m c", "3.2 3.2 5.2 90 90 120")
            + listing("x,y,z"),
            "states the space group P 63 m c",
        ),
        ("a.cif", cif() + "_cell_formula_units_Z 8", "states Z = 8, but .* give 4"),
        ("a.cif", cif("Na 0 0 0 1\nCl .5 .5 .5 1", "?", "P 1") + "_cell_formula_units_Z 4", "states Z = 4"),
        ("a.cif", cif() + "_cell_length_a 6", "_cell_length_a twice"),
        ("a.cif", cif().replace("loop_", "stray words\nloop_"), "line 10 "),
        ("a.cif", cif("Ca1 . . . 1\nF1 0.25 0.25 0.25 1"), "'.', which is no number"),
        ("a.cif", cif("Ca/Sr1 0 0 0 1\nF1 0.25 0.25 0.25 1", "?"), "several elements"),
        ("a.cif", typed("K 0 0 0 1\nCN 0.5 0.5 0.5 1", "?"), "several elements"),
        ("POSCAR", POSCAR.replace("1 2", "1 1"), "more positions than the 2"),
        ("POSCAR", POSCAR.replace("Ca F", "Ca F Cl"), "names 3 elements"),
        ("POSCAR", POSCAR.replace("5.5", "5.5 5.5"), "one scale factor, or three"),
        ("a.cif", cif("Ca1 0 0 0 0"), "none of its atoms"),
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
    st.sampled_from([cif(), POSCAR, *(path.read_text() for path in sorted(FILES.iterdir()))]),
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


def test_reading_a_structure_does_not_load_pymatgen():
    code = "import sys; from lumiscout.chemistry.crystals import sites, structures"
    code += "; from lumiscout.io import files"
    code += f"; sites.sites(structures.read_crystal(files.Upload('a.cif', {cif().encode()})))"
    code += "; print(*sys.modules)"
    assert "pymatgen" not in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize(
    "species",
    [
        "Ca F\nF\n1 1\n1",
        "Ca\nF\n1\n2",
        "Ca F\n1\n2",
        "Ca\nF\n1 2",
        "Ca\n1\nF\n2",
        "Ca_sv/a1 F/b2\nF/b2\n1 1\n1",
    ],
)
@pytest.mark.parametrize("mode", ["Direct", "S\nD"])
def test_a_poscars_species_may_run_over_several_lines(species, mode):
    assert read(POSCAR.replace("Ca F\n1 2\nDirect", f"{species}\n{mode}"), "POSCAR").formula == "CaF2"


def test_a_poscar_with_more_than_twenty_species_as_vasp_wraps_them():
    structure = fluorite() * (2, 2, 1)
    names = [site.specie.symbol for site in structure]
    head = ["title", "1.0", *(" ".join(map(str, axis)) for axis in structure.lattice.matrix)]
    wrapped = [" ".join(row[at : at + 20]) for row in (names, ["1"] * 48) for at in (0, 20, 40)]
    positions = [" ".join(map(str, point)) for point in structure.cart_coords]
    crystal = read("\n".join([*head, *wrapped, "C", *positions]), "CONTCAR")
    assert (crystal.formula, crystal.space_group) == ("CaF2", 225)


def test_samples_agree_with_pymatgen(samples):
    found = list(read_crystals(samples / "cif"))
    assert len(found) == 100
    for name, crystal in found:
        assert isinstance(crystal, Crystal), crystal
        with warnings.catch_warnings(action="ignore"):
            other = Structure.from_file(name)
        assert crystal.density_g_cm3 == pytest.approx(other.density, rel=1e-3), name
        assert as_pymatgen(crystal).composition.almost_equals(other.composition.element_composition, 1e-3), (
            name
        )
