"""Whose light a row shows, and which rows of a lab's sheet cannot be learned from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.activators.registry import modelled_among
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, OF_SITE, Dopant
from lumiscout.chemistry.plausibility import refusals
from lumiscout.inputs.sheet.reader import SampleSheet

SKIPPED_COLUMNS = ("line", "name", "input", "error", "failed")
FOREIGN = "its activator is "
UNDOPED = "it is undoped"
_EMITTING_ELEMENTS = ACTIVATOR_ELEMENTS | {"Ni", "Fe", "Cu", "Ag", "Sb", "Pb"}
"""Any other dopant, such as the Li+ that balances a charge, gives no light of its own."""
_LARGEST_SHARE = 0.1
_LARGEST_PER_FORMULA = 0.3
"""More of an ion that gives no light makes another host."""


def emitters(dopants: Iterable[Dopant]) -> list[Dopant]:
    """The dopants that may give light."""
    return [ion for ion in dopants if ion.element in _EMITTING_ELEMENTS]


def sole_activator(dopants: Iterable[Dopant]) -> str:
    """The modelled ion whose light a sample shows, or "" if it has none or several emitters."""
    found = emitters(dopants)
    return "".join(modelled_among([str(found[0])])) if len(found) == 1 else ""


def nobodys_light(dopants: Iterable[Dopant], activator: str) -> str:
    """Why the light of a co-doped sample is not used."""
    ions = " or ".join(map(str, emitters(dopants)))
    return f"the light may be of {ions}: name the ion in the header, as in '{activator} emission (nm)'"


@dataclass(frozen=True)
class Owners:
    """By row, why its light is not the activator's, and why that cannot be told."""

    foreign: dict[int, str]
    unclear: dict[int, str]


def owners_of(sheet: SampleSheet, activator: str, is_headed: bool, is_named: bool) -> Owners:
    """Tell which rows show an activator's light.

    `is_headed` says that the header of the values names the activator, and `is_named` that the user has
    named it for the whole sheet. With neither, a row must name it, and must name no other emitter.
    """
    foreign = {}
    unclear = dict(sheet.ion_problems)
    unnamed = []
    for row, doping in enumerate(sheet.dopings):
        ions = emitters(doping.dopants)
        if row in unclear:
            continue
        if doping.is_undoped:
            foreign[row] = UNDOPED
        elif not ions:
            unnamed.append(row)
        elif activator not in modelled_among(map(str, ions)):
            foreign[row] = f"{FOREIGN}{ions[0]}"
        elif len(ions) > 1 and not is_headed:
            unclear[row] = nobodys_light(ions, activator)
    if is_headed:
        return Owners(foreign, unclear)
    if set(foreign.values()) - {UNDOPED}:
        unclear |= dict.fromkeys(unnamed, "it names no activator, in a table that has several: fill it in")
    elif not is_named:
        unclear |= dict.fromkeys(unnamed, "it names no activator: fill it in")
    return Owners(foreign, unclear)


def _is_substitution(ion: Dopant) -> bool:
    largest = _LARGEST_SHARE if ion.unit == OF_SITE else _LARGEST_PER_FORMULA
    return ion.element not in _EMITTING_ELEMENTS and (ion.amount or 0) > largest


def unknown_hosts(sheet: SampleSheet) -> dict[int, str]:
    """By row, why its result cannot be put down to one host."""
    hosts = sheet.hosts
    several = np.flatnonzero(np.bincount(hosts.source) > 1).tolist()
    reasons = dict.fromkeys(several, "it stands for several hosts: give the amounts")
    for row, doping in enumerate(sheet.dopings):
        for ion in filter(_is_substitution, doping.dopants):
            reasons[row] = f"{ion.notation} changes the host: write it into the formula"
    errors = refusals(balance(hosts.compositions)) | hosts.errors
    return reasons | {int(hosts.source[place]): error for place, error in errors.items()}


def skipped_rows(
    sheet: SampleSheet | None, reasons: dict[int, str], faults: Iterable[int] = ()
) -> pd.DataFrame:
    """The rows that are left out, with `SKIPPED_COLUMNS`. `failed` marks the `faults`, which need mending."""
    rows = []
    if sheet is not None:
        table = sheet.table
        tabs = [headings[0] for headings in table.headings]
        has_tabs = len(set(tabs)) > 1
        failed = set(faults)
        for row in sorted(reasons):
            line = table.lines[row] if table.lines else row + 1
            reason = f"{reasons[row]} (sheet {tabs[row]!r})" if has_tabs else reasons[row]
            rows.append((line, sheet.names[row], sheet.texts[row], reason, row in failed))
    return pd.DataFrame(rows, columns=list(SKIPPED_COLUMNS)).astype({"line": int, "failed": bool})


def skipped_lines(skipped: pd.DataFrame) -> list[str]:
    """A line of text for each row that is left out, the faults first."""
    lines = []
    for row in skipped.sort_values("failed", ascending=False, kind="stable").to_dict("records"):
        name = f", sample {row['name'][:60]}" if row["name"] else ""
        lines.append(f"line {row['line']}{name} ({row['input'][:80]!r}): {row['error']}")
    return lines
