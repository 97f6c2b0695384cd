"""A user's literature as cited evidence. What reads it loads only if there is any."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, Union

import pandas as pd

from lumiscout.io.tables import TableSource

if TYPE_CHECKING:
    from lumiscout.mining.mine import Mined


@dataclass(frozen=True, eq=False)
class Literature:
    """`findings` has the columns of `mine --values`, `key` and `dark`. A dark host's quantity is "emits".

    `rows` are those that count as evidence, in the atlas's layout. `remarks` say how the table was read.
    """

    findings: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    remarks: tuple[str, ...] = ()


_NO_LITERATURE = Literature()
LiteratureSource: TypeAlias = Union[TableSource, "Mined", Literature, None]


def read_literature(source: LiteratureSource) -> Literature:
    """From the table of `mine --values` or a result of `mine`. A table of counts or hosts has no findings."""
    if source is None or isinstance(source, Literature):
        return source or _NO_LITERATURE
    from lumiscout.inputs.mined_values import as_evidence, read_findings

    findings, remarks = read_findings(source)
    return Literature(findings, as_evidence(findings) if len(findings) else findings, remarks)
