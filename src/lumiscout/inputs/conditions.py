"""How a sample was made: its activator content, firing temperature and atmosphere."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import Quantity
from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.continuous.tables import roles
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.folding import BY_WEIGHT, OF_SITE
from lumiscout.inputs.activators import take_activator
from lumiscout.inputs.columns import Column
from lumiscout.inputs.uncertain_cells import read_uncertain
from lumiscout.io.cells import MISSING, fold, read_number
from lumiscout.io.headers import header_key
from lumiscout.io.tables import Table

CONTENT = "content_percent"
FIRING = "firing_c"
ATMOSPHERE = "atmosphere"
LABELS = {CONTENT: "activator content", FIRING: "firing temperature", ATMOSPHERE: "atmosphere"}
UNSTATED: dict[str, object] = {CONTENT: np.nan, FIRING: np.nan, ATMOSPHERE: ""}
ATMOSPHERES = {
    "ammonia": (4.0, r"nh3|ammonia"),
    "hydrogen": (3.25, r"h2(?!o)|hydrogen|forming"),
    "carbon": (2.5, r"\bco\b|carbon(?! di)|charcoal|graphite"),
    "reducing": (3.0, r"(?<!non)(?<!non.)reduc"),
    "inert": (1.25, r"n2|nitrogen|\bar\b|argon|\bhe\b|helium|vacuum|inert"),
    "air": (0.0, r"\bair\b|\bo2\b|oxygen|oxidi[sz]ing|ambient"),
}
"""Each kind's place on a scale of reducing power, and its words. The first that fits counts."""
_FIRING_STEP_C = 150
_LARGEST_BARE_AMOUNT = 0.5  # a column with no unit is in per cent if it goes beyond this
_COOLEST_FIRING_C = 400

_TEMPERATURE = Quantity(FIRING, LABELS[FIRING], "°C", (50, 3000))
_HEAT = r"(?:temp|temperature|t)"
_FIRED = r"(?:(?:fir|sinter|calcin|anneal)(?:ing|ed|e|ation)?|synth?(?:esis)?|furnace)"
_FIRING_HEADER = re.compile(rf"{_HEAT}?{_FIRED}(?:at)?{_HEAT}?|reaction{_HEAT}")
_ATMOSPHERE_HEADER = re.compile(rf"{_FIRED}?(?:atmosphere|atmos|atm|gas)|firedin")
_DWELL = re.compile(r"\s*(?:[,;/x×(]|for)?\s*(?<![\d.])\d+(?:\.\d+)?\s*(?:h|hrs?|hours?|min)\b\)?\s*$", re.I)
_THOUSANDS = re.compile(r"(?<=^\d)[.,](?=\d{3}(?!\d))")  # nothing is fired at 1.3 °C
_AMOUNT_WORDS = {"x", "conc", "concentration", "content", "doping", "level", "amount", "fraction"}
_PERCENT_WORDS = {"%", "percent", "pct"}
_LINK_WORDS = {"activator", "dopant", "mol", "at", "of", "wt", "1st", "molar", "in"}
_AMOUNT_CELL = re.compile(
    r"(?:x ?= ?)?(?P<number>[\d.,]+(?:e[+-]?\d+)?) ?(?P<percent>(?:(?:mol|at)\.? ?)?%)?"
)


@dataclass(frozen=True, eq=False)
class Conditions:
    """`frame` has a row per host and the columns of `LABELS`, blank where nothing is stated."""

    frame: pd.DataFrame
    taken: dict[str, str]
    """What each of the table's columns was taken for."""
    doubts: list[str]


def coordinates(conditions: pd.DataFrame) -> np.ndarray:
    """Shape (rows, 3), in steps that matter about alike: a factor e of content, 150 °C, a kind of gas."""
    content = conditions[CONTENT].astype(float)
    power = conditions[ATMOSPHERE].map({name: place for name, (place, _) in ATMOSPHERES.items()})
    steps = np.log(content.where(content > 0)), conditions[FIRING].astype(float) / _FIRING_STEP_C, power
    return np.column_stack(steps).astype(float)


def described(conditions: Mapping[str, object]) -> str:
    """One row's, as in "2%, 1400 °C, air"."""
    forms = {CONTENT: "{:.3g}%", FIRING: "{:.0f} °C", ATMOSPHERE: "{}"}
    stated = {name: conditions[name] for name in forms if pd.notna(conditions[name]) and conditions[name]}
    return ", ".join(forms[name].format(value) for name, value in stated.items())


def _site_amounts(hosts: Hosts, activator: Activator) -> np.ndarray:
    """How much of the activator's site each host has per formula unit."""
    ions = balance(hosts.compositions)
    role = roles()[ions.species]
    slot = activator.best_site(ions)[0]
    total = (ions.compositions.amounts * (role == role[np.arange(len(ions)), slot, None])).sum(axis=1)
    return np.where(total > 0, total, np.nan)


def _in_notations(hosts: Hosts, element: str, sites: np.ndarray) -> np.ndarray:
    """Per cent of the site."""
    percents = np.full(len(hosts), np.nan)
    for row, phosphor in hosts.phosphors.items():
        for ion in phosphor.activators:
            if ion.element == element and (ion.amount or ion.unit) and ion.unit != BY_WEIGHT:
                percents[row] = 100 * (ion.amount or 0) / (1 if ion.unit == OF_SITE else sites[row])
    return percents


