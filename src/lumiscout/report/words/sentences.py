"""One row of `predict` in plain sentences, for the terminal and the page alike."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import LIGHT_YIELD, LINE_CHANCE, WIDTH, Quantity, Scale
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.chemistry.lattice.site_words import site_element, site_remark
from lumiscout.datasets.atlas.table import DARK
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.estimate import Origin
from lumiscout.prediction.asked import not_modelled
from lumiscout.prediction.energies.crystal_field import TERMS, term_kind
from lumiscout.prediction.lab.results import RISK
from lumiscout.report.words.as_asked import (
    LINE,
    Row,
    band_of,
    has_width,
    is_likely,
    other_activators,
    remarks,
    shines,
    shown_activators,
)
from lumiscout.report.words.columns import EDGES, capital, own_targets, spelt_out
from lumiscout.report.words.sources import RANGES, WORDS, origins, stated_origins
from lumiscout.screening.step4_describe import percent

PARAMETERS = ("u_ev", "redshift_ev", "ct_ev", "exciton_ev")
TERM_NAMES = dict(zip(TERMS, ("²E", "²T₁", "⁴T₂", "²T₂", "⁴T₁", "⁴T₁(P)"), strict=True))
_ROOM = Quantity("5d_below_cbm_ev", "5d below the conduction band", "eV")
_EXCITON_LEVEL = Quantity("exciton_level_ev", "exciton level", "eV")
_ATTENUATION = Quantity("attenuation_length_cm", "attenuation length", "cm")
_LIKELY = 0.7
_TYPE_BASES = {
    "structure": "by your structure",
    "fetched": "by the fetched structure",
    "model-labelled": "by the atlas (model-labelled)",
    "formula": "recognised from the formula",
    "intended": "as its family or prototype has it",
}
_WORTH_SAYING = 0.1


@dataclass(frozen=True)
class Statement:
    """`text` is the answer, `source` where it is from, `spread` its range in words, `swatch` a colour."""

    label: str
    text: str
    source: str = ""
    spread: str = ""
    swatch: str = ""
    column: str = ""
    """That of its value."""

    @property
    def range(self) -> str:
        """`spread` as a card gives it, whose legend says once what the range of a prediction is."""
        return self.spread.removeprefix(RANGES[Origin.MODEL]).strip()


def amount(value: float, quantity: Quantity) -> str:
    if quantity.scale is Scale.share:
        return f"{value:.0%}"
    if abs(value) < 0.1 and not quantity.unit:
        return f"{value:.2g}"
    if quantity.scale is Scale.log:
        return f"{float(f'{value:.3g}'):,.10g} {quantity.unit}"
    return f"{value:,.{0 if abs(value) >= 1000 else quantity.digits}f} {quantity.unit}".strip()


def span(low: float, high: float, quantity: Quantity) -> str:
    start = amount(low, quantity)
    end = amount(high, quantity)
    return end if start == end else f"{start.removesuffix(quantity.unit).strip()} to {end}"


def source_of(row: Row, name: str) -> tuple[str, str]:
    """The words for where a value is from, and for its range."""
    (origin,) = origins(row, name)
    (own,) = stated_origins(row, name)
    is_derived = own != origin or (name in EDGES and QUANTITIES[name].short not in row["given"].split(", "))
    if (is_derived or name.endswith("_cm1")) and origin != Origin.MODEL:
        return f"from {WORDS[origin]} values", "range"
    return WORDS[origin], RANGES.get(origin, "range")


def stated(row: Row, quantity: Quantity, extra: str = "", colour: str = "") -> Statement:
    """A column with its source and its range, marked if outside its model's domain."""
    name = quantity.name
    (source, kind) = source_of(row, name)
    low = row[f"{name}_low"]
    high = row[f"{name}_high"]
    if name in row["warnings"]:
        source += ", extrapolated"
    ends = span(low, high, quantity)
    spread = f"{kind} {ends}" if ends != amount(row[name], quantity) else ""
    return Statement(
        capital(quantity.label), amount(row[name], quantity) + extra, source, spread, colour, name
    )


