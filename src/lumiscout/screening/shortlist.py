"""The chosen candidates with every column of `predict`, and the reasons for each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.elements import species_name
from lumiscout.chemistry.ions import balance
from lumiscout.prediction.table import predict_hosts
from lumiscout.screening.records import EU3
from lumiscout.screening.safeguards import best_site
from lumiscout.screening.sieve import GIVEN, Job
from lumiscout.screening.sources import Task
from lumiscout.screening.wish import CE, EU, PREFIX, Wish

MAX_NAMED_COPIES = 5
FRONT = ("rank", "host", "probability", "activator", "reasons", "origin", "hypothetical")
Row = Mapping[str, Any]


def percent(probability: float) -> str:
    """No model is certain."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _value(row: Row, name: str, digits: int, unit: str) -> str:
    if pd.notna(given := row["given_values"].get(name)):
        return f"{given:z.{digits}f} {unit} (given)"
    low, high = row.get(f"{name}_low", np.nan), row.get(f"{name}_high", np.nan)
    interval = f" ({low:z.{digits}f} to {high:z.{digits}f})" if low < high else ""
    return f"{row[name]:z.{digits}f} {unit}{interval}"


def _reasons(row: Row, wish: Wish) -> str:
    activator = row["activator"]
    prefix = PREFIX[activator]

    def chance(name: str, text: str) -> str:
        return f"{text}: {percent(row[name])}" if pd.notna(row.get(name)) else ""

    wanted = wish.colour or (wish.window and "{:g}–{:g} nm".format(*wish.window))
    excitation = ("eu2_excitation_nm", 0, "nm") if activator == EU else ("ce3_5d1_ev", 2, "eV")
    parts = [
        chance("p_peak", f"peak {_value(row, f'{prefix}_emission_nm', 0, 'nm')}, {wanted}"),
        chance("p_chip", f"excitation {_value(row, *excitation)}, suits the chip"),
        chance("p_density", f"density {_value(row, 'density_g_cm3', 2, 'g/cm³')}, as wished"),
        chance("p_gap", f"PBE gap {_value(row, 'pbe_gap_ev', 1, 'eV')}, as wished"),
        chance("p_valence", "Eu is divalent"),
        chance(
            "p_levels", f"5d {_value(row, f'{prefix}_5d_below_cbm_ev', 1, 'eV')} below the conduction band"
        ),
        chance("p_holes", f"4f {_value(row, 'ce3_4f_above_vbm_ev', 1, 'eV')} above the valence band"),
        chance("p_verdict", f"{row[f'{prefix}_verdict']}, as {row[f'{prefix}_reason']}"),
        f"{activator} on the {row['activator_site']} site"
        if row["activator_site"]
        else f"no site suits {activator}",
    ]
    measured = row[f"measured_{prefix}_emission_nm"]
    return "; ".join(filter(None, [*parts, f"measured peak {measured:.0f} nm" * bool(pd.notna(measured))]))


def describe(job: Job, task: Task, chosen: pd.DataFrame) -> pd.DataFrame:
    """The full rows of the chosen candidates of one batch."""
    batch, rows, wish = task(), chosen.row.to_numpy(), job.wish
    inputs = replace(batch.inputs, hosts=batch.inputs.hosts[rows])
    ions, europium = balance(inputs.hosts.compositions), (chosen.activator == EU).to_numpy()
    slot, weight = np.where(europium, best_site(ions, EU), best_site(ions, CE))
    sites = [
        species_name(ions.z[row, index], ions.charges[row, index]) * bool(weight[row])
        for row, index in enumerate(slot.astype(int))
    ]
    reported = {ion: job.records.reported(ions.compositions, ion) for ion in (EU, CE, EU3)}
    own = {
        **{name: chosen[name].to_numpy() for name in ("rank", "probability", "activator")},
        "origin": batch["origin"][rows],
        "hypothetical": batch["hypothetical"][rows],
        "made_before": ~chosen.hypothetical.to_numpy(),
        "reported": np.where(europium, reported[EU], reported[CE]),
        "activator_site": sites,
        **{name: chosen[name].to_numpy() for name in chosen if name.startswith("p_")},
        **{name: chosen[name].to_numpy() for name in ("weight", "near_copies")},
    }
    predicted = predict_hosts(inputs.hosts, job.settings, given=inputs.given)
    frame = pd.concat([predicted, pd.DataFrame(own)], axis=1).copy()
    reasons, given = [], {name: chosen[f"given_{name}"].to_numpy() for name in GIVEN}
    for index, row in enumerate(frame.to_dict("records")):
        activator, misfit = row["activator"], batch["size_misfit"][rows[index]]
        remarks = [
            _reasons(row | {"given_values": {name: values[index] for name, values in given.items()}}, wish),
            f"reported with {activator}, itself or its series"
            if row["reported"]
            else f"not among our {job.records.counts[activator]:,} {activator} hosts",
            "reported with Eu3+" * bool(activator == EU and reported[EU3][index]),
            ("has been made" if row["made_before"] else "hypothetical, as far as our records go")
            * row["hypothetical"],
            "likely hygroscopic" * row["moisture_sensitive"],
            f"background from {row['radioactive_isotopes']}" * bool(wish.scintillator and row["radioactive"]),
            "near the family's size limit" * bool(misfit > 0.8 and not row["made_before"]),
        ]
        reasons.append("; ".join(filter(None, remarks)))
    frame = inputs.label(frame.assign(reasons=reasons))
    return frame[[*FRONT, *(name for name in frame if name not in FRONT)]]


def name_copies(hosts: list[str]) -> str:
    more = len(hosts) - MAX_NAMED_COPIES
    return ", ".join(hosts[:MAX_NAMED_COPIES]) + f" and {more:,} more" * (more > 0)
