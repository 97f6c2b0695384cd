"""Find the view of a result. Each view says with a decorator which results it shows."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any, TypeVar

import pandas as pd

from lumiscout.errors import UsageError
from lumiscout.report import views
from lumiscout.report.blocks.view import View
from lumiscout.report.views.table import table_view

ViewFunction = TypeVar("ViewFunction", bound=Callable[..., View])
_BY_TYPE: dict[type, Callable[..., View]] = {}
_BY_COLUMNS: list[tuple[Callable[[pd.DataFrame], bool], Callable[..., View]]] = []


def shows(*kinds: type) -> Callable[[ViewFunction], ViewFunction]:
    """Declare a function as the view of results of exactly these types."""

    def register(function: ViewFunction) -> ViewFunction:
        _BY_TYPE.update(dict.fromkeys(kinds, function))
        return function

    return register


def shows_table(
    fits: Callable[[pd.DataFrame], bool], keeps_input_columns: bool = False
) -> Callable[[ViewFunction], ViewFunction]:
    """Declare a function as the view of the DataFrames for which `fits` is true.

    A result that keeps the columns of its input may also look like the earlier result that was that input.
    So the views with `keeps_input_columns` are tried first.
    """

    def register(function: ViewFunction) -> ViewFunction:
        place = 0 if keeps_input_columns else len(_BY_COLUMNS)
        _BY_COLUMNS.insert(place, (fits, function))
        return function

    return register


@cache
def _import_all_views() -> None:
    for module in pkgutil.iter_modules(views.__path__):
        import_module(f"{views.__name__}.{module.name}")


def _view_function(result: Any) -> Callable[..., View]:
    _import_all_views()
    if type(result) in _BY_TYPE:
        return _BY_TYPE[type(result)]
    if not isinstance(result, pd.DataFrame):
        kind = type(result).__name__
        raise UsageError(f"a report shows a result of lumiscout or a DataFrame, not a {kind}")
    for fits, function in _BY_COLUMNS:
        if fits(result):
            return function
    return table_view


def call_view(function: Callable[..., View], result: Any, **options: Any) -> View:
    """Call a view with those of a command's options that it has a parameter for."""
    _, *wanted = signature(function).parameters
    return function(result, **{name: value for name, value in options.items() if name in wanted})


def view_of(result: Any, **options: Any) -> View:
    """The view of any result. `options` are those that the command was given, such as `model`."""
    return call_view(_view_function(result), result, **options)
