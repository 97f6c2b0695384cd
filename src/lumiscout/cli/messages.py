"""What goes to standard error: messages and progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from lumiscout.io.progress import Progress

_LOG_SECONDS = 3


def say(*messages: str) -> None:
    """Print messages for the user on standard error."""
    for message in messages:
        print(message, file=sys.stderr)


@contextmanager
def _bar(description: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, and a line every few seconds in a log."""
    if sys.stderr.isatty():
        with _bar(description) as update:
            yield update
        return
    last_said = monotonic()

    def log(done: int, total: int | None) -> None:
        nonlocal last_said
        if monotonic() - last_said > _LOG_SECONDS:
            last_said = monotonic()
            of_total = f" of {total:,}" if total else ""
            say(f"{description}: {done:,}{of_total}")

    yield log
