"""The order of the sources of a site, and that `predict`, `screen` and `recipe` agree on it."""

import io
import tarfile

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Lattice, Structure

import lumiscout
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.lattice.site_words import site_element
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.datasets.atlas.table import load_atlas
from lumiscout.datasets.structures import ARCHIVE
from lumiscout.errors import InputError, UsageError
from lumiscout.planning.synthesis.doping import make_target
from lumiscout.planning.synthesis.sites import undoped_hosts
from lumiscout.prediction.structures import fetched
from lumiscout.prediction.structures.coordination_guess import guess_coordination
from lumiscout.prediction.structures.lattices import find_lattices
from lumiscout.screening import step4_describe

COLUMNS = ["structure_type", "structure_type_from", "cr3_site", "cr3_site_from"]


def rock_salt_zinc_oxide():
    return Structure.from_spacegroup("Fm-3m", Lattice.cubic(4.28), ["Zn", "O"], [[0, 0, 0], [0.5] * 3])


def sites(hosts, **options):
    return lumiscout.predict(hosts, activator="Cr3+", **options)[COLUMNS].to_numpy().tolist()


def test_the_sources_come_in_their_order():
    assert sites([rock_salt_zinc_oxide(), "SrLaAlO4", "ZnO", "LiSc2SbO6", "La2MgZrO6:Cr3+@Mg"]) == [
        ["", "", "Zn1 (O6)", "structure"],
        ["K2NiF4", "model-labelled", "Al3+", "model-labelled"],
        ["wurtzite", "formula", "", "formula"],
        ["", "", "Sc3+", "guess"],
        ["perovskite", "model-labelled", "Mg2+", "given"],
    ]
    assert sites("SrLaAlO4", evidence="cited") == [["K2NiF4", "formula", "Al3+", "formula"]]


def test_a_named_polymorph_has_its_own_type_or_none():
    rows = sites(["Ga2O3", "α-Ga2O3", "γ-Ga2O3", "β-Zn2GeO4"])
    assert [row[0] for row in rows] == ["beta-Ga2O3", "corundum", "spinel", ""]


def test_a_solid_solution_of_atlas_hosts_has_their_type():
    assert sites("Ba2Si0.5Ge0.5S4")[0][0] == ""
    assert sites("Cs2NaAl0.5Ga0.5F6")[0][:2] == ["elpasolite", "model-labelled"]


