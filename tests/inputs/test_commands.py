from pathlib import Path

import pandas as pd
import pytest

import lumiscout
from lumiscout.errors import InputError

FILES = Path(__file__).with_name("files")


def test_a_given_density_in_any_spelling_reaches_the_screen(cli):
    result = cli("screen", "-i", FILES / "density_gml.csv", "--scintillator", "--min-density", 5)
    assert "1  LaBr3" in result.stdout
    assert "'density (g·cm-3)' as the density" in result.stderr


def test_a_doubtful_header_is_named_and_not_used():
    row = lumiscout.predict(input=FILES / "e_ex.csv").iloc[0]
    assert (row.ce3_verdict, row.given) == ("promising", "")
    assert "'E_ex (nm)' is not used" in row.notes


def test_a_unit_that_is_not_understood_fails_the_rows_that_have_it():
    table = lumiscout.predict(input=pd.DataFrame({"host": ["CsI", "NaI"], "density (stone)": [4.5, None]}))
    assert ["cannot be in stone" in error for error in table.error] == [True, False]


def test_predict_takes_the_activator_column_and_says_so(cli):
    result = cli("predict", "-i", FILES / "activator_spelling.csv", "--format", "csv")
    assert "'Host' as the formula, 'Activator' as the activator" in result.stderr
    table = lumiscout.predict(input=FILES / "activator_spelling.csv")
    assert table.activators[:4].tolist() == ["Eu2+", "Ce3+", "Eu3+", "Eu3+"]


def test_the_users_literature_counts_however_it_is_spelt():
    wish = {"activator": "Eu2+", "reported": False, "verdict": "any"}
    assert len(lumiscout.screen("NaCaPO4", **wish, literature=FILES / "literature.csv").shortlist) == 0
    other = pd.DataFrame({"host": ["Rb2MgP2O7:Ce3+"]})
    assert len(lumiscout.screen("Rb2MgP2O7", **wish, literature=other).shortlist) == 1
    with pytest.raises(InputError, match=r"line 2 \('NaCaP04'"):
        lumiscout.screen("NaCaPO4", **wish, literature=FILES / "literature_typo.csv")
