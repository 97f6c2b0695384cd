"""One row of `predict` in plain sentences, for the terminal and the page alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lumiscout.datasets.targets import TARGETS
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.colour import swatch

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Statement:
    """`text` is the answer, `spread` its 90% interval and `measured` the known value; `swatch` is a colour."""

    label: str
    text: str
    spread: str = ""
    measured: str = ""
    swatch: str = ""


def amount(value: float, unit: str) -> str:
    digits = 0 if unit in ("nm", "K") or abs(value) >= 1000 else 2
    return f"{value:,.{digits}f} {unit}".strip() if abs(value) >= 0.1 or unit else f"{value:.2g}"


def quantity(
    row: Row, name: str, label: str = "", unit: str = "", extra: str = "", colour: str = ""
) -> Statement:
    """A column with its interval and its known measurement, and a mark if it is outside its model's domain."""
    unit = unit or (TARGETS[name].unit if name in TARGETS else "")
    low, high, measured = (row.get(column) for column in (f"{name}_low", f"{name}_high", f"measured_{name}"))
    spread = (
        f"{amount(low, unit).removesuffix(unit).strip()} to {amount(high, unit)}"
        if pd.notna(low) and low != high
        else ""
    )
    text = amount(row[name], unit) + extra + " (extrapolated)" * (name in row["warnings"])
    return Statement(
        label or TARGETS[name].label,
        text,
        spread,
        amount(measured, unit) if pd.notna(measured) else "",
        colour,
    )


def europium(row: Row) -> list[Statement]:
    """The valence first. Where Eu3+ is expected, the Eu2+ band is only an aside, with no colour."""
    chance, peak = row["eu2_probability"], row["eu2_emission_nm"]
    likely = chance >= 0.5
    verdict = "Eu2+ likely" if chance >= 0.7 else "Eu2+ more likely than not" if likely else "Eu3+ expected"
    spread = f"{row['eu2_probability_low']:.0%} to {row['eu2_probability_high']:.0%}"
    valence = Statement("Europium", f"{verdict}: {chance:.0%} chance of Eu2+, if it emits", spread)
    if not likely:
        return [valence, quantity(row, "eu2_emission_nm", "Eu2+ peak, if it formed")]
    emission = quantity(
        row, "eu2_emission_nm", "Eu2+ emission", extra=f", {row['eu2_colour']}", colour=swatch(peak)
    )
    return [
        valence,
        emission,
        *[quantity(row, "eu2_excitation_nm", "Eu2+ excitation")] * ("eu2_excitation_nm" in row),
    ]


def cerium(row: Row) -> list[Statement]:
    excitation = f" ({HC_EV_NM / row['ce3_5d1_ev']:.0f} nm)"
    colour = f", {row['ce3_colour']}", swatch(row["ce3_emission_nm"])
    return [
        quantity(row, "ce3_5d1_ev", "Ce3+ 4f→5d1 excitation", extra=excitation),
        quantity(row, "ce3_emission_nm", "Ce3+ emission", "", *colour),
    ]


def lattice(row: Row) -> list[Statement]:
    return [
        quantity(row, "u_ev", "U"),
        quantity(row, "pbe_gap_ev"),
        quantity(row, "density_g_cm3", "Density"),
    ]


def statements(row: Row) -> list[Statement]:
    """All answers for a row without an error, with the activator that was asked about first."""
    groups = [europium(row), cerium(row)]
    if "Ce" in row["activators"] and "Eu" not in row["activators"]:
        groups.reverse()
    return [*groups[0], *groups[1], *lattice(row)]
