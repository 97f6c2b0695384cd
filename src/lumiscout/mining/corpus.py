"""From files to mentions and values: the work is spread over an executor, and each paper gets one name."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from lumiscout.io.executor import Executor
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress
from lumiscout.mining.formats.streams import PIECE_SIZE
from lumiscout.mining.reading import QuotedMention, Value
from lumiscout.mining.sources import Piece, list_sources, pieces
from lumiscout.mining.worker import PieceResult, read_pieces

MENTION_COLUMNS = ["document", "text", "host", "activator", "file", "dark", "sentence", "title", "doi"]
VALUE_COLUMNS = [
    "document",
    "host",
    "activator",
    "quantity",
    "value",
    "sentence",
    "title",
    "doi",
    "phase",
    "note",
]
_LONG = ("sentence", "title", "doi", "file")
MAX_NAMED = 20
"""So many of a file's unreadable records are named; the others are counted."""


@dataclass(frozen=True)
class Corpus:
    """What a set of files holds: see `Mined`. Here a mention's `host` is empty if it has no formula."""

    mentions: pd.DataFrame
    values: pd.DataFrame
    skipped: pd.DataFrame
    records: int
    papers: int
    off_topic: int
    off_topic_papers: pd.DataFrame
    left_out: list[str]


def _tasks(sources: list[Source], topic_filter: bool) -> Iterator[tuple[list[tuple[int, Piece]], bool]]:
    """Pieces, each with its file's number. Small files travel together."""
    task = list[tuple[int, Piece]]()
    size = 0
    for number, source in enumerate(sources):
        for piece in pieces(source):
            task.append((number, piece))
            size += piece.size + 1000
            if size >= PIECE_SIZE:
                yield task, topic_filter
                task = []
                size = 0
    if task:
        yield task, topic_filter


def _paper_keys(keys: np.ndarray) -> np.ndarray:
    """One key per record, from its three hashes. A title leads to the DOI that it has elsewhere."""
    doi, title, other = keys.T
    has_doi = doi > 0
    titles, first = np.unique(title[has_doi], return_index=True)
    doi_by_title = np.append(doi[has_doi][first], np.uint64(0))  # the 0 is for a title that is not found
    place = pd.Index(titles).get_indexer(title)
    borrowed = np.where(title > 0, doi_by_title[place], 0)
    return np.select([doi > 0, borrowed > 0, title > 0], [doi, borrowed, title], other)


@dataclass
class _FileOutcome:
    """How many records a file gave, and what went wrong."""

    name: str
    records: int = 0
    unread: int = 0
    named: list[str] = field(default_factory=list)
    error: str = ""

    def add(self, found: PieceResult) -> None:
        for record, problem in found.problems[: MAX_NAMED - len(self.named)]:
            self.named.append(problem if found.whole else f"record {self.records + record + 1}: {problem}")
        self.unread += len(found.problems)
        self.records += len(found.off_topic)
        self.error = self.error or found.error

    def errors(self) -> list[str]:
        errors = list(self.named)
        if self.unread > MAX_NAMED:
            errors.append(f"{self.unread - MAX_NAMED:,} more of its records could not be read")
        if self.error or not self.records:
            errors.append(self.error or "it holds no records")
        return errors


def _frame(rows: list[tuple], columns: Sequence[str]) -> pd.DataFrame:
    """Long texts stay Python strings, which all rows and copies of a table share."""
    frame = pd.DataFrame(rows, columns=columns, dtype=object)
    return frame.assign(**{name: frame[name].infer_objects() for name in columns if name not in _LONG})


class _Name(NamedTuple):
    document: str
    title: str
    doi: str
    file: str


