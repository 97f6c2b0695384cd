"""Which activator a host is asked about, and what its row says if that one is not modelled."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS, default_activators, modelled_among
from lumiscout.chemistry.batch import Hosts


@dataclass(frozen=True)
class Asked:
    """The `modelled` ions that a host is doped with, and its `others` as they were written."""

    modelled: tuple[str, ...]
    others: tuple[str, ...]

    @property
    def unmodelled(self) -> str:
        """The activators, if none of them is modelled. Beside one that is, the others are co-dopants."""
        return "" if self.modelled else ", ".join(self.others)

    @property
    def note(self) -> str:
        """What the answer leaves out, if anything."""
        if self.modelled and self.others:
            return f"the answer is for {' or '.join(self.modelled)} alone, without {', '.join(self.others)}"
        return statement(self.unmodelled)


@lru_cache(maxsize=1024)
def asked(activators: str) -> Asked:
    """What a cell of the `activators` column, such as "Eu2+,Dy3+", asks for."""
    names = dict.fromkeys(filter(None, activators.split(",")))
    modelled = tuple(modelled_among(names))  # the earliest leads
    spellings = {spelling for ion in modelled for spelling in (ion, ACTIVATORS[ion].element)}
    return Asked(modelled, tuple(name for name in names if name not in spellings))


def rows_by_activator(hosts: Hosts, otherwise: Container[str]) -> dict[str, np.ndarray]:
    """Return, by activator, the hosts that name it. Those that name none are asked about `otherwise`."""
    codes, cells = pd.factorize(hosts.activators)
    wanted = [asked(cell).modelled or otherwise for cell in cells]
    return {name: np.array([name in names for names in wanted], bool)[codes] for name in ACTIVATORS}


def statement(unmodelled: str) -> str:
    """What leads the `notes` and the `warnings` of a row that asks for these activators; "" for none."""
    if not unmodelled:
        return ""
    ions = " and ".join(default_activators())
    consequence = f"the host's own values hold, but those for {ions} do not apply"
    return f"{unmodelled} emission is not modelled: {consequence}"


def unmodelled_rows(hosts: Hosts) -> dict[int, str]:
    """The `statement` of each row that has one."""
    ions = {row: asked(hosts.activators[row]).unmodelled for row in hosts.phosphors}
    return {row: statement(names) for row, names in ions.items() if names}


def not_modelled(row: Mapping[str, Any]) -> str:
    """Return that cell of a result's row. It is "" too if a file left it empty, or is too old to have it."""
    cell = row.get("not_modelled")
    return cell if isinstance(cell, str) else ""
