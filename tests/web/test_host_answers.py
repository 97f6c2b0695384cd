"""The host page runs the models once, and agrees with the library."""

import pandas as pd

import lumiscout
from lumiscout.prediction import assessment
from lumiscout.web.forms import TypedNotation
from lumiscout.web.host.answers import HostAnswers, PageContext


def test_the_rows_and_the_levels_come_from_one_run(monkeypatch):
    hosts = ["YPO4:Ce", "Al2O3:Cr3+"]
    expected_rows = lumiscout.predict(hosts)
    expected_levels = lumiscout.levels(hosts).table
    runs = []
    apply_models = assessment.apply_models
    monkeypatch.setattr(assessment, "apply_models", lambda question: runs.append(1) or apply_models(question))

    context = PageContext()
    answers = HostAnswers(context.read([TypedNotation(host) for host in hosts]), context)
    pd.testing.assert_frame_equal(answers.frame, expected_rows)
    pd.testing.assert_frame_equal(answers.levels.table, expected_levels)
    assert len(runs) == 1
