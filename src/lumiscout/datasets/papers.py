"""`lumiscout.mine`: a user's literature as a data set of values and paper counts."""

from collections.abc import Iterable

import pandas as pd

from lumiscout.datasets.registry import is_fetched
from lumiscout.io.executor import Executor
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import TableSource
from lumiscout.mining.mine import MAX_OFF_TOPIC, Mined, mine_papers


def _is_known_crystal(keys: pd.Series) -> pd.Series:
    """Tell which compositions mp-known has. It is slow to load, so that waits until a host is counted."""
    from lumiscout.datasets.materials import load_mp_known

    return keys.isin(load_mp_known().frame.key if len(keys) else [])


def mine(
    sources: Source | Iterable[Source],
    *,
    known: TableSource | None = None,
    topic_filter: bool = True,
    max_off_topic: int | None = MAX_OFF_TOPIC,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Mined:
    """Find the phosphors in papers and their measured values, and count the papers on each.

    Parameters
    ----------
    sources
        Files, folders or `Upload`s: database exports, articles or plain text.
    known
        A table of known compounds, such as an ICSD export. Hosts that it lacks are not counted.
    topic_filter
        Leave out a paper whose title, abstract and keywords do not speak of light or scintillation.
    max_off_topic
        How many of the papers that the topic filter leaves out are listed. None lists all.
    workers
        The number of processes. The default is one for each core.
    scheduler
        The address of a Dask cluster to run on instead.
    progress
        Called with the number of records read so far, and their total once that is known.

    Returns
    -------
    Mined
        The tables `values`, `counts` and `mentions`. What could not be read is listed in `skipped`, and
        stops nothing.

    Examples
    --------
    >>> from lumiscout.io.files import Upload
    >>> paper = Upload("paper.txt", b"The phosphor CaS:Eu2+ emits at 650 nm.")
    >>> mine(paper, workers=1).values[["host", "activator", "quantity", "value"]]
      host activator     quantity  value
    0  CaS      Eu2+  emission_nm  650.0
    """
    return mine_papers(
        sources,
        known=known,
        confirm=_is_known_crystal if is_fetched("mp-known") else None,
        topic_filter=topic_filter,
        max_off_topic=max_off_topic,
        executor=Executor(workers, scheduler),
        progress=progress,
    )
