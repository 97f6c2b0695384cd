"""What became of the rows of a user's own list that are not on the shortlist."""

from typing import Any

import pandas as pd

MAX_ROWS = 100_000
"""The rows of a longer list are only counted."""
LEFT_OUT = "left_out"
LOWER = "passes, but ranks below those listed"
_NONE = pd.DataFrame(columns=["input", "host", LEFT_OUT])


def left_out_rows(
    rows: list[dict[str, Any]], pool: pd.DataFrame, passed_over: dict[int, str]
) -> pd.DataFrame:
    """The user's cells, `host` and `left_out`, in the order given.

    `rows` are those of a `Tally`. `passed_over` has the reason for each row of the pool that is not listed.
    """
    if not rows:
        return _NONE.copy()
    pooled = {place: index for index, place in enumerate(zip(pool.task, pool.row, strict=True))}
    # In reverse, so that the best host of each composition is the one that stays.
    originals = dict(zip(pool.key[::-1], pool.host[::-1], strict=True))

    def reason(entry: dict[str, Any]) -> str:
        index = pooled.get((entry["task"], entry["row"]))
        if index is not None:
            return passed_over.get(index, "")
        if entry["why"]:
            return entry["why"]
        if original := originals.get(entry["key"]):
            return f"passes, but is the same compound as another row, {original}"
        return LOWER

    cells = []
    for entry in rows:
        if why := reason(entry):
            cells.append(entry["cells"] | {LEFT_OUT: why})
    return pd.DataFrame(cells) if cells else _NONE.copy()


def count_repeats(rows: list[dict[str, Any]]) -> int:
    """How many of the rows that pass have the composition of an earlier one."""
    keys = [entry["key"] for entry in rows if not entry["why"]]
    return len(keys) - len(set(keys))


def one_table(shortlist: pd.DataFrame, others: list[pd.DataFrame], wish: str) -> pd.DataFrame:
    """The shortlist and then other rows, which have no rank. Every row has the `wish`."""
    if others := [rows for rows in others if len(rows)]:
        flags = {name: "boolean" for name, cells in shortlist.items() if cells.dtype == bool}
        shortlist = pd.concat([shortlist.astype(flags | {"rank": "Int64"}), *others], ignore_index=True)
    return shortlist.assign(wish=wish)
