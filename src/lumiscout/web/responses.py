"""Tables, reports and figures as files to download."""

from collections.abc import Callable

import pandas as pd
from fastapi import Response

from lumiscout.declarations.command import Command, Values
from lumiscout.errors import InputError
from lumiscout.io.output import table_bytes
from lumiscout.report.blocks.view import View
from lumiscout.report.html.document import standalone
from lumiscout.report.workbook import with_summary

_MEDIA = {
    "json": "application/json",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "svg": "image/svg+xml",
}


def file_response(content: bytes | str, name: str, kind: str) -> Response:
    """JSON is shown, and every other kind of file is saved."""
    headers = {} if kind == "json" else {"Content-Disposition": f'attachment; filename="{name}.{kind}"'}
    return Response(content, media_type=_MEDIA[kind], headers=headers)


def table_response(table: pd.DataFrame, name: str, kind: str) -> Response:
    return file_response(table_bytes(table, kind, with_summary(table, kind)), name, kind)


def table_or_report(table: pd.DataFrame, name: str, kind: str, view: Callable[[], View]) -> Response:
    """The table in one of its formats or, for html, the whole report."""
    if kind == "html":
        return file_response(standalone(view()), name, kind)
    return table_response(table, name, kind)


def result_response(command: Command, result: object, values: Values, name: str, kind: str) -> Response:
    """A result's report, or one of its tables. The main table goes by the command's name."""
    if kind == "html":
        return file_response(standalone(command.view_of(result, values)), command.name, kind)
    if name == command.name:
        return table_response(command.output(result, values).table, name, kind)
    if name in command.tables:
        return table_response(getattr(result, name), name, kind)
    tables = command.view_of(result, values).tables
    if name not in tables:
        raise InputError(f"this page has no table of {name}")
    return table_response(tables[name], name, kind)
