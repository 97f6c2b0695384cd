"""What a worker process does: run a job, such as a screen or an analysis, and render its result."""

import os
import signal
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import pandas as pd

import lumiscout
from lumiscout.datasets.registry import data_folder
from lumiscout.errors import LumiscoutError
from lumiscout.io.progress import Progress
from lumiscout.report.html.document import fragment, standalone
from lumiscout.report.views.registry import view_of
from lumiscout.web.limits import check_candidates
from lumiscout.web.links import Link, row_link
from lumiscout.web.wording import plain_view

_PROGRESS_SECONDS = 0.1


class Task(NamedTuple):
    """`address` is that of the job, and `link` leads from a row of its result to the host's page."""

    kind: str
    address: str
    arguments: dict[str, Any]
    link: Link


@dataclass(frozen=True, eq=False)
class Outcome:
    """`page` is the result's part of the web page, and `report` the document to download."""

    summary: str
    page: str
    report: str
    tables: dict[str, pd.DataFrame]

    @property
    def size(self) -> int:
        """About the bytes that it takes."""
        tables = sum(int(table.memory_usage(deep=True).sum()) for table in self.tables.values())
        return tables + 2 * (len(self.page) + len(self.report))


def _search(command: str, progress: Progress, **arguments: Any) -> Any:
    def limited(done: int, total: int | None) -> None:
        check_candidates(total or done)
        progress(done, total)

    return getattr(lumiscout, command)(**arguments, workers=1, progress=limited)


_COMMANDS: dict[str, Callable[..., Any]] = {
    "screen": partial(_search, "screen"),
    "suggest": partial(_search, "suggest"),
    "explain": lambda **arguments: lumiscout.explain(**arguments),
    "mine": lambda **arguments: lumiscout.mine(**arguments, workers=1),
}


def _run(task: Task, connection: Connection) -> Outcome:
    last = 0.0

    def progress(done: int, total: int | None) -> None:
        nonlocal last
        if monotonic() - last > _PROGRESS_SECONDS or done == total:
            last = monotonic()
            connection.send((done, total))

    view = plain_view(view_of(_COMMANDS[task.kind](**task.arguments, progress=progress)))
    downloads = task.address + "/{table}.{kind}"
    report = f"{task.address}/report.html"
    page = fragment(view, link=partial(row_link, task.link), downloads=downloads, report=report)
    return Outcome(view.lead, str(page), standalone(view), view.tables)


def answer_jobs(connection: Connection) -> None:
    """For each job, send (done, total) pairs, and then an `Outcome` or the text of an error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # host queries come first
    # In the user's folder, a file could stand in for the data set of the same name.
    os.environ["LUMISCOUT_DATA"] = str(data_folder().absolute())
    os.chdir(Path(__file__).parent / "static")
    try:
        while True:
            connection.send(_attempt(connection.recv(), connection))
    except (EOFError, ConnectionError):
        return  # the server has gone


def _attempt(task: Task, connection: Connection) -> Outcome | str:
    try:
        return _run(task, connection)
    except LumiscoutError as error:
        return str(error)
    except MemoryError:
        return "out of memory: split the input"
    except ConnectionError:
        raise
    except Exception:
        traceback.print_exc()
        return "lumiscout failed on this input; the terminal that runs it has the details"
