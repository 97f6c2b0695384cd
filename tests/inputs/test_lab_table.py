from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lumiscout
from lumiscout.errors import InputError
from lumiscout.inputs.lab_table import MAX_FORMULAS, MAX_ROWS, read_lab_table
from lumiscout.io.files import Upload

FILES = Path(__file__).with_name("files")


def lab(header, *cells, target=None):
    hosts = ["SrS", "CaS", "BaS", "MgS", "SrO"]
    text = f"formula,{header}\n" + "".join(f"{h},{cell}\n" for h, cell in zip(hosts, cells, strict=False))
    return read_lab_table(Upload("eu2.csv", text.encode()), target)


@pytest.mark.parametrize(
    ("file", "target", "first", "rows"),
    [
        ("merged_header.xlsx", "eu2_emission_nm", 498, 28),
        ("sheets.xlsx", "eu2_emission_nm", 498, 28),
        ("hidden.xlsx", "eu2_emission_nm", 498, 28),
        ("mergedact.xlsx", None, 498, 18),
        ("t50_celsius.csv", "eu2_t50_k", 471.15, 28),
        ("ly_kev.csv", "ce3_light_yield_ph_mev", 49_000, 28),
    ],
)
def test_files_give_the_right_values(file, target, first, rows):
    table = read_lab_table(FILES / file, target)
    assert (table.rows.value[0], len(table.rows)) == (pytest.approx(first), rows)


@pytest.mark.parametrize("file", ["activator_ion.csv", "activator_spelling.csv"])
def test_only_the_targets_activator_is_used(file):
    cells = pd.read_csv(FILES / file)
    table = read_lab_table(FILES / file)
    assert table.rows.input.tolist() == cells.Host[cells.iloc[:, 1] == "Eu2+"].tolist()
    assert not table.skipped.failed.any()


@pytest.mark.parametrize(
    ("header", "cell", "target", "value"),
    [
        *(
            (f"T50 {unit}", 200, "eu2_t50_k", 473.15)
            for unit in ("(°C)", "[℃]", "(oC)", "/ deg C", "in Celsius")
        ),
        *(
            (f"T50{unit}", 200, "eu2_t50_k", 473.15)
            for unit in ("_C", " (˚C)", " (° C)", " ºC", "_degC", "/°C")
        ),
        ("T1/2 (°F)", 212, "eu2_t50_k", 373.15),
        ("T1/2", 450, "eu2_t50_k", 450),
        ("T50", "200 °C", "eu2_t50_k", 473.15),
        ("Emission (meV)", 2000, None, 619.92),
        ("Emission / cm⁻¹", 20000, None, 500),
        ("emission_cm-1", 20000, None, 500),
        ("λem (10³ cm-1)", 20, None, 500),
        ("Eu2+ emission max. (Å)", 5250, None, 525),
        ("Emission (Eu2+) (µm)", 0.525, None, 525),
        ("EMISSION (NM)", "525 nm", None, 525),
        ("emission", "2.0eV", None, 619.92),
        ("emission", 2, None, 619.92),
        ("LY (photons per keV)", 50, "ce3_light_yield_ph_mev", 50_000),
        ("light_yield_ph_kev", 50, "ce3_light_yield_ph_mev", 50_000),
        ("light yield (×10^3 ph/MeV)", 50, "ce3_light_yield_ph_mev", 50_000),
        ("light yield (ph MeV-1)", 50, "ce3_light_yield_ph_mev", 50),
        *((f"density ({unit})", 5, None, 5) for unit in ("g·cm-3", "g/mL", "g cm⁻³", "g/cc", "calc.")),
        ("density, kg/m3", 5000, None, 5),
        ("U (cm-1)", 54000, None, 6.695),
        ("Eu2+ share (%)", 40, None, 0.4),
        ("x (°C)", 20, "x=eu2_t50_k", 293.15),
    ],
)
def test_a_unit_is_understood(header, cell, target, value):
    assert lab(f'"{header}"', cell, target=target).rows.value[0] == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize(
    ("header", "target", "cause"),
    [
        ("light yield (% of NaI)", "ce3_light_yield_ph_mev", "cannot be in % of NaI"),
        ("light yield (a.u.)", "ce3_light_yield_ph_mev", "cannot be in a.u."),
        ("light yield / phe/MeV", "ce3_light_yield_ph_mev", "cannot be in phe/MeV"),
        ("FWHM (meV)", "eu2_fwhm_nm", "needs the row's peak"),
        ("FWHM (K)", "eu2_fwhm_nm", "cannot be in K"),
        ("U (nm)", None, "cannot be in nm"),
        ("T50 (9**9**9)", "eu2_t50_k", "cannot be in"),
        ("excitation (nm)", "eu2_emission_nm", "no column of your"),
        ("λex (nm)", "eu2_emission_nm", "no column of your"),
        ("Excitation source (nm)", "eu2_emission_nm", "no column of your"),
        ("Ce3+ emission", "eu2_emission_nm", "no column of your"),
        ("Eu3+ emission", "eu2_emission_nm", "no column of your"),
        ("emission,emission", None, "several numeric columns"),
        ("emission (nm),Emission (eV)", "eu2_emission_nm", "several numeric columns"),
    ],
)
def test_what_is_doubtful_is_refused(header, target, cause):
    with pytest.raises(InputError, match=cause):
        lab(header, ",".join(["450"] * (header.count(",") + 1)), target=target)


