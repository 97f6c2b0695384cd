import pandas as pd
import pytest

from lumiscout.errors import InputError
from lumiscout.report.figures.corpus import corpus_figure
from lumiscout.report.figures.style import figure_bytes
from lumiscout.report.importance import importance_figure


def test_the_corpus_figure_shows_the_fitted_slope():
    papers = [1] * 16 + [2] * 4 + [4]
    figure = corpus_figure(pd.DataFrame({"host": "CaS", "eu2_papers": papers, "eu3_papers": 0}))
    assert figure.axes[0].get_legend().get_texts()[0].get_text().startswith("slope −2.00")
    assert sum(bar.get_height() for bar in figure.axes[3].patches) == 21
    assert figure_bytes(figure, "png").startswith(b"\x89PNG")


def test_no_hosts_no_figure():
    with pytest.raises(InputError, match="nothing to plot"):
        corpus_figure(pd.DataFrame({"host": [], "eu2_papers": [], "eu3_papers": []}))


def test_the_largest_coefficients_stand_on_top():
    (axes,) = importance_figure(pd.Series({"mean_mass": 1.0, "min_group": -3.0, "x": 0.1}), top=2).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["mean mass", "min group"]
