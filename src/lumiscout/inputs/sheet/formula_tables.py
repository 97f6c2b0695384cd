"""Finding the formulas of a table: in a column, in a title, or in the series that the caller knows."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from lumiscout.chemistry.host_table import formula_column, host_landmarks
from lumiscout.errors import InputError
from lumiscout.inputs.sheet.formulas import (
    VARIABLES,
    SeriesFormula,
    as_first_written,
    series_in,
    variable_columns,
)
from lumiscout.io.delimited import HEAD_ROWS
from lumiscout.io.files import Upload, read_bytes, source_name
from lumiscout.io.sheets import MAX_FILE_MB
from lumiscout.io.tables import Table, TableSource, landmarks_of, read_chunks


def written_formulas(table: Table, header: str, series: SeriesFormula | None) -> list[str]:
    """Each row's formula as it is written: in its cell, else the caller's series, else that of a title."""
    if not header:
        in_titles = {headings: series_in(headings) for headings in set(table.headings)}
        titled = [in_titles[headings] for headings in table.headings] or [""] * len(table)
        return [series.text if series else text for text in titled]
    texts = table.texts(header)
    if header == "host":
        texts = as_first_written(table, texts)
    return texts


def rereadable(source: TableSource) -> TableSource:
    """A source that can be read more than once, which a pipe cannot."""
    if isinstance(source, pd.DataFrame | Upload) or os.path.isfile(source):
        return source
    return Upload(source_name(source), read_bytes(source, MAX_FILE_MB))


def read_formula_tables(
    source: TableSource,
    size: int,
    column: str | None = None,
    max_rows: float = np.inf,
    series: SeriesFormula | None = None,
) -> Iterator[tuple[Table, str]]:
    """A table in pieces of `size` rows, each with the header of its formulas.

    That is "" if the table has only the variables of a series, whose formula is `series` or in a title.
    """
    read = partial(read_chunks, rereadable(source), size, max_rows=max_rows)
    tables = read(host_landmarks(column))
    first = next(tables)
    try:
        header = formula_column(first, column)
    except InputError as error:
        tables = read(landmarks_of(VARIABLES))
        first = next(tables)
        header = ""
        if column or not variable_columns(first, list(set(written_formulas(first, header, series)))):
            hint = "; or, if a column has the values of a series' variable, call it x" if series else ""
            raise InputError(f"{error}{hint}") from None
    for table in chain([first], tables):
        yield table, header


def read_formula_table(
    source: TableSource, column: str | None, max_rows: int, series: SeriesFormula | None = None
) -> tuple[Table, str]:
    """As `read_formula_tables`, in one piece."""
    return next(read_formula_tables(source, max_rows + HEAD_ROWS, column, max_rows, series))
