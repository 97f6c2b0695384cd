"""The readable answer of `sweep` in a terminal."""

import pandas as pd

from lumiscout.activators.quantity import Quantity
from lumiscout.planning.sweep import Sweep
from lumiscout.report.terminal.tables import new_console, plain, print_table
from lumiscout.report.words.columns import spelt_out
from lumiscout.report.words.sources import marks
from lumiscout.report.words.sweep import answer, corners, short_label, shown_quantities

_MAX_MATCHES = 12


def _cells(rows: pd.DataFrame, quantity: Quantity, with_range: bool) -> list[str]:
    form = f"{{:z.{quantity.digits}f}}".format
    name = quantity.name
    cells = []
    for (value, low, high), source in zip(
        rows[[name, f"{name}_low", f"{name}_high"]].to_numpy(), marks(rows, name), strict=True
    ):
        spread = f"{form(low)} to {form(high)}" if with_range and form(low) != form(high) else ""
        aside = source or spread
        cells.append("" if pd.isna(value) else f"{form(value)} ({aside})" if aside else form(value))
    return cells


def _overview(result: Sweep, rows: pd.DataFrame) -> pd.DataFrame:
    activator = result.activator
    shown = rows[[*result.series.axes, "host"]].copy()
    for quantity in shown_quantities(result):
        heading = f"{short_label(quantity)} ({quantity.unit})" if quantity.unit else short_label(quantity)
        shown[heading] = _cells(rows, quantity, quantity is activator.emission)
    return shown.assign(
        Colour=rows[activator.column("colour")],
        Verdict=rows[activator.column("verdict")].map(spelt_out),
        Error=rows.error,
    ).rename(columns={"host": "Host"})


def print_sweep(result: Sweep) -> None:
    """A series in full; of a map, its corners and the best matches."""
    series = result.series
    console = new_console()
    if len(series.axes) == 1:
        print_table(_overview(result, result.table), series.text)
    else:
        print_table(_overview(result, corners(result)), f"{series.text}: corners")
        if len(result.matches):
            print_table(
                _overview(result, result.matches.head(_MAX_MATCHES)), f"For {result.target}, best first"
            )
    legend = "Unmarked values are predicted, and the peak has its 90% interval."
    console.print(plain(f"{legend} --output FILE gives all {len(result.table):,} rows in full.", "dim"))
    for line in answer(result):
        console.print(plain(line), soft_wrap=True)
