"""A user's literature as examples to learn from."""

from dataclasses import replace

import pandas as pd

from lumiscout.activators.europium import VALENCE
from lumiscout.activators.quantity import prefix_of
from lumiscout.datasets.measurements import per_host, with_systems
from lumiscout.errors import InputError, UsageError
from lumiscout.inputs.lab_table import LabTable, read_lab_sheet, read_lab_table
from lumiscout.inputs.literature import Literature, read_literature
from lumiscout.inputs.mined_values import cited_for, has_values
from lumiscout.io.tables import TableSource
from lumiscout.mining.mine import Mined

_LISTED_TARGETS = 8


def _named(papers: Literature) -> pd.DataFrame:
    """The values, each with the `target` that it is an example of."""
    found = papers.findings
    found = found[~found.dark & found.activator.str.endswith("+")]
    return found.assign(target=[f"{prefix_of(row.activator)}_{row.quantity}" for row in found.itertuples()])


def _choices(found: pd.DataFrame) -> str:
    hosts = found.groupby("target").key.nunique().nlargest(_LISTED_TARGETS)
    return ", ".join(f"{name} ({count})" for name, count in hosts.items()) or "none"


def _examples(papers: Literature, keys: pd.Series, target: str) -> LabTable:
    """Each host has the one value that `predict` would give it: that of the middle paper."""
    rows = pd.concat([papers.rows, cited_for(keys).drop(columns="doi")])
    hosts = per_host(with_systems(rows[rows.key.isin(keys)]), target)
    if hosts.empty:
        raise InputError(f"the literature has {target} only for named polymorphs, which are not learned")
    lab = read_lab_table(pd.DataFrame({"host": hosts.host, target: hosts.value}), target)
    return replace(
        lab, name="the literature", samples=lab.samples.assign(own=False), tried=(), remarks=papers.remarks
    )


def lab_table(
    table: TableSource | None, literature: TableSource | Mined | None, target: str | None, column: str | None
) -> tuple[LabTable | None, pd.DataFrame | None]:
    """A lab's table followed by the literature's other hosts, and the mined values behind those.

    `mine`'s counts and its values may each be given as the table or as the literature.
    """
    sheet = None if table is None else read_lab_sheet(table, column)
    if sheet is not None and literature is None and has_values(sheet.table):
        literature = table
        sheet = None
    lab = None if sheet is None else read_lab_table(sheet, target)
    if literature is None:
        return lab, None
    papers = read_literature(literature)
    if lab is None and (papers.findings.empty or target == VALENCE.name):
        return read_lab_table(
            literature.counts if isinstance(literature, Mined) else literature, target
        ), None
    found = _named(papers)
    target = lab.target.name if lab else target
    own = found[found.target == target]
    if own.empty and lab:
        return replace(lab, remarks=(*lab.remarks, f"The literature has no value of {target}.")), None
    if own.empty:
        problem = f"the literature has no value of {target}" if target else "say which --target to learn"
        raise UsageError(f"{problem}; its commonest, with their numbers of hosts: {_choices(found)}")
    more = _examples(papers, own.key, str(target))
    if lab is None:
        return more, own
    samples = pd.concat(
        [lab.samples, more.samples[~more.samples.key.isin(lab.samples.key)]], ignore_index=True
    )
    return replace(lab, samples=samples, remarks=(*lab.remarks, *more.remarks)), own
