"""The views of `explain`: of a table, and of one host."""

from typing import Any

from lumiscout.explaining.explain import Explanation
from lumiscout.explaining.explain_host import HostExplanation
from lumiscout.explaining.swaps import SWAP_CAVEAT
from lumiscout.report.blocks.block import TERMINAL
from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.blocks.tables import ResultTable, in_unit
from lumiscout.report.blocks.text import Paragraph
from lumiscout.report.blocks.view import Section, View, folded_table, picture_section
from lumiscout.report.views.registry import shows
from lumiscout.report.views.shared.why import swaps_table, why_picture

_FIGURE_LEAD = (
    "(a) The measured values. (b) Each host predicted without it. (c) Hosts that differ only in Sr and Ca "
    "or Ba. (d) Hosts per species. (e) Each species' elemental contribution coefficient (ECC), and (f) its "
    "spread over resamples."
)
_ECC_LEAD = "A species with a positive ECC raises the value. The median and percentiles are over resamples."


def _picture(result: Explanation) -> Picture:
    def draw() -> Any:
        from lumiscout.report.figures.ecc import ecc_figure

        return ecc_figure(result)

    return Picture("ecc", "The values, the fit, and each species' ECC", draw)


def _pair_sections(result: Explanation) -> list[Section]:
    """A page lists every pair of hosts, and a terminal sums them up."""
    if result.pairs.empty:
        return []
    title = "Measured shifts against Sr"
    headings = in_unit(result.table.target.unit, "shift")
    return [
        Section([ResultTable(result.pair_summary)], TERMINAL, title=title),
        *folded_table(title, result.pairs, "pairs", headings=headings),
    ]


def _host_sections(result: Explanation) -> list[Section]:
    target = result.table.target
    headings = in_unit(
        target.unit,
        "fitted",
        "held_out",
        value="Measured",
        held_out_system="System held out",
        others_mean="Mean of the others",
    )
    return folded_table("Hosts", result.hosts, "hosts", headings=headings, activator=target.activator)


def _warnings(result: Explanation) -> list[str]:
    table = result.table
    warnings = [message for message in result.messages if message not in table.how_read]
    if unused := int((table.remarks.action != "rescaled").sum()):
        warnings.append(f"Rows left out: {unused:,}. They are listed below.")
    return warnings


@shows(Explanation)
def explanation_view(result: Explanation) -> View:
    table = result.table
    unit = table.target.unit
    spread = in_unit(unit, "ecc", "median", "q25", "q75")
    contributions = ResultTable(
        result.frame, ["species", "hosts", *spread, "note"], name="ecc", headings=spread
    )
    errors = in_unit(unit, "mae", "rmse")
    scores = ResultTable(result.scores, ["test", "mae", "rmse", "r2"], name="scores", headings=errors)
    blocks = [
        picture_section([_picture(result)], lead=_FIGURE_LEAD),
        Section([contributions], title="Contribution of each species", lead=_ECC_LEAD),
        Section([scores], title="Scores"),
        *_pair_sections(result),
        *_host_sections(result),
        *folded_table("Rows not used as written", table.remarks, "rows"),
    ]
    lead = f"{len(table.hosts):,} hosts in {table.name}; α = {result.model.alpha_:g}"
    lead += f"; {len(result.resamples):,} resamples."
    title = f"What shifts the {table.target.label}"
    return View(title, blocks, lead=lead, warnings=_warnings(result), remarks=table.how_read)


def _host_summary(why: HostExplanation) -> str:
    unit = f" {why.target.unit}".rstrip()
    text = f"The linear model gives {why.prediction:.4g}{unit}. "
    text += f"On hosts that it has not seen, it is off by {why.error:.3g}{unit} on average."
    if why.measured is not None:
        text += f" Measured: {why.measured:.4g}{unit}."
    return text


@shows(HostExplanation)
def host_explanation_view(why: HostExplanation) -> View:
    parts = ResultTable(why.frame, name="parts", headings=in_unit(why.target.unit, "ecc", "contribution"))
    blocks = [
        Paragraph(_host_summary(why)),
        picture_section([why_picture(why)]),
        Section([parts], title="The parts, which add up to that"),
    ]
    if len(why.swaps):
        blocks.append(Section([swaps_table(why)], title="Swapping an ion", lead=SWAP_CAVEAT))
    return View(f"{why.host}: {why.target.label}", blocks, warnings=why.warnings, remarks=why.how_read)