@pytest.mark.parametrize("header", ["Activator", "dopant ion", "Dotierung"])
def test_activator_cells_go_through_the_grammar(header):
    cells = ["Eu²⁺", '"1% Eu(II), Li+"', "EU3+", "Ce(3+)", "mn4+"]
    table = lab(f"{header},emission", *(f"{cell},520" for cell in cells))
    assert table.rows.host.tolist() == ["SrS", "CaS"]
    assert table.skipped.error.tolist() == [f"its activator is {ion}" for ion in ("Eu3+", "Ce3+", "Mn4+")]


def test_a_blank_or_unreadable_activator_among_several_is_not_guessed():
    table = lab("activator,emission", "Eu2+,620", "Ce3+,500", ",510", "see notes,520")
    assert table.rows.host.tolist() == ["SrS"]
    assert table.skipped.failed.tolist() == [False, True, True]


def test_a_sheet_may_name_the_activator(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as book:
        for ion, peak in (("Ce", 480), ("Eu2+ phosphors", 620)):
            pd.DataFrame({"host": ["SrS"], "emission": [peak]}).to_excel(book, sheet_name=ion, index=False)
    assert read_lab_table(tmp_path / "t.xlsx").rows.value.tolist() == [620]


def test_the_text_above_a_column_tells_what_it_is():
    table = Upload("t.csv", b",Excitation\nHost,peak (nm)\nSrS,440\n")
    assert read_lab_table(table, "eu2_excitation_nm").rows.value[0] == 440
    with pytest.raises(InputError, match="no column of your"):
        read_lab_table(table, "eu2_emission_nm")


def test_predictions_are_never_taken_for_measurements():
    own = pd.read_csv(FILES / "own_name.csv")
    table = read_lab_table(lumiscout.predict(input=own), "eu2_emission_nm")
    np.testing.assert_array_equal(table.rows.value, own.eu2_emission_nm)
    assert "'given_eu2_emission_nm' as the Eu2+ emission peak" in table.remarks[0]
    for target in (None, "eu2_emission_nm"):
        with pytest.raises(InputError, match="no column of"):
            read_lab_table(lumiscout.predict(own.formula), target)


@pytest.mark.parametrize(("rows", "limit"), [(MAX_FORMULAS + 1, MAX_FORMULAS), (MAX_ROWS + 1, MAX_ROWS)])
def test_a_table_past_the_limit_is_refused_before_its_formulas_are_read(rows, limit, monkeypatch):
    monkeypatch.delattr("lumiscout.inputs.sheet.reader.parse_samples")
    text = "formula,emission\n" + "".join(f"Sr{row}S,500\n" for row in range(rows))
    with pytest.raises(InputError, match=f"{limit:,}"):
        lumiscout.explain(Upload("t.csv", text.encode()))
