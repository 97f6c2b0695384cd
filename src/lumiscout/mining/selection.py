"""Narrowing a mined table to some hosts and activators."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.species import Names, split_names
from lumiscout.errors import UsageError
from lumiscout.mining.activators import element_of, read_activator, with_charge

ALL = "all"


def _keys(hosts: Sequence[str]) -> np.ndarray:
    batch = parse_batch(list(hosts))
    for row, error in batch.errors.items():
        raise UsageError(f"cannot read the host {hosts[batch.source[row]]!r}: {error}")
    return batch.compositions.keys()


def named_ions(activators: Names, found: Sequence[str]) -> list[str]:
    """The ions that some names stand for: "all" is every one that was `found`, and "Eu" each of its own."""
    ions: list[str] = []
    for name in split_names(activators):
        if name.lower() == ALL:
            ions += found
            continue
        element, charge = read_activator(name)
        of_element = [ion for ion in found if element_of(ion) == element] or [with_charge(element)]
        ions += [element + charge] if charge else of_element
    return list(dict.fromkeys(ions))


def check_selection(hosts: Sequence[str], activators: Names) -> None:
    """Refuse what cannot be read, before any work is done."""
    named_ions(activators, [])
    if hosts:
        _keys(hosts)


def narrowed(table: pd.DataFrame, hosts: Sequence[str] = (), activators: Names = ()) -> pd.DataFrame:
    """The rows of these hosts, however they are spelt, and of these activators; all if none is named."""
    if activators and len(table):
        ions = table.activator.map(with_charge)
        table = table[ions.isin(named_ions(activators, ions.unique().tolist()))]
    if hosts and len(table):
        spellings = table.host.unique()
        batch = parse_batch(spellings)
        is_wanted = np.isin(batch.compositions.keys(), _keys(hosts))
        table = table[table.host.isin(spellings[batch.source[is_wanted]])]
    return table.reset_index(drop=True)