@dataclass
class _CorpusBuilder:
    """Gathers the results. Of a record that has no finding it keeps only three hashes and a flag."""

    max_off_topic: int | None
    keys: array = field(default_factory=lambda: array("Q"))
    off_topic: bytearray = field(default_factory=bytearray)
    mentions: list[pd.DataFrame] = field(default_factory=list)
    values: list[pd.DataFrame] = field(default_factory=list)
    names: dict[int, _Name] = field(default_factory=dict)
    listed: list[int] = field(default_factory=list)
    """The off-topic records that have a name."""
    files: dict[int, _FileOutcome] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    def add(self, number: int, found: PieceResult) -> None:
        offset = len(self.off_topic)
        file = self.files.setdefault(number, _FileOutcome(found.file))
        for record, (doi, identifier, title) in found.names.items():
            if found.off_topic[record]:
                if len(self.listed) == self.max_off_topic:
                    continue
                self.listed.append(offset + record)
            place = file.name if found.whole else f"{file.name}#{file.records + record + 1}"
            self.names[offset + record] = _Name(doi or identifier or place, title, doi, file.name)
        for frames, rows, kind in (
            (self.mentions, found.mentions, QuotedMention),
            (self.values, found.values, Value),
        ):
            if rows:
                frame = _frame(rows, ["record", *kind._fields])
                frames.append(frame.assign(record=frame.record + offset))
        self.keys.extend(found.keys)
        self.off_topic.extend(found.off_topic)
        self.left_out += [f"{file.name}: {part}" for part in found.left_out]
        file.add(found)

    def _papers(self, paper: np.ndarray) -> pd.DataFrame:
        """By record, its file and its paper's name, title and DOI."""
        best = dict[int, _Name]()
        uses = Counter[str]()
        for record in sorted(self.names, key=lambda record: not self.names[record].doi):  # the best name
            name = self.names[record]
            key = int(paper[record])
            if key not in best:
                # Exports that number their own records give one name to different papers.
                uses[name.document] += 1
                again = uses[name.document]
                best[key] = name if again == 1 else name._replace(document=f"{name.document} ({again})")
            elif not best[key].title:
                best[key] = best[key]._replace(title=name.title)
        rows = [(*best[int(paper[record])][:-1], name.file) for record, name in self.names.items()]
        return _frame(rows, _Name._fields).set_axis(list(self.names))

    def corpus(self) -> Corpus:
        keys = np.array(self.keys, dtype=np.uint64).reshape(-1, 3)
        paper = _paper_keys(keys)
        real = keys.any(axis=1)
        names = self._papers(paper)
        mentions = _table(self.mentions, names, MENTION_COLUMNS, {"dark": bool})
        values = _table(self.values, names, VALUE_COLUMNS, {"value": float})
        papers = len(np.unique(paper[real]))
        kept = np.unique(paper[real & (np.array(self.off_topic, dtype=np.uint8) == 0)])
        listed = np.array(self.listed, dtype=int)
        off_topic = names.loc[listed[~np.isin(paper[listed], kept)]].drop_duplicates("document")
        errors = [(file.name, error) for file in self.files.values() for error in file.errors()]
        return Corpus(
            mentions=mentions.drop_duplicates(MENTION_COLUMNS[:4], ignore_index=True),
            values=values.drop_duplicates(VALUE_COLUMNS[:5], ignore_index=True),
            skipped=pd.DataFrame(errors, columns=["file", "error"]),
            records=int(real.sum()),
            papers=papers,
            off_topic=papers - len(kept),
            off_topic_papers=off_topic.reset_index(drop=True),
            left_out=self.left_out,
        )


def _table(frames: list[pd.DataFrame], names: pd.DataFrame, columns: list[str], types: dict) -> pd.DataFrame:
    if not frames:
        return pd.DataFrame(columns=columns, dtype=str).astype(types)
    return pd.concat(frames, ignore_index=True).join(names, on="record")[columns]


def read_corpus(
    sources: Source | Iterable[Source],
    topic_filter: bool,
    max_off_topic: int | None,
    executor: Executor,
    progress: Progress,
) -> Corpus:
    """Find the mentions and values in files and folders. `progress` counts records."""
    builder = _CorpusBuilder(max_off_topic)
    progress(0, None)
    for results in executor.map(read_pieces, _tasks(list_sources(sources), topic_filter)):
        for number, found in results:
            builder.add(number, found)
        progress(len(builder.off_topic), None)
    progress(len(builder.off_topic), len(builder.off_topic))
    return builder.corpus()
