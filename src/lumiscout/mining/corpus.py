"""From files to mentions: the work is spread over an executor, and each paper gets one name."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lumiscout.io.executor import Executor
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress
from lumiscout.mining.sources import PIECE_SIZE, Piece, list_sources, pieces
from lumiscout.mining.worker import Harvest, harvest


@dataclass(frozen=True)
class Corpus:
    """What a set of files holds.

    `mentions` has `document`, `text`, `host` (empty if the paper gives no formula), `activator` and `file`.
    `skipped` has `file` and `error`. `papers` counts each paper once, the `off_topic` ones included.
    """

    mentions: pd.DataFrame
    skipped: pd.DataFrame
    records: int
    papers: int
    off_topic: int


def _tasks(sources: list[Source], topic_filter: bool) -> Iterator[tuple[list[tuple[int, Piece]], bool]]:
    """Pieces, each with its file's number. Small files travel together."""
    task, size = list[tuple[int, Piece]](), 0
    for number, source in enumerate(sources):
        for piece in pieces(source):
            task.append((number, piece))
            if (size := size + piece.size + 1000) >= PIECE_SIZE:
                yield task, topic_filter
                task, size = [], 0
    if task:
        yield task, topic_filter


def _paper_keys(keys: np.ndarray) -> np.ndarray:
    """One key per record, from its three hashes. A title leads to the DOI that it has elsewhere."""
    doi, title, other = keys.T
    titles, first = np.unique(title[doi > 0], return_index=True)
    place = pd.Index(titles).get_indexer(title)
    borrowed = np.where(title > 0, np.append(doi[doi > 0][first], np.uint64(0))[place], 0)
    return np.select([doi > 0, borrowed > 0, title > 0], [doi, borrowed, title], other)


@dataclass
class _Ledger:
    """Gathers the harvests. Of a record that has no mention it keeps only three hashes and a flag."""

    keys: array = field(default_factory=lambda: array("Q"))
    off_topic: bytearray = field(default_factory=bytearray)
    frames: list[pd.DataFrame] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)
    owners: dict[str, int] = field(default_factory=dict)
    read: Counter[int] = field(default_factory=Counter)
    errors: dict[int, tuple[str, str]] = field(default_factory=dict)

    def add(self, number: int, found: Harvest) -> None:
        offset = len(self.off_topic)
        for record, (doi, identifier) in found.names.items():
            # Files that number their own records, and uploads of one name, must not share a name.
            name = identifier or found.file + ("" if found.whole else f"#{self.read[number] + record + 1}")
            if not doi and self.owners.setdefault(name, number) != number:
                name = f"{name} (file {number + 1})"
            self.names[offset + record] = doi or name
        if found.mentions:
            frame = pd.DataFrame(found.mentions, columns=["record", "text", "host", "activator"])
            self.frames.append(frame.assign(record=frame.record + offset, file=found.file))
        self.keys.extend(found.keys)
        self.off_topic.extend(found.off_topic)
        self.read[number] += len(found.off_topic)
        if found.error:
            self.errors.setdefault(number, (found.file, found.error))

    def corpus(self) -> Corpus:
        keys = np.array(self.keys, dtype=np.uint64).reshape(-1, 3)
        paper, real = _paper_keys(keys), keys.any(axis=1)
        names: dict[int, str] = {}
        for record in sorted(self.names, key=lambda record: not keys[record, 0]):  # a DOI is the best name
            names.setdefault(int(paper[record]), self.names[record])
        columns = ["document", "text", "host", "activator", "file"]
        mentions = pd.DataFrame(columns=columns, dtype=str)
        if self.frames:
            frame = pd.concat(self.frames, ignore_index=True)
            frame["document"] = [names[key] for key in paper[frame.record].tolist()]
            mentions = frame[columns].drop_duplicates(columns[:4], ignore_index=True)
        papers = len(np.unique(paper[real]))
        kept = len(np.unique(paper[real & (np.array(self.off_topic, dtype=np.uint8) == 0)]))
        skipped = pd.DataFrame(self.errors.values(), columns=["file", "error"])
        return Corpus(mentions, skipped, int(real.sum()), papers, papers - kept)


def read_corpus(
    sources: Source | Iterable[Source], topic_filter: bool, executor: Executor, progress: Progress
) -> Corpus:
    """Find the mentions in files and folders. `progress` counts records."""
    ledger = _Ledger()
    progress(0, None)
    for harvests in executor.map(harvest, _tasks(list_sources(sources), topic_filter)):
        for number, found in harvests:
            ledger.add(number, found)
        progress(len(ledger.off_topic), None)
    progress(len(ledger.off_topic), len(ledger.off_topic))
    return ledger.corpus()
