"""The table of `mine --values` as a user hands it back, perhaps after mending it in a spreadsheet."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import EXCITATION
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.datasets.atlas.table import CITED, DARK, EMITS, UNCERTAIN, with_quantity
from lumiscout.datasets.on_record import on_record
from lumiscout.errors import InputError, UsageError
from lumiscout.inputs.columns import Column
from lumiscout.inputs.numbers import read_uncertain
from lumiscout.io.tables import Table, TableSource
from lumiscout.io.texts import counted
from lumiscout.mining.activators import read_activator, with_charge
from lumiscout.mining.documents import find_doi
from lumiscout.mining.mine import Mined
from lumiscout.mining.values.cues import MINED, limits_of

MAX_NAMED = 5
"""So many rows that are left out are named; the others are counted."""
_TEXTS = ("document", "activator", "quantity", "sentence", "title", "doi", "phase", "note", DARK)
_LAYOUT = "Values need the columns host, activator, quantity, value and doi, as mine --values writes them."
_YES = ("true", "yes", "1", "1.0")


def has_values(table: Table) -> bool:
    """Whether it is a table of `mine --values`, and not one of counts, hosts or a lab's measurements."""
    return bool(table.find("quantity") and table.find("value") and table.find("document", "doi"))


def citation_of(title: str, doi: str, document: str) -> str:
    return ", ".join(filter(None, [title.replace("|", " "), f"doi:{doi}" if doi else document]))


def cited_for(keys: Iterable[int]) -> pd.DataFrame:
    """The cited rows on record for these hosts, each with its `doi`."""
    rows = on_record()
    rows = rows[rows.key.isin(keys) & (rows.evidence == CITED)]
    return rows.assign(doi=list(map(find_doi, rows.citation)))


def _ion(name: str) -> str:
    try:
        return with_charge("".join(read_activator(name)))
    except UsageError:
        return ""


def _cells(table: Table, formulas: str) -> pd.DataFrame:
    texts = {name: table.texts(column) if (column := table.find(name)) else "" for name in _TEXTS}
    found = pd.DataFrame({"host": table.texts(formulas), **texts}, dtype=object).map(str.strip)
    dark = found.dark.str.lower().isin(_YES)
    doi = pd.Series(map(find_doi, found.doi + " " + found.document), dtype=object)
    return found.assign(
        dark=dark,
        quantity=found.quantity.str.lower().where(~dark, EMITS),
        activator=found.activator.map({name: _ion(name) for name in found.activator.unique()}),
        doi=doi,
        document=doi.where(doi != "", found.document),
    )


def _with_hosts(found: pd.DataFrame) -> tuple[pd.DataFrame, dict[int, str]]:
    """With plain formulas and their keys, and the reason for each row that has no one host."""
    codes, texts = pd.factorize(found.host)
    hosts = parse_batch(texts.tolist())
    several = np.flatnonzero(np.bincount(hosts.source) > 1).tolist()
    reasons = dict.fromkeys(several, "it stands for several hosts")
    reasons |= {int(hosts.source[row]): error for row, error in hosts.errors.items()}
    first = np.searchsorted(hosts.source, codes)
    forms = [hosts.phosphors[row].polymorph if row in hosts.phosphors else "" for row in first.tolist()]
    phase = found.phase.where(found.phase != "", forms)
    found = found.assign(host=hosts.formulas[first], key=hosts.compositions.keys()[first], phase=phase)
    return found, {row: reasons[code] for row, code in enumerate(codes.tolist()) if code in reasons}


def _fault(row: Any) -> str:
    if not row.document:
        return "it names no paper"
    if not row.activator:
        return "it names no activator"
    if row.dark:
        return ""
    if row.quantity not in MINED:
        return f"its quantity {row.quantity[:40]!r} is none of {', '.join(MINED)}"
    if np.isnan(row.value):
        return "it has no value"
    (low, high) = limits_of(row.quantity, row.activator)
    unit = MINED[row.quantity].unit
    return "" if low <= row.value <= high else f"{row.value:g} is outside {low:g} to {high:g} {unit}"


