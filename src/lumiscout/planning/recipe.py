"""`recipe`: what to weigh for a phosphor, and how to fire it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import pandas as pd

from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.chemistry.species import element_symbol
from lumiscout.chemistry.states import ORDINARY_STATES
from lumiscout.datasets.syntheses import SOLID_STATE
from lumiscout.declarations.numbers import DOPING, GRAMS, ROUTES
from lumiscout.errors import InputError, UsageError
from lumiscout.inputs.activators import read_activators
from lumiscout.io.tables import TableSource
from lumiscout.planning.learned.model import Advice, shipped_model
from lumiscout.planning.published import library
from lumiscout.planning.samples import Sample, read_samples
from lumiscout.planning.synthesis import precautions
from lumiscout.planning.synthesis.doping import VACANCIES, make_target
from lumiscout.planning.synthesis.families import OXIDE
from lumiscout.planning.synthesis.firing import atmosphere_for
from lumiscout.planning.synthesis.reagents import Reagent, reagent
from lumiscout.planning.synthesis.routes import Route, find_routes, suits
from lumiscout.planning.synthesis.target import Target
from lumiscout.planning.synthesis.weighing import FLUX, Bench, Names, Percents, Portion, read_reagents

LIST_MARK = " | "
"""Between the items of a cell that holds several."""
MODEL = "model"
RULE = "rule"
_NUMBERS = (
    "grams",
    "mass_g",
    "mmol",
    "molar_mass_g_mol",
    "purity_percent",
    "excess_percent",
    "temperature_c",
    "temperature_c_low",
    "temperature_c_high",
    "route_probability",
)
COLUMNS = (
    *("sample", "input", "formula", "host", "activators", "grams", "route", "precursor", "mass_g", "role"),
    *("mmol", "molar_mass_g_mol", "purity_percent", "excess_percent", "handling"),
    *("temperature_c", "temperature_c_low", "temperature_c_high", "temperature_c_from"),
    *("atmosphere", "atmosphere_reason", "vessel", "reaction", "route_from", "route_probability"),
    *("structure_type", "structure_type_from", "dopant_sites", "dopant_sites_from"),
    *("charge_compensation", "steps", "hazards", "other_routes", "published", "notes", "warnings", "error"),
)
_ROUNDING_C = 10
_LEAST_CHANCE = 0.01
_SMALLEST_G = 0.005
"""On a balance that reads to 0.1 mg, less than this is off by 2% or more."""


@dataclass(frozen=True)
class _Order:
    """What holds for every sample."""

    grams: float
    bench: Bench
    use: tuple[Reagent, ...]
    routes: int


def _temperature(route: Route, advice: Advice | None) -> dict[str, Any]:
    """The model's for an oxide. A rule gives a range and no single number."""
    if advice:
        return {
            "temperature_c": _ROUNDING_C * round(advice.temperature_c / _ROUNDING_C),
            "temperature_c_low": _ROUNDING_C * floor(advice.low_c / _ROUNDING_C),
            "temperature_c_high": _ROUNDING_C * ceil(advice.high_c / _ROUNDING_C),
            "temperature_c_from": MODEL,
        }
    if customary := route.custom.customary_c:
        return {
            "temperature_c_low": customary[0],
            "temperature_c_high": customary[1],
            "temperature_c_from": RULE,
        }
    return {}


def chance(probability: float) -> str:
    if probability < _LEAST_CHANCE:
        return f"under {_LEAST_CHANCE:.0%}"
    return f"{min(probability, 1 - _LEAST_CHANCE):.0%}"


def _summary(number: int, route: Route) -> str:
    names = " + ".join(source.formula for source in route.reaction.moles)
    return f"{number}: {names}" + ("" if route.probability is None else f" ({chance(route.probability)})")


def _too_little(portions: Sequence[Portion], grams: float) -> list[str]:
    return [
        f"{1000 * portion.mass_g:.2g} mg of {portion.source.formula} is too little to weigh well: make "
        f"{ceil(grams * _SMALLEST_G / portion.mass_g):,} g or more, or dilute it first"
        for portion in portions
        if portion.mass_g < _SMALLEST_G
    ]


def _route_rows(route: Route, advice: Advice | None, order: _Order) -> Iterator[dict[str, Any]]:
    product = route.reaction.product
    custom = route.custom
    portions = order.bench.weigh(route.reaction, order.grams)
    first, *later = custom.steps
    notes = [*product.notes, precautions.losses(route, advice.temperature_c) if advice else ""]
    shared = {
        "formula": product.formula,
        **_temperature(route, advice),
        "atmosphere": route.atmosphere.gas,
        "atmosphere_reason": route.atmosphere.reason,
        "vessel": custom.vessel,
        "reaction": str(route.reaction),
        "route_from": MODEL if advice else RULE,
        "route_probability": route.probability,
        "steps": LIST_MARK.join([first, *precautions.preparation(route), *later]),
        "hazards": LIST_MARK.join(precautions.hazards(route, [portion.source for portion in portions])),
        "notes": LIST_MARK.join(filter(None, notes)),
        "warnings": LIST_MARK.join(
            [*product.warnings, *route.atmosphere.warnings, *_too_little(portions, order.grams)]
        ),
    }
    for portion in portions:
        yield shared | {
            "precursor": portion.source.formula,
            "mass_g": portion.mass_g,
            "role": portion.role,
            "mmol": portion.mmol,
            "molar_mass_g_mol": portion.source.molar_mass,
            "purity_percent": portion.purity_percent,
            "excess_percent": portion.excess_percent,
            "handling": precautions.handling(portion.source),
        }


