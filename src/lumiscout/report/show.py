"""Self-contained HTML reports, for a file or a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from lumiscout.io.files import PathLike, Source, save_result
from lumiscout.prediction.model import Model
from lumiscout.report.html.document import standalone
from lumiscout.report.views.registry import view_of

Models = Source | Model | Iterable[Source | Model]
_FRAME = Markup(
    '<iframe title="lumiscout report" srcdoc="{}" width="100%" height="800" frameborder="0"></iframe>'
)


@dataclass(frozen=True)
class HtmlReport:
    """A result as one HTML document. A notebook shows it in a frame of its own."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the report. It may replace an earlier report, but no other file."""
        save_result(path, self.html.encode(), "report", b"lumiscout</title>")

    def _repr_html_(self) -> str:
        return str(_FRAME.format(self.html))


def show(result: Any, *, model: Models = (), hosts: Any = None) -> HtmlReport:
    """Lay out any result as an HTML report, with its figures and its tables.

    Parameters
    ----------
    result : object
        What a function of lumiscout returned, or any DataFrame.
    model : path, Model or a list of them, optional
        The user's models, as the function was given them. Without them, rows of `predict` that they made
        get no full level diagram.
    hosts : optional
        For rows of `predict`, the hosts that it was given. The level diagram and the table of sites of a
        structure need the structure itself.

    Returns
    -------
    HtmlReport
        `.html` is the document, `.save(path)` writes it, and a notebook displays it.

    Examples
    --------
    >>> import lumiscout
    >>> report = lumiscout.show(lumiscout.predict("Sr2Si5N8:Eu2+"))
    >>> report.html.startswith("<!doctype html>")
    True
    """
    return HtmlReport(standalone(view_of(result, model=model, hosts=hosts)))
