"""What is on record, as one value for each host, polymorph and quantity, ready for a batch to look up."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from statistics import median

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import LINE_CHANCE, SIGNS_OF_LIGHT, Quantity
from lumiscout.activators.registry import QUANTITIES
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.closeness import Neighbourhood
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.datasets.atlas.choosing import Chosen, ReportedValue, choose, of_polymorph
from lumiscout.datasets.atlas.table import CITED, DARK, EMITS, GIVEN, LABELLED, load_audit
from lumiscout.errors import UsageError
from lumiscout.physics.estimate import Estimate, Origin

MODES = {"all": (CITED, LABELLED), "cited": (CITED,), "none": ()}
"""The kinds of evidence that each value of `evidence` admits."""
DISPUTED = "disputed"
EMITS_SOMEHOW = "yes"
_UNAUDITED = 0.2
"""The relative error of a model-labelled value that was added by hand, of a quantity with no audit."""
_IS_LINE = {"line": 1.0, "band": 0.0, "anomalous": 0.0}
_ORIGINS = {GIVEN: Origin.GIVEN, CITED: Origin.CITED, LABELLED: Origin.MODEL_LABELLED}

_FIELDS = ("phase", "activator", "kind", "quantity", "value", "finding", "evidence", "citation", "note")


@dataclass(frozen=True, eq=False)
class Light:
    """Whether an activator is known to emit, over hosts.

    `finding` is "", "dark", "disputed", or how it emits: "band", "line", "anomalous" or just "yes".
    """

    finding: np.ndarray
    origin: np.ndarray


@dataclass(frozen=True)
class Entry:
    """One polymorph of one host: a value by quantity and a finding by activator, each with its origin."""

    values: dict[str, tuple[Chosen, Origin]]
    light: dict[str, tuple[str, Origin]]


Reach = Callable[[Ions, np.ndarray], Neighbourhood]
"""From the known compounds and their keys: which hosts each one is close to."""


class Evidence:
    """Rows in the atlas's layout. A host's entry is worked out when it is first asked for."""

    def __init__(self, rows: pd.DataFrame, reach: Reach | None = None) -> None:
        self._reach = reach
        order = np.argsort(rows.key.to_numpy(np.uint64), kind="stable")
        self.keys = rows.key.to_numpy(np.uint64)[order]
        self.rows = np.column_stack([rows[name].to_numpy(object) for name in _FIELDS])[order]
        self._hosts = rows.host.to_numpy(object)[order]
        self._entries: dict[tuple[int, str], Entry] = {}

    @cached_property
    def mode(self) -> str:
        """The widest of the `MODES` from which it has rows."""
        kinds = set(self.rows[:, _FIELDS.index("evidence")])
        if LABELLED in kinds:
            return "all"
        return "cited" if CITED in kinds else "none"

    def with_rows(self, more: pd.DataFrame, reach: Reach | None = None) -> "Evidence":
        own = pd.DataFrame(self.rows, columns=_FIELDS).assign(key=self.keys, host=self._hosts)
        return Evidence(pd.concat([own, more]), reach or self._reach) if len(more) else self

    @cached_property
    def neighbourhood(self) -> tuple[Neighbourhood, np.ndarray]:
        """The hosts on record, and their keys."""
        keys, first = np.unique(self.keys, return_index=True)
        known = balance(to_compositions(self._hosts[first]))
        return self._reach(known, keys) if self._reach else Neighbourhood(known), keys

    def entry(self, key: int, polymorph: str = "") -> Entry:
        if (key, polymorph) not in self._entries:
            self._entries[key, polymorph] = self.partial_entry(key, QUANTITIES, polymorph)
        return self._entries[key, polymorph]

    def partial_entry(self, key: int, quantities: Container[str], polymorph: str = "") -> Entry:
        """Like `entry`, but quicker, since it chooses among the reported values of these quantities only."""
        start, stop = (self.keys.searchsorted(np.uint64(key), side) for side in ("left", "right"))
        rows = self.rows[start:stop].tolist()
        own = compress(rows, of_polymorph([row[0] for row in rows], polymorph))
        return _entry([row[1:] for row in own], quantities)

    def has(self, keys: np.ndarray) -> np.ndarray:
        return self.keys.searchsorted(keys, "left") < self.keys.searchsorted(keys, "right")

    def values(self, name: str) -> np.ndarray:
        """A quantity's value in each host that has one."""
        keys = np.unique(self.keys[self.rows[:, _FIELDS.index("quantity")] == name])
        entries = (self.entry(key).values for key in keys.tolist())
        return np.array([values[name][0].value for values in entries if name in values])

    def look_up(
        self, keys: np.ndarray, polymorphs: Sequence[str]
    ) -> tuple[dict[str, Estimate], dict[str, Light]]:
        """What is known of any of these hosts, by quantity and by activator. The other hosts have blanks."""
        numbers = defaultdict[str, np.ndarray](lambda: np.full((4, len(keys)), np.nan))
        light = defaultdict[str, Light](
            lambda: Light(np.full(len(keys), "", object), np.zeros(len(keys), int))
        )
        for row in np.flatnonzero(self.has(keys)).tolist():
            entry = self.entry(int(keys[row]), polymorphs[row])
            for name, (chosen, origin) in entry.values.items():
                numbers[name][:, row] = chosen.value, chosen.low, chosen.high, origin
            for activator, (finding, origin) in entry.light.items():
                light[activator].finding[row] = finding
                light[activator].origin[row] = origin
        known = {
            name: Estimate.known(value, low, high, np.nan_to_num(origin).astype(int))
            for name, (value, low, high, origin) in numbers.items()
        }
        return known, dict(light)


