"""How long jobs report progress. Library code calls the callback; only the fronts draw it."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with (done, total); the total is None while unknown. It may raise to cancel the job."""


def silent(done: int, total: int | None) -> None:
    """The default: report nothing."""