def _valence(row: Row, activator: Activator, valence: Quantity) -> Statement:
    chance = row[valence.name]
    ion = activator.name
    label = f"{activator.element} valence"
    if row[activator.column("emits")] not in ("", DARK):
        return Statement(label, f"{ion} is on record in this host", row[activator.column("emits_from")])
    if not is_likely(row, activator):
        outlook = f"{activator.other_valence} expected"
    else:
        outlook = f"{ion} likely" if chance >= _LIKELY else f"{ion} more likely than not"
    text = f"{outlook}: {chance:.0%} chance of {ion}, if it emits"
    return replace(stated(row, valence), label=label, text=text)


def _of_activator(row: Row, activator: Activator, quantity: Quantity) -> Statement:
    value = row[quantity.name]
    if quantity is activator.valence:
        return _valence(row, activator, quantity)
    if quantity is activator.emission and not shines(row, activator):
        condition = {DARK: "it emitted", LINE: "it were a band"}.get(
            row[activator.column("emits")], "it formed"
        )
        return stated(row, replace(quantity, label=f"{activator.name} peak, if {condition}"))
    if quantity is activator.emission:
        return stated(row, quantity, f", {row[activator.column('colour')]}", band_of(row, activator).swatch())
    if quantity.kind == LINE_CHANCE.kind and activator.field:
        shape = "the sharp R line" if value >= 0.5 else "a broad band"
        chance = f" ({value:.0%} chance of the line)" if 0 < value < 1 else ""
        return Statement(f"{activator.name} emits", shape + chance, source_of(row, quantity.name)[0])
    if quantity.photon and quantity.unit == "eV":
        return stated(row, quantity, f" = {HC_EV_NM / value:.0f} nm")
    is_hoped_for = quantity.needs_light and origins(row, quantity.name) == Origin.MODEL
    return stated(
        row, quantity, ", if it scintillates" if is_hoped_for and quantity.kind == LIGHT_YIELD.kind else ""
    )


def outlook(row: Row, activator: Activator) -> str:
    """How likely its best verdict is."""
    chance = row[activator.column(activator.outlook)]
    if activator.calibrated:
        holes = " and captures holes, as a scintillator must" if activator.captures_holes else ""
        return f"{percent(chance)} chance that it emits well{holes}"
    return f"{chance:.2f} of 1 by rules of thumb, which is no probability"


def verdict(row: Row, activator: Activator) -> Statement:
    label = f"{activator.name} {'scintillation' if activator.captures_holes else 'verdict'}"
    word, reason = (row[activator.column(kind)] for kind in ("verdict", "reason"))
    text = f"{spelt_out(word)}: {reason} ({outlook(row, activator)})"
    return Statement(label, text, column=activator.column("verdict"))


def judged(row: Row, activator: Activator) -> list[Statement]:
    """The verdict, and the distance on which it chiefly rests."""
    room = [stated(row, _ROOM.of(activator.name))] if activator.has_levels else []
    return [verdict(row, activator), *room]


def doped(row: Row, activator: Activator) -> list[Statement]:
    """What an activator does. Where it does not shine, its predicted band is only an aside."""
    quantities = [quantity for quantity in activator.quantities if pd.notna(row.get(quantity.name))]
    if activator.field and origins(row, activator.field.e) != Origin.GIVEN:
        quantities = [q for q in quantities if q.name != activator.field.e or q is activator.emission]
    if not (activator.field or row.get(activator.column(LINE_CHANCE.kind), 0) >= _WORTH_SAYING):
        quantities = [q for q in quantities if q.kind != LINE_CHANCE.kind]
    quantities = [q for q in quantities if q.kind != WIDTH.kind or has_width(row, activator)]
    if not shines(row, activator):
        always = (activator.valence, activator.emission)
        quantities = [
            q
            for q in quantities
            if q in always or not (q.optional or activator.field) or origins(row, q.name) != Origin.MODEL
        ]
    return [*(_of_activator(row, activator, quantity) for quantity in quantities), *judged(row, activator)]


def bands(row: Row) -> list[Statement]:
    return [*(stated(row, QUANTITIES[name]) for name in EDGES), Statement("Band edges", row["edges_from"])]


