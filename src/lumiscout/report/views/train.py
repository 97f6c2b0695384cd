"""The view of `train`."""

from typing import Any

from lumiscout.report.blocks.block import EVERYWHERE, HTML, ViewBlock
from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.blocks.tables import ResultTable, in_unit
from lumiscout.report.blocks.view import Folding, Section, View, folded_table, picture_section
from lumiscout.report.views.registry import shows
from lumiscout.report.views.shared.literature import literature_sections
from lumiscout.training.train import Training


def _picture(result: Training) -> Picture:
    def draw() -> Any:
        from lumiscout.report.figures.training import training_figure

        return training_figure(result)

    return Picture("training", "Held-out against measured values", draw)


def _predictions_section(result: Training, is_of_a_test: bool) -> Section:
    """A terminal shows them only for a blind test, whose answer they are."""
    headings = in_unit(result.target.unit, "measured", predicted="Held out", shipped="Shipped model")
    table = ResultTable(result.predictions, name="predictions", headings=headings)
    title = f"Held-out predictions ({len(result.predictions):,})"
    return Section([table], EVERYWHERE if is_of_a_test else HTML, title=title, fold=Folding.CLOSED)


@shows(Training)
def training_view(result: Training, test: object = None) -> View:
    """`test` is the table that was predicted blind, if there was one."""
    scores = ResultTable(result.scores, name="scores", headings=in_unit(result.target.unit, "mae", "rmse"))
    blocks: list[ViewBlock] = [
        *literature_sections(result.literature),
        Section([scores], title="Scores", lead=f"Each value is predicted without its {result.held_out}."),
    ]
    if len(result.predictions):
        blocks.append(picture_section([_picture(result)]))
        blocks.append(_predictions_section(result, is_of_a_test=test is not None))
    blocks += folded_table("Rows left out", result.skipped, "skipped")
    return View(f"A model of the {result.target.label}", blocks, warnings=result.notes)