def _is_content(header: str, element: str) -> bool:
    ion, rest = take_activator(header)
    words = set(re.findall(r"[a-z0-9]+|%", fold(rest).replace("_", " ")))
    if (ion and ion.element != element) or words - _AMOUNT_WORDS - _PERCENT_WORDS - _LINK_WORDS:
        return False
    says_whose = ion or words & {"activator", "dopant", "doping", "conc", "concentration", "content"}
    return bool(says_whose and (ion or words & (_AMOUNT_WORDS | _PERCENT_WORDS)))


def _amounts(table: Table, header: str) -> tuple[np.ndarray, np.ndarray]:
    """A column's numbers, and which of them are per cent and not per formula unit."""
    numbers = np.full(len(table), np.nan)
    marked = np.zeros(len(table), bool)
    for row, cell in enumerate(table.texts(header)):
        if match := _AMOUNT_CELL.fullmatch(fold(cell)):
            try:
                numbers[row] = read_number(match["number"], table.decimal)
                marked[row] = bool(match["percent"])
            except ValueError:  # it is reported with the other cells that are not read
                continue
    by_header = any(word in fold(header) for word in _PERCENT_WORDS)
    return numbers, marked | by_header | (numbers[~marked] > _LARGEST_BARE_AMOUNT).any()


def _temperatures(table: Table, header: str) -> np.ndarray:
    cells = [_THOUSANDS.sub("", _DWELL.sub("", cell[:100])) for cell in table.texts(header)]
    bare = replace(table, frame=pd.DataFrame({header: cells}, dtype=object))
    values = read_uncertain(bare, Column.read(header), _TEMPERATURE)[0][0]
    return np.where((_TEMPERATURE.limits[0] <= values) & (values <= _TEMPERATURE.limits[1]), values, np.nan)


def _atmosphere(cell: str) -> str:
    return next((name for name, (_, words) in ATMOSPHERES.items() if re.search(words, fold(cell))), "")


def _firing_columns(table: Table, headers: list[str]) -> list[str]:
    """A bare `temperature` may be that of the measurement, unless it is too hot for that."""
    named = [header for header in headers if _FIRING_HEADER.fullmatch(header_key(header))]
    bare = [header for header in headers if re.fullmatch(_HEAT, header_key(header))]
    return named or [h for h in bare if pd.Series(_temperatures(table, h)).min() >= _COOLEST_FIRING_C]


def condition_columns(table: Table, activator: Activator) -> dict[str, list[str]]:
    headers = list(table.frame.columns)
    contents = [h for h in headers if _is_content(h, activator.element)]
    return {
        CONTENT: [h for h in contents if "wt" in fold(h) or np.isfinite(_amounts(table, h)[0]).any()],
        FIRING: _firing_columns(table, headers),
        ATMOSPHERE: [header for header in headers if _ATMOSPHERE_HEADER.fullmatch(header_key(header))],
    }


def _unread(table: Table, header: str, known: np.ndarray) -> list[str]:
    cells = table.texts(header)
    rows = [row for row in np.flatnonzero(~known).tolist() if fold(cells[row]) not in MISSING]
    if not rows:
        return []
    more = f", nor {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return [f"{header!r} is not understood in {table.where(rows[0])} ({cells[rows[0]][:40]!r}){more}"]


def read_conditions(
    hosts: Hosts,
    activator: Activator,
    table: Table | None = None,
    other_uses: Collection[str] = (),
) -> Conditions:
    """From the hosts' notations, and the columns of their table that have no `other_uses`."""
    sites = _site_amounts(hosts, activator)
    source = hosts.source
    content = _in_notations(hosts, activator.element, sites)
    frame = pd.DataFrame(UNSTATED | {CONTENT: content})
    taken = {}
    doubts = []
    for name, headers in condition_columns(table, activator).items() if table is not None else ():
        headers = [header for header in headers if header not in other_uses]
        if table is None or not headers:
            continue
        header = headers[0]
        label = LABELS[name]
        if len(headers) > 1:
            doubts.append(f"{' and '.join(map(repr, headers))} are not used, as each may be the {label}")
            continue
        if name == CONTENT and "wt" in fold(header):
            doubts.append(f"{header!r} is not used: give the content in mol% of the site")
            continue
        if name == CONTENT:
            numbers, is_percent = _amounts(table, header)
            percents = numbers[source] * np.where(is_percent[source], 1, 100 / sites)
            frame[name] = np.where(np.isnan(percents), content, percents)
            known = np.isfinite(numbers)
            label += " in per cent of its site" if is_percent.any() else " per formula unit"
        elif name == FIRING:
            values = _temperatures(table, header)
            frame[name] = values[source]
            known = np.isfinite(values)
        else:
            kinds = np.array(list(map(_atmosphere, table.texts(header))), dtype=object)
            frame[name] = kinds[source]
            known = kinds != ""
        taken[header] = label
        doubts += _unread(table, header, known)
    return Conditions(frame.round({CONTENT: 4, FIRING: 1}), taken, doubts)