def scheme(row: Row) -> list[Statement]:
    """The parameters and bands of a host from `levels`."""
    return [*(stated(row, QUANTITIES[name]) for name in PARAMETERS), stated(row, _EXCITON_LEVEL), *bands(row)]


def scheme_statements(row: Row, ions: Sequence[Activator] = (), details: bool = False) -> list[Statement]:
    """The verdicts of these ions, or of all that have levels, and then the scheme that they rest on."""
    placed = [] if not_modelled(row) else [a for a in ACTIVATORS.values() if a.has_levels]
    if details:
        return [*(line for ion in placed for line in judged(row, ion)), *scheme(row)]
    return [*(verdict(row, ion) for ion in placed if ion in ions or not ions), *scheme(row)]


def crystal_field(row: Row, activator: Activator) -> list[Statement]:
    """A d³ ion's bands, parameters and levels, from a row of `levels`."""
    assert activator.field
    lines = [stated(row, QUANTITIES[name]) for name in astuple(activator.field)]
    for symbol in ("Dq", "B", "C"):
        lines.append(
            stated(row, Quantity(activator.column(f"{symbol.lower()}_cm1"), symbol, "cm⁻¹", digits=0))
        )
    energies = {TERM_NAMES[term]: row[activator.column(term_kind(term))] for term in TERMS}
    levels = [f"{name} {energies[name]:,.0f}" for name in sorted(energies, key=energies.__getitem__)]
    return [*lines, Statement("Levels above ⁴A₂", f"{'; '.join(levels)} cm⁻¹")]


def added(row: Row) -> list[Statement]:
    return [stated(row, Quantity(name, name, "")) for name in own_targets(row)]


def in_the_lab(row: Row) -> str:
    """How this host, or ones like it, failed in the lab behind a user's model."""
    if (failed := remarks(row)["failed"]) or not row.get(RISK, 0) >= _WORTH_SAYING:
        return failed
    return f"hosts like it failed in your lab: a risk of {row[RISK]:.0%}, as a rule of thumb"


def structure_type(row: Row) -> list[Statement]:
    if not row.get("structure_type"):
        return []
    basis = _TYPE_BASES[row["structure_type_from"]]
    return [Statement("Structure type", f"{row['structure_type']}, {basis}")]


def dopant_site(row: Row, activator: Activator) -> list[Statement]:
    """The activator's site with what it rests on, and its alternative. Older results have no such columns."""
    source = row.get(activator.column("site_from"))
    if not source:
        return []
    site = row[activator.column("site")]
    remark = site_remark(activator.name, site, source, row[activator.column("other_site")])
    if site and activator.fits_poorly(site_element(site)):
        remark += "; it is a poor fit"
    return [Statement("Site", remark)]


def lattice(row: Row) -> list[Statement]:
    """The host by itself, and as a detector."""
    lines = [*structure_type(row), *bands(row)]
    doping = {quantity.name for activator in ACTIVATORS.values() for quantity in activator.quantities}
    own = [
        name
        for name in QUANTITIES
        if f"{name}_low" in row and pd.notna(row[name]) and name not in (*doping, *EDGES)
    ]
    lines += [stated(row, QUANTITIES[name]) for name in own]
    stopping = f" at {row['energy_kev']:g} keV"
    lines.append(stated(row, _ATTENUATION, stopping))
    lines.append(
        Statement("Photofraction", f"{row['photofraction']:.1%}{stopping}; effective Z {row['z_eff']:.1f}")
    )
    cautions = {
        f"radioactive ({row['radioactive_isotopes']})": row["radioactive"],
        "likely sensitive to moisture": row["moisture_sensitive"],
    }
    if any(cautions.values()):
        lines.append(Statement("Handling", "; ".join(text for text, holds in cautions.items() if holds)))
    return lines


def statements(row: Row) -> list[Statement]:
    """All answers for a row without an error, with the activator that was asked about first."""
    ions = [*shown_activators(row), *other_activators(row)]
    activators = [line for activator in ions for line in doped(row, activator)]
    return [*added(row), *activators, *lattice(row)]