def _target_rows(target: Target, advice: Advice | None, order: _Order) -> list[dict[str, Any]]:
    routes = find_routes(target, atmosphere_for(target), advice.choices if advice else (), order.use)
    numbered = list(enumerate(routes, 1))
    papers = library()
    shared = {
        "host": target.host,
        "activators": ",".join(target.dopant_ions),
        "grams": order.grams,
        **target.site_columns(),
        "charge_compensation": target.compensation,
        "other_routes": LIST_MARK.join(_summary(*pair) for pair in numbered[order.routes :]),
        "published": LIST_MARK.join(papers.nearest(target) if papers else ()),
    }
    return [
        shared | {"route": number} | row
        for number, route in numbered[: order.routes]
        for row in _route_rows(route, advice, order)
    ]


def _target(sample: Sample, doping: float, compensate: str) -> Target | str:
    try:
        return make_target(sample.phosphor, doping, compensate) if sample.phosphor else sample.error
    except InputError as error:
        return str(error)


def _rows(samples: list[Sample], targets: list[Target | str], order: _Order) -> Iterator[dict[str, Any]]:
    oxides = {n: t for n, t in enumerate(targets) if isinstance(t, Target) and t.family is OXIDE}
    advice = dict(zip(oxides, shipped_model().advise(list(oxides.values())), strict=True)) if oxides else {}
    for place, (sample, target) in enumerate(zip(samples, targets, strict=True)):
        try:
            rows = (
                [{"error": target}]
                if isinstance(target, str)
                else _target_rows(target, advice.get(place), order)
            )
        except InputError as error:
            rows = [{"error": str(error)}]
        yield from ({"sample": place + 1, "input": sample.input} | row for row in rows)


def _activators(text: str | None) -> tuple[Dopant, ...]:
    try:
        return read_activators(text) if text else ()
    except InputError as error:
        raise UsageError(f"activator: {error}") from error


def _compensator(text: str | None) -> str:
    if not text or text == VACANCIES:
        return text or ""
    symbol = element_symbol(text.rstrip("123456+"))
    if next(iter(ORDINARY_STATES.get(symbol, {0: 0}))) <= 0:
        raise UsageError(f"compensate takes a cation such as Na, or {VACANCIES}: not {text}")
    return symbol


def _check_names(frame: pd.DataFrame, targets: list[Target | str], order: _Order) -> None:
    """Each reagent that the user names must play a part in some sample."""
    made = [target for target in targets if isinstance(target, Target)]
    for own in order.use:
        if made and not any(suits(own, target) for target in made):
            raise UsageError(f"use: {own.formula} brings an element that no sample has")
    if precursors := frame.precursor[(frame.error == "") & (frame.role != FLUX)].tolist():
        order.bench.check_used(map(reagent, precursors))


def recipe(
    notations: Any = None,
    *,
    input: TableSource | None = None,
    column: str | None = None,
    grams: float | str = GRAMS.default,
    activator: str | None = None,
    doping: float | str = DOPING.default,
    compensate: str | None = None,
    use: Names = (),
    purity: Percents = (),
    excess: Percents = (),
    flux: Percents = (),
    routes: int = 1,
) -> pd.DataFrame:
    """One row per precursor of the best `routes` to `grams` of each sample, with the firing.

    The samples are a notation, several, or a table (`input`, or a DataFrame) such as a shortlist.
    `activator` is for hosts that name none, and `doping` is the per cent of its site for a dopant with no
    amount. `compensate` is an element or "vacancies". `use` names precursors to take. `purity`, `excess` and
    `flux` are in per cent, by formula or element: `{"SrCO3": 99.5}` or `"SrCO3=99.5"`.

    A sample that fails keeps one row, with the reason in `error`.
    """
    grams = GRAMS.clean(grams)
    doping = DOPING.clean(doping)
    routes = ROUTES.clean(routes)
    order = _Order(grams, Bench.read(purity, excess, flux), read_reagents("use", use), routes)
    compensator = _compensator(compensate)
    samples, remarks = read_samples(notations, input, column, _activators(activator))
    targets = [_target(sample, doping, compensator) for sample in samples]
    kinds = dict.fromkeys(_NUMBERS, "float64") | dict.fromkeys(("sample", "route"), "Int64")
    texts = [name for name in COLUMNS if name not in kinds]
    frame = pd.DataFrame(list(_rows(samples, targets, order)), columns=list(COLUMNS))
    frame = frame.astype(kinds | dict.fromkeys(texts, object)).fillna(dict.fromkeys(texts, ""))
    _check_names(frame, targets, order)
    if library() is None:
        remarks += (f"For the nearest published syntheses, run: lumiscout data fetch {SOLID_STATE}",)
    frame.attrs["remarks"] = remarks
    return frame
