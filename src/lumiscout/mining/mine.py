"""From papers to mentions, values and paper counts. `lumiscout.mine` is in `datasets.papers`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lumiscout.chemistry.host_table import read_host_table
from lumiscout.chemistry.species import Names
from lumiscout.errors import InputError
from lumiscout.io.executor import Executor
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress
from lumiscout.io.tables import TableSource
from lumiscout.mining.activators import with_charge
from lumiscout.mining.cleaning import EUROPIUM, CleaningStep, clean, count_papers, known_keys
from lumiscout.mining.corpus import read_corpus
from lumiscout.mining.selection import ALL, named_ions

MAX_OFF_TOPIC = 1000
Confirm = Callable[[pd.Series], pd.Series]
"""Tells, for each key of a composition, whether a data set of known crystals has it."""


@dataclass(frozen=True)
class Mined:
    """The result of `mine`.

    `counts` has `host`, `eu2_papers` and `eu3_papers`, and `confirmed` once mp-known is fetched; `count`
    gives any other activator's. `values` has `document`, `host`, `activator`, `quantity`, `value`,
    `sentence`, `title`, `doi`, `phase` and `note`. `mentions` has `document`, `text`, `host`, `activator`,
    `file`, `dark`, `sentence`, `title` and `doi`, before cleaning, and `cleaned` those that passed it.
    `skipped` has `file` and `error`, with a row for each file or record that could not be read, and
    `left_out` names the sheets that were not. `papers` counts each paper once; `off_topic` of them were
    left out by the topic filter, and `off_topic_papers` lists them.
    """

    mentions: pd.DataFrame
    cleaned: pd.DataFrame
    values: pd.DataFrame
    steps: list[CleaningStep]
    skipped: pd.DataFrame
    records: int
    papers: int
    off_topic: int
    off_topic_papers: pd.DataFrame
    left_out: Sequence[str] = ()
    confirm: Confirm | None = None

    @cached_property
    def counts(self) -> pd.DataFrame:
        return self.count(EUROPIUM)

    def activators(self) -> pd.DataFrame:
        """For each counted `activator`, its `hosts` and `papers`, the most reported first."""
        groups = self.cleaned[self._is_counted()].groupby("activator", as_index=False)
        table = groups.agg(hosts=("key", "nunique"), papers=("document", "nunique"))
        return table.sort_values("papers", ascending=False, kind="stable", ignore_index=True)

    def count(self, activators: Names = ALL) -> pd.DataFrame:
        """The papers on each host, with a column such as `ce3_papers` for each of these activators."""
        ions = named_ions(activators, self.activators().activator.tolist())
        counts = count_papers(self.cleaned[self._is_counted()], ions or EUROPIUM)
        if self.confirm is not None:
            counts["confirmed"] = self.confirm(counts.key)
        return counts.drop(columns=["key", "system"])

    def trace(self) -> pd.DataFrame:
        """The papers behind the counts: a row for each `host`, `activator` and `document`.

        `as_found` is the host before cleaning. A `dark` row is not `counted`, nor is Eu with no valence.
        """
        rows = self.cleaned.assign(counted=self._is_counted()).sort_values("dark", kind="stable")
        rows = rows.drop_duplicates(["key", "activator", "document"])
        columns = [
            "host",
            "activator",
            "document",
            "counted",
            "dark",
            "as_found",
            "text",
            "sentence",
            "title",
            "doi",
        ]
        return rows[columns].sort_values(["host", "activator"], kind="stable", ignore_index=True)

    def _is_counted(self) -> pd.Series:
        return ~self.cleaned.dark & self.cleaned.activator.str.endswith("+")

    def _repr_html_(self) -> str | None:
        return self.counts._repr_html_()

    def cleaning(self) -> pd.DataFrame:
        """How many mentions and distinct hosts each step dropped."""
        rows = []
        for step in self.steps:
            # What step 1 drops has no formula, so its texts are counted.
            hosts = step.dropped.text if step.number == 1 else step.dropped.host
            rows.append((step.number, step.rule, len(step.dropped), hosts.nunique()))
        return pd.DataFrame(rows, columns=["step", "rule", "mentions", "hosts"])

    def dropped(self) -> pd.DataFrame:
        """Every mention that cleaning dropped, with its `step` and `rule`."""
        frames = [step.dropped.assign(step=step.number, rule=step.rule) for step in self.steps]
        return pd.concat(frames, ignore_index=True)


def _known(source: TableSource) -> np.ndarray:
    table, column = read_host_table(source)
    keys = known_keys(table.texts(column))
    if not len(keys):
        raise InputError(f"{table.name} has no formula in its column {column!r}")
    return keys


def mine_papers(
    sources: Source | Iterable[Source],
    *,
    known: TableSource | None,
    confirm: Confirm | None,
    topic_filter: bool,
    max_off_topic: int | None,
    executor: Executor,
    progress: Progress,
) -> Mined:
    """Read the papers and clean their mentions. `lumiscout.mine` describes the arguments."""
    keys = None if known is None else _known(known)
    corpus = read_corpus(sources, topic_filter, max_off_topic, executor, progress)
    kept, steps = clean(corpus.mentions, keys)
    ions = {name: with_charge(name) for name in kept.activator.unique()}
    return Mined(
        mentions=corpus.mentions[corpus.mentions.host != ""].reset_index(drop=True),
        cleaned=kept.assign(activator=kept.activator.map(ions).astype(str)),
        values=corpus.values,
        steps=steps,
        skipped=corpus.skipped,
        records=corpus.records,
        papers=corpus.papers,
        off_topic=corpus.off_topic,
        off_topic_papers=corpus.off_topic_papers,
        left_out=corpus.left_out,
        confirm=confirm,
    )