def _table(source: TableSource | Mined) -> tuple[Table, str]:
    if isinstance(source, Mined):
        rows = pd.concat([source.values, source.mentions[source.mentions.dark]], ignore_index=True)
        return Table(rows, "the mined papers"), "host"
    return read_host_table(source)


def _values(table: Table, quantities: pd.Series) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's value in the unit that its quantity's name has, and the reason for each bad cell."""
    header = table.require("value")
    units = table.find("unit", "units")
    pair = replace(table, frame=table.frame[[header, units] if units else [header]])
    values = np.full(len(table), np.nan)
    problems: dict[int, str] = {}
    for name, quantity in MINED.items():
        rows = np.flatnonzero(quantities == name).tolist()
        if rows:
            ends, unread = read_uncertain(pair.take(rows), Column(header, (), None, quantity.unit), quantity)
            values[rows] = ends[0]
            problems |= {rows[row]: problem for row, problem in unread.items()}
    return values, problems


def read_findings(source: TableSource | Mined) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The sound rows of a table of values, or the dark ones of one of mentions, and how it was read."""
    table, formulas = _table(source)
    found = _cells(table, formulas)
    wanted = found.dark | has_values(table)
    if not wanted.any():
        return found[:0], (f"In {table.name}: no value to take as evidence. {_LAYOUT}",)
    table.require("activator")
    values, problems = _values(table, found.quantity) if has_values(table) else (np.nan, {})
    found, unread = _with_hosts(found.assign(value=values))
    faults = {row.Index: fault for row in found.itertuples() if (fault := _fault(row))}
    faults |= problems | unread | table.problems
    failed = [row for row in sorted(faults) if wanted[row]]
    left_out = [f"left out {table.where(row)}: {faults[row]}" for row in failed[:MAX_NAMED]]
    found = found[wanted & ~found.index.isin(failed)].reset_index(drop=True)
    if found.empty:
        raise InputError(f"{table.name} has no usable row; {left_out[0]}")
    if len(failed) > MAX_NAMED:
        left_out.append(f"left out {counted(len(failed), 'row')} in all")
    if unclear := int((~found.activator.str.endswith("+")).sum()):
        left_out.append(f"no prediction uses the {counted(unclear, 'row')} with no charge on the activator")
    took = f"took {counted(len(found), 'finding')} of {counted(found.document.nunique(), 'paper')} as cited"
    read = {formulas, *map(table.find, (*_TEXTS, "value", "unit", "units"))}
    if unused := [
        repr(header) for header in table.frame if header not in read and not isinstance(source, Mined)
    ]:
        left_out.append(f"columns not used: {', '.join(unused)}")
    remarks = (took, *table.layout, *table.left_out, *left_out)
    return found, tuple(f"In {table.name}: {remark}." for remark in remarks)


def _kind(row: Any) -> str:
    """A paper calls both bands of a d³ ion excitation, and only the position tells which one it is."""
    ion = ACTIVATORS.get(row.activator)
    if ion and ion.field and row.quantity == EXCITATION.kind:
        return QUANTITIES[ion.field.t2 if row.value > ion.t2_beyond_nm else ion.field.t1].kind
    return str(row.quantity)


def as_evidence(found: pd.DataFrame) -> pd.DataFrame:
    """In the atlas's layout. A paper's main value stands for it, and a paper on record counts only there."""
    found = found.assign(quantity=list(map(_kind, found.itertuples())))
    unsure = found.note.str.startswith(UNCERTAIN)
    paper = [found[name] for name in ("document", "key", "phase", "activator", "quantity")]
    is_main = ~unsure | unsure.groupby(paper).transform("all")
    cited = cited_for(found.key).query("doi != ''")
    recorded = set(zip(cited.key, cited.activator, cited.kind, cited.doi, strict=True))
    is_new = [(row.key, row.activator, row.quantity, row.doi) not in recorded for row in found.itertuples()]
    found = found[is_main & np.array(is_new)]
    citation = list(map(citation_of, found.title, found.doi, found.document))
    finding = np.where(found.dark, DARK, "")
    return with_quantity(
        found.assign(kind=found.quantity, finding=finding, evidence=CITED, citation=citation)
    )
