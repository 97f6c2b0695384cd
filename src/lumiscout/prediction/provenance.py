"""What a result rests on, beyond its hosts and models.

Inside a command this is plain data. A finished table takes it along in its `attrs`, so that a report or a
figure that is made from the table later can draw the same answers. Only this module writes and reads those.
"""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from lumiscout.chemistry.batch import parse_batch
from lumiscout.inputs.literature import Literature

_NOT_ADMITTED = "No evidence is admitted, so the literature changes no value."


@dataclass(frozen=True, eq=False)
class Provenance:
    """The evidence that a command admits, and the user's literature."""

    evidence: str = "all"
    """One of "all", "cited" and "none"."""
    literature: Literature = field(default_factory=Literature)

    @property
    def remarks(self) -> tuple[str, ...]:
        """How the literature was read and used."""
        if self.evidence == "none" and len(self.literature.findings):
            return (*self.literature.remarks, _NOT_ADMITTED)
        return self.literature.remarks

    def record_on(
        self, table: pd.DataFrame, remarks: Iterable[str], of_every_host: bool = False
    ) -> pd.DataFrame:
        """Set the `attrs` of a finished table, and return it. `remarks` say how its input was read.

        It keeps the literature's findings on its own hosts, or those `of_every_host`.
        """
        table.attrs = {"remarks": (*remarks, *self.remarks)}
        if self.evidence != "all":
            table.attrs["evidence"] = self.evidence
        findings = self.literature.findings
        if len(findings) and not of_every_host:
            keys = parse_batch(["", *table.host.unique()]).compositions.keys()
            findings = findings[findings.key.isin(keys)]
        if len(findings):  # as text, which pandas can store in a Parquet file
            table.attrs["literature"] = findings.drop(columns="key").to_json(orient="split", index=False)
        return table


def evidence_of(table: pd.DataFrame) -> str:
    """Return the evidence that was admitted for a finished table."""
    return table.attrs.get("evidence", "all")


def literature_of(table: pd.DataFrame) -> pd.DataFrame | None:
    """Return the user's findings that a finished table carries, in the layout of `mine --values`."""
    text = table.attrs.get("literature")
    if not text:
        return None
    return pd.read_json(io.StringIO(text), orient="split", dtype=False, precise_float=True)
