"""The view of a mined corpus, and the sections that a user's literature adds to other views."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from lumiscout.io.texts import counted
from lumiscout.mining.mine import Mined
from lumiscout.prediction.disagreements import disagreements
from lumiscout.report.figures.corpus import corpus_figure
from lumiscout.report.html.document import Picture, Section, View, folded
from lumiscout.report.html.grid import MAX_ROWS, Grid, Link
from lumiscout.report.html.markup import chemistry, citation
from lumiscout.report.words.mining import AGREED, CHECK_FIRST, amount, label, other_side

MAX_QUOTED, MAX_QUOTED_EACH = 20_000, 200
"""The papers that are quoted under all counts, and under one. The download of papers has the rest."""
_NAMING = ["host", "phase", "activator", "quantity", "value"]
_VALUES_LEAD = "Read by rules, which err: check the sentence. The CSV goes as it is into Host and Screen."
_COUNTS_LEAD = "Open a count for its papers and sentences. Hosts are cleaned: their amounts are rounded."


def _quoted(sentence: str, title: str, document: str) -> Markup:
    quote = Markup("<q>{}</q> ").format(sentence) if sentence else ""
    return Markup('{}<span class="muted">{} {}</span>').format(
        quote, "" if title == sentence else title, citation(document)
    )


@dataclass(frozen=True, eq=False)
class _Quoting(Grid):
    """Each row has the HTML in `quotes` under it."""

    quotes: Sequence[Markup] = field(default_factory=list)

    def rows(self, link: Link | None = None) -> list[Markup]:
        under = Markup('{}<tr class="under quotes"><td colspan="{}">{}</tr>')
        width = len(self.header())
        return [
            under.format(row, width, quote)
            for row, quote in zip(super().rows(link), self.quotes, strict=True)
        ]


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        value=list(map(amount, table.value, table.quantity)), quantity=table.quantity.map(label)
    )


def _paragraph(*parts: str) -> Markup:
    return Markup("<p>{}</p>").format(_quoted(*parts)) if any(parts) else Markup()


def values_grid(values: pd.DataFrame) -> Grid:
    shown = values.head(MAX_ROWS)
    quotes = list(map(_paragraph, shown.sentence, shown.title, shown.document))
    return _Quoting(_in_words(values), [*_NAMING, "note"], "values", download=values, quotes=quotes)


def check_section(literature: Any, model: Any = ()) -> Section:
    table = disagreements(literature, model=model)
    if table.empty:
        return Section(CHECK_FIRST, AGREED)
    quotes = [
        _paragraph(row.sentence, row.title, row.document)
        + _paragraph(row.other_sentence, "", row.other_source)
        for row in table.head(MAX_ROWS).itertuples()
    ]
    shown = _in_words(table).assign(against=list(map(other_side, table.itertuples())))
    grid = _Quoting(shown, [*_NAMING, "against"], "disagreements", download=table, quotes=quotes)
    return Section(
        CHECK_FIRST, "These values are at odds with another paper, the record or the model.", grid=grid
    )


def with_literature(view: View, found: pd.DataFrame | None, model: Any = ()) -> View:
    """A view that starts with the user's findings behind it, if there are any."""
    if found is None:
        return view
    values = Section(f"From your literature ({len(found):,})", grid=values_grid(found), folded=True)
    return replace(view, sections=[check_section(found, model), values, *view.sections])


def _paper(row: Any) -> Markup:
    cleaned = "" if row.as_found == row.host else Markup("Cleaned from {}. ").format(chemistry(row.as_found))
    return Markup("<p>{}{}</p>").format(cleaned, _quoted(row.sentence, row.title, row.document))


def _quota(papers: np.ndarray) -> int:
    """How many papers each count may quote."""
    fitting = (most for most in range(MAX_QUOTED_EACH, 1, -1) if np.minimum(papers, most).sum() <= MAX_QUOTED)
    return next(fitting, 1)


def _counts_grid(result: Mined) -> Grid:
    """A row for each host and activator, which opens to its papers."""
    papers = defaultdict(list)
    for row in result.trace().query("counted").itertuples():
        papers[row.host, row.activator].append(row)
    ranked = sorted(papers.items(), key=lambda item: -len(item[1]))
    table = pd.DataFrame([(*pair, len(own)) for pair, own in ranked], columns=["host", "activator", "papers"])
    most = _quota(table.papers.to_numpy()[:MAX_ROWS])
    quotes = []
    for _, own in ranked[:MAX_ROWS]:
        summary = f"The first {most} papers" if len(own) > most else counted(len(own), "paper")
        listed = Markup().join(map(_paper, own[:most]))
        quotes.append(Markup("<details><summary>{}</summary>{}</details>").format(summary, listed))
    return _Quoting(table, name="activators", quotes=quotes)


def _dark_section(result: Mined) -> list[Section]:
    dark = result.mentions[result.mentions.dark]
    shown = dark.head(MAX_ROWS)
    quotes = list(map(_paragraph, shown.sentence, shown.title, shown.document))
    grid = _Quoting(dark, ["host", "activator"], "dark", quotes=quotes)
    return (
        [Section("Dark hosts", "A paper says that these give no light. It is not counted.", grid=grid)]
        if len(dark)
        else []
    )


def _europium_section(counts: pd.DataFrame) -> Section:
    description = "Papers per host, and the Eu2+ share by papers and by element"
    pictures = [Picture.drawn("corpus", description, lambda: corpus_figure(counts))] if len(counts) else []
    return Section("Eu2+ against Eu3+", "", pictures, Grid(counts, name="counts"))


def _lead(result: Mined) -> str:
    lead = f"{counted(result.records, 'record')}, {counted(result.papers, 'distinct paper')}"
    if result.off_topic:
        lead += f", {result.off_topic:,} of them off topic"
    lead += f"; {counted(len(result.values), 'value')}; {counted(len(result.mentions), 'mention')}"
    return f"{lead}; {counted(len(result.counts), 'host')} with a stated Eu valence."


def mined_view(result: Mined) -> View:
    sections = []
    if len(result.values):
        sections += [check_section(result), Section("Values", _VALUES_LEAD, grid=values_grid(result.values))]
    off_topic = result.off_topic_papers
    left_out = "Papers that are off topic"
    if len(off_topic) < result.off_topic:
        left_out = f"The first of {result.off_topic:,} papers that are off topic"
    sections += [
        Section("Papers per host and activator", _COUNTS_LEAD, grid=_counts_grid(result)),
        *_dark_section(result),
        _europium_section(result.counts),
        Section("What cleaning dropped", grid=Grid(result.cleaning())),
        *folded("Papers per activator", result.activators(), "totals"),
        *folded("The papers behind every count", result.trace(), "papers"),
        *folded("Mentions, before cleaning", result.mentions, "mentions"),
        *folded("Dropped mentions", result.dropped(), "dropped"),
        *folded(left_out, off_topic, "off-topic"),
    ]
    skipped = [f"Skipped all or part of {file}: {error}" for file, error in result.skipped.to_numpy()]
    return View("Your literature", _lead(result), sections, [*skipped, *result.left_out])