def test_a_fetched_structure_comes_before_the_formula(tmp_path, monkeypatch):
    cif = rock_salt_zinc_oxide().to(fmt="cif").encode()
    with tarfile.open(tmp_path / ARCHIVE, "w:xz") as archive:
        member = tarfile.TarInfo("cif/mp-1.cif")
        member.size = len(cif)
        archive.addfile(member, io.BytesIO(cif))
    monkeypatch.setattr(fetched, "archive_path", lambda: tmp_path / ARCHIVE)
    monkeypatch.setattr(fetched, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(fetched, "cached_table", lambda name, state, build: build())
    for _ in range(2):  # the second time from the cache folder
        fetched._described.cache_clear()
        assert sites("Zn2O2") == [["", "", "Zn2+", "fetched"]]
    assert sites("ZnO", evidence="none")[0][2:] == ["", "formula"]
    assert lumiscout.recipe("ZnO:Cr3+").dopant_sites_from[0] == "fetched"


def test_a_recipe_takes_a_structure(tmp_path):
    rock_salt_zinc_oxide().to(str(tmp_path / "ZnO.cif"))
    row = lumiscout.recipe(tmp_path / "ZnO.cif", activator="Cr3+").iloc[0]
    assert (row.formula, row.dopant_sites, row.dopant_sites_from) == (
        "Zn0.99Cr0.01O1.005",
        "Zn1 (O6)",
        "structure",
    )


def test_a_site_is_set_by_the_notation_the_formula_or_the_option():
    for text, options in (
        ("La2MgZrO6:Cr3+@Mg", {}),
        ("La2Mg0.99Cr0.01ZrO6", {}),
        ("La2MgZrO6:Cr3+", {"site": "Mg2+"}),
    ):
        assert sites(text, **options)[0][2:] == ["Mg2+", "given"]
        assert lumiscout.recipe(text, **options).formula[0] == "La2Mg0.99Cr0.01ZrO6.005"
    assert sites("La2MgZrO6", site="Mg")[0][2:] == ["Mg2+", "given"]
    assert lumiscout.recipe("SrBaSiO4:2%Eu2+@Ba").formula[0] == "SrBa0.98Eu0.02SiO4"


def test_a_site_that_cannot_be_fails_its_row_alone():
    for command in (lumiscout.predict, lumiscout.recipe):
        frame = command(["YAG:Cr3+@Ga", "YAG:Cr3+@O", "YAG:Cr3+@Al"]).drop_duplicates("input")
        assert ["this host's cations are Al, Y" in error for error in frame.error] == [True, True, False]
        with pytest.raises(UsageError, match="site is the element"):
            command("YAG:Ce", site="octahedral")
    assert "far from it in size" in lumiscout.recipe("Sr2SiO4:Eu@Si").warnings[0]
    assert "no room" in lumiscout.recipe("La2Mg0.99Cr0.01ZrO6:Cr@Zr").error[0]


def test_setting_a_site_makes_no_octahedron():
    row = lumiscout.predict("Zn2GeO4:Cr3+@Zn", evidence="none").iloc[0]
    assert (row.cr3_site, row.cr3_verdict) == ("Zn2+", "no_octahedral_site")


def test_cards_and_sheets_say_what_is_a_guess_and_name_the_alternative(cli):
    for command in ("predict", "recipe"):
        said = " ".join(cli(command, "LiSc2SbO6:Cr3+").stdout.split())
        assert "Sc3+, a guess" in said and "Cr3+@Sb" in said
    without_site = lumiscout.recipe("Zn2GeO4:Cr3+").iloc[0]
    assert (without_site.formula, without_site.dopant_sites) == ("Zn1.98Cr0.02GeO4.01", "")
    assert "no six-fold site" in without_site.warnings and "Cr3+@Ge" in without_site.warnings


def test_nothing_depends_on_the_order_or_the_unit_of_a_formula():
    for dopant in ("Cr3+", "Mn4+", "Ni2+", "Eu3+"):
        first, *others = (
            make_target(parse(f"{host}:{dopant}")[0]) for host in ("La2MgZrO6", "La2ZrMgO6", "Zr2Mg2La4O12")
        )
        expected = Compositions.from_dicts([first.amounts]).dense()
        for other in others:
            assert Compositions.from_dicts([other.amounts]).dense() == pytest.approx(expected)


def test_a_host_alone_gets_what_it_gets_in_a_batch():
    hosts = np.random.default_rng(0).choice(load_atlas().host.unique(), 60).tolist()
    together = find_lattices(balance(to_compositions(hosts)))
    for row, host in enumerate(hosts):
        alone = find_lattices(balance(to_compositions([host])))
        is_cation = alone.ions.charges[0] > 0
        own = together.expected_presence[row, : len(is_cation)]
        assert alone.type_names[0] == together.type_names[row]
        assert alone.expected_presence[0, is_cation] == pytest.approx(own[is_cation], abs=1e-4)


def test_the_guess_knows_tetrahedra_from_octahedra():
    ions = balance(to_compositions(["BaSc2(P2O7)2"]))
    six_fold = dict(zip(ions.names(0), guess_coordination(ions)[0, :, 1], strict=True))
    assert six_fold["Sc3+"] > 0.9 and max(six_fold["P5+"], six_fold["Ba2+"]) < 0.2


def test_the_three_commands_agree_on_every_atlas_host(monkeypatch):
    """To keep it quick, the hosts take the four ions in turn."""
    hosts = load_atlas().drop_duplicates("key").host.tolist()
    monkeypatch.setattr(step4_describe, "PLACES_WITH_COMPETITORS", 1)
    for turn, ion in enumerate(("Eu2+", "Ce3+", "Cr3+", "Mn4+")):
        own = hosts[turn::4]
        column = f"{ion[:-1].lower()}_site"
        predicted = lumiscout.predict(own, activator=ion).query("error == ''").set_index("input")[column]
        listed = lumiscout.screen(own, activator=ion, top=len(own), keep_similar=True).shortlist
        assert len(listed) > 50 and listed.activator_site.tolist() == predicted[listed.input].tolist()
        compared = 0
        phosphors = [parse(f"{host}:{ion}")[0] for host in predicted.index]
        for phosphor, host, site in zip(phosphors, undoped_hosts(phosphors), predicted, strict=True):
            if ion[:2] in phosphor.written:
                continue
            try:
                target = make_target(phosphor, host=host)
            except InputError:  # a hydrate or a carbonate
                continue
            short = {
                symbol
                for symbol in target.cations
                if target.amounts[symbol] < phosphor.written.get(symbol, 0)
            }
            assert target.placements[ion[:2]].site == site, phosphor
            if site:
                assert site_element(site) in short, phosphor
            elif short:
                assert f"{ion} has no six-fold site here" in " ".join(target.warnings), phosphor
            compared += 1
        assert compared > 0.9 * len(own)


def test_a_sheet_sets_each_rows_site_and_a_result_hands_it_on():
    sheet = pd.DataFrame({"host": ["La2MgZrO6"] * 3, "activator": "Cr3+", "Site": ["Mg", "", "mg2+"]})
    result = lumiscout.predict(sheet)
    assert result.cr3_site_from.tolist() == ["given", "model-labelled", "given"]
    for table in (sheet, result, result[["notation"]]):
        assert lumiscout.recipe(table).drop_duplicates("sample").dopant_sites.tolist() == [
            "Mg2+",
            "Zr4+",
            "Mg2+",
        ]
    assert "no element" in lumiscout.recipe(sheet.assign(Site=["Mg", "Zr", "octahedral"])).error.iloc[-1]
    assert lumiscout.predict(sheet.assign(Site="Berlin")).cr3_site.eq("Zr4+").all()
