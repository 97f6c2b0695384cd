"""Cleaning by stated rules, each of which records what it dropped."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.plausibility import refusals


@dataclass
class Dataset:
    """A cleaned table, and the rows that each rule dropped from it."""

    name: str
    frame: pd.DataFrame
    dropped: dict[str, pd.DataFrame] = field(default_factory=dict)

    def drop(self, rule: str, mask: Any) -> Self:
        mask = np.asarray(mask, dtype=bool)
        self.dropped[rule] = self.frame[mask]
        self.frame = self.frame[~mask].reset_index(drop=True)
        return self

    def read_hosts(self, column: str = "host", ionic: bool = True) -> Self:
        """Set `host` (a plain formula), `key`, `system`, `imbalance` and `closed_shell` from a column.

        Drops what is not exactly one formula and, if `ionic`, what `predict` would refuse.
        """
        batch = parse_batch(self.frame[column].fillna("").tolist())
        ions = balance(batch.compositions)
        row = np.searchsorted(batch.source, np.arange(len(self.frame)))
        self.frame = self.frame.assign(
            host=batch.formulas[row],
            key=batch.compositions.keys()[row],
            system=batch.compositions.systems()[row],
            imbalance=ions.imbalance[row],
            closed_shell=ions.closed_shell[row],
        )
        unreadable = np.isin(row, list(batch.errors)) | (np.bincount(batch.source) > 1)
        self.drop("not one readable formula", unreadable)
        if ionic:
            self.drop(
                "no ionic host (metal, molecule, no anion, far from neutral)",
                np.isin(row[~unreadable], list(refusals(ions))),
            )
        return self

    def report(self) -> pd.DataFrame:
        """Rows dropped by each rule, and rows kept."""
        counts = {
            **{f"dropped: {rule}": len(rows) for rule, rows in self.dropped.items()},
            "kept": len(self.frame),
        }
        return pd.DataFrame({"data_set": self.name, "rule": list(counts), "rows": list(counts.values())})