def admitted(mode: str) -> tuple[str, ...]:
    if mode not in MODES:
        raise UsageError(f"evidence must be one of {', '.join(MODES)}, not {mode!r}")
    return MODES[mode]


@cache
def _recall_errors() -> dict[tuple[str, str], float]:
    """The relative error within which 90% of the audited values lay."""
    audit = load_audit().dropna(subset="relative_error_90")
    return dict(zip(zip(audit.activator, audit.quantity, strict=True), audit.relative_error_90, strict=True))


def recall_error(quantity: Quantity) -> float:
    return _recall_errors().get((quantity.activator, quantity.kind), _UNAUDITED)


def _finding(findings: dict[str, list[str]]) -> tuple[str, Origin]:
    """From each kind of evidence's findings, best first. A better source settles darkness, but not light."""
    best, *others = (kind for kind in _ORIGINS if kind in findings)
    if set(findings[best]) == {DARK}:
        return DARK, _ORIGINS[best]
    every = [finding for kind in (best, *others) for finding in findings[kind]]
    shape = next((finding for finding in every if finding != EMITS_SOMEHOW), EMITS_SOMEHOW)
    return DISPUTED if DARK in every else shape, _ORIGINS[best]


def _value(name: str, reports: dict[str, list[ReportedValue]]) -> tuple[Chosen, Origin]:
    quantity = QUANTITIES[name]
    recalled = reports[LABELLED][0].value if LABELLED in reports else np.nan
    if GIVEN in reports:
        own = [report.value for report in reports[GIVEN]]
        return Chosen(median(own), min(own), max(own), "", ""), Origin.GIVEN
    if CITED in reports:
        return choose(reports[CITED], quantity.of_lowest_site, recalled), Origin.CITED
    error = recalled * recall_error(quantity)
    (low, high) = quantity.limits
    return Chosen(
        recalled, max(recalled - error, low), min(recalled + error, high), "", ""
    ), Origin.MODEL_LABELLED


def _entry(rows: list[list], quantities: Container[str]) -> Entry:
    reports = defaultdict[str, dict](dict)
    findings = defaultdict[str, dict](dict)
    for activator, kind, name, value, finding, evidence, citation, note in rows:
        if name in quantities:
            reports[name].setdefault(evidence, []).append(ReportedValue(value, citation, note))
        if kind == EMITS or kind in SIGNS_OF_LIGHT:
            findings[activator].setdefault(evidence, []).append(finding or EMITS_SOMEHOW)
    light = {activator: _finding(found) for activator, found in findings.items()}
    dark = {activator for activator, (finding, _) in light.items() if finding == DARK}
    values = {
        name: _value(name, own)
        for name, own in reports.items()
        if not (QUANTITIES[name].activator in dark and QUANTITIES[name].kind in SIGNS_OF_LIGHT)
    }
    for activator, (finding, origin) in light.items():
        if finding in _IS_LINE and (name := LINE_CHANCE.of(activator).name) in QUANTITIES:
            chance = _IS_LINE[finding]
            values[name] = Chosen(chance, chance, chance, "", ""), origin
    return Entry(values, light)
