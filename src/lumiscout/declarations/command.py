"""A command, described once. Its command line, its routes of the API and its page are built from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

from lumiscout.declarations.option import Front, Option
from lumiscout.declarations.output import Output, usual_output
from lumiscout.io.progress import Progress, silent

Values = dict[str, Any]
"""The options that were given, by their names and already read."""


def _found(function: str | Callable[..., Any]) -> Callable[..., Any]:
    return resolve_name(function) if isinstance(function, str) else function


def _no_check(values: Values) -> None:
    """Options that can be read one by one are taken to fit together."""


@dataclass(frozen=True, eq=False)
class Command:
    """A command's options, its function and its view.

    The function and the view may be named as "package.module:function". They are then imported only when
    they are called, which keeps `--help` quick.
    """

    name: str
    summary: str
    """One sentence, for --help and the API's reference."""
    options: Sequence[Option]
    """The command line adds --format and --output to these."""
    function: str | Callable[..., Any]
    """Takes the options as keywords, and `progress` if it has that parameter."""
    view: str | Callable[..., Any]
    """Makes a `View` of the function's result. It also gets each option that it has a parameter for."""
    _: KW_ONLY
    output: Callable[[Any, Values], Output] = usual_output
    """Says which table and figures of a result are written, and whether any row failed."""
    check: Callable[[Values], None] = _no_check
    """Raises `UsageError` if the options do not fit together. It runs before any work."""
    doing: str = "Working"
    """The label of the progress bar."""

    # On the web.
    question: str = ""
    """The heading of its form. A command with none has no page."""
    button: str = ""
    """The label of the form's button, if that is not the command's name."""
    has_api: bool = True
    is_job: bool = False
    """Whether it may take more than a few seconds. It then runs in a process of its own."""
    counts: str = "steps"
    """What the progress of its job counts."""
    title: Callable[[Values], str] | None = None
    """What sets one of its jobs apart from another, besides the names of the files."""
    answers_empty_form: bool = False
    tables: Sequence[str] = ()
    """The attributes of its result that the API gives as `table=NAME`."""
    web_keywords: Mapping[str, Any] = field(default_factory=dict)
    """More keywords for the function when a server calls it, such as a lower limit of size."""

    def options_on(self, front: Front) -> list[Option]:
        """The options that one of the interfaces offers."""
        return [option for option in self.options if option.fronts & front]

    def has_option(self, name: str) -> bool:
        return any(option.name == name for option in self.options)

    @property
    def python_function(self) -> Callable[..., Any]:
        return _found(self.function)

    def run(self, values: Values, progress: Progress = silent) -> Any:
        """Call the function."""
        function = self.python_function
        for_output = {option.name for option in self.options if option.for_output}
        keywords = {name: value for name, value in values.items() if name not in for_output}
        if "progress" in signature(function).parameters:
            keywords["progress"] = progress
        return function(**keywords)

    def view_of(self, result: Any, values: Values) -> Any:
        """The `View` of a result."""
        view = _found(self.view)
        parameters = list(signature(view).parameters.values())[1:]
        names = [parameter.name for parameter in parameters if parameter.kind is not Parameter.VAR_KEYWORD]
        return view(result, **{name: values[name] for name in names if name in values})
