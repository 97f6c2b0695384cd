"""Step 4: the chosen candidates with every column of `predict`, and the reasons for each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import species_name
from lumiscout.chemistry.species import readable
from lumiscout.datasets.compounds import COMPUTED_ONLY, MADE, STABLE
from lumiscout.inputs.activators import doped
from lumiscout.prediction.asked import asked
from lumiscout.prediction.table import predict_hosts
from lumiscout.screening.candidates.batch import Task
from lumiscout.screening.criteria.criterion import Prospects, Row
from lumiscout.screening.criteria.merits import detector_remark
from lumiscout.screening.forming.competitors import competing_phases
from lumiscout.screening.reported import EU3, HYPOTHETICAL, NOT_CHECKED, NOT_FOUND
from lumiscout.screening.step1_sift import Plan
from lumiscout.screening.structure_types import structure_types

PLACES_WITH_COMPETITORS = 100
_ALWAYS = ("valence", "levels", "holes", "verdict", "forms")
_NOVELTY = {
    MADE: "has been made",
    STABLE: "stable in the Materials Project",
    COMPUTED_ONLY: "computed only",
    HYPOTHETICAL: "hypothetical: in none of the catalogues",
    NOT_FOUND: "in none of the catalogues",
    NOT_CHECKED: "not checked against a catalogue of known compounds",
}
MAX_NAMED_COPIES = 5
FRONT = ("rank", "host", "score", "probability", "activator", "reasons", "origin", "hypothetical")


def percent(probability: float) -> str:
    """No model is certain."""
    if np.isnan(probability):
        return ""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def cautions(row: Row, activator: Activator, for_a_detector: bool) -> list[str]:
    """What a chemist should know of a listed host, whatever its rank."""
    ion = activator.name
    other = asked(row["activators"]).unmodelled
    remarks = {
        f"{other} is not modelled, so the host is judged for {ion}": other,
        f"no site suits {ion}": not row["activator_site"] and activator.column("site") not in row,
        "likely hygroscopic": row["moisture_sensitive"],
        f"background from {row['radioactive_isotopes']}": for_a_detector and row["radioactive"],
    }
    return [remark for remark, applies in remarks.items() if applies]


def _reasons(row: Row, plan: Plan, with_eu3: bool) -> str:
    wish = plan.wish
    activator = ACTIVATORS[row["activator"]]
    # What the wish asks for comes before what every wish needs.
    criteria = sorted(wish.criteria.values(), key=lambda c: c.name in _ALWAYS)
    chances = [
        f"{reason}: {percent(row[f'p_{criterion.name}'])}"
        for criterion in criteria
        if pd.notna(row.get(f"p_{criterion.name}")) and (reason := criterion.reason(row, wish, activator))
    ]
    ion = activator.name
    site = row["activator_site"]
    peak = activator.column("emission_nm")
    by_verdict = activator.column("site") in row
    is_assumed = row["p_forms"] == 1 and row["forming_chance"] < 1
    remarks = {
        detector_remark(row, activator): wish.scintillator,
        row[activator.column("reason")]: by_verdict,
        f"{ion} on the {site} site": site and not by_verdict,
        f"{row[f'{peak}_from']} peak {row[peak]:.0f} nm": row[f"{peak}_from"] != "model" and not wish.window,
        f"reported with {ion}, itself or its series": row["reported"],
        f"not among the {plan.reported.counts[ion]:,} {ion} hosts on record": not row["reported"],
        "reported with Eu3+": activator.element == "Eu" and with_eu3,
        _NOVELTY.get(row["novelty"], ""): row["novelty"] in _NOVELTY,
        f"taken to exist, though its chance of forming is {percent(row['forming_chance'])}": is_assumed,
    }
    said = [remark for remark, applies in remarks.items() if applies]
    return "; ".join([*cautions(row, activator, wish.scintillator), *chances, *said])


def describe(plan: Plan, task: Task, chosen: pd.DataFrame) -> pd.DataFrame:
    """The full rows of the chosen candidates of one batch."""
    batch = task()
    rows = chosen.row.to_numpy()
    inputs = replace(batch.inputs, hosts=batch.inputs.hosts[rows])
    prospects = Prospects.of(batch, plan.reported)[rows]
    ions = prospects.ions
    recorded = structure_types(inputs.hosts.compositions.keys())
    sites = np.full(len(rows), "", dtype=object)
    reported = np.zeros(len(rows), dtype=bool)
    for activator in plan.wish.activators:
        (slot, fit) = activator.best_site(ions)
        mine = (chosen.activator == activator.name).to_numpy()
        reported |= mine & plan.reported.has(ions.compositions, activator.name)
        for row in np.flatnonzero(mine & (fit > 0)):
            sites[row] = species_name(ions.z[row, slot[row]], ions.charges[row, slot[row]])
    novelty = plan.reported.novelty(
        ions.compositions.keys(), reported, batch["hypothetical"][rows], batch["computed"][rows]
    )
    own = {
        **{name: chosen[name].to_numpy() for name in ("rank", "score", "probability", "activator")},
        "origin": batch["origin"][rows],
        "hypothetical": np.isin(novelty, (HYPOTHETICAL, COMPUTED_ONLY)),
        "novelty": novelty,
        "made_before": ~chosen.hypothetical.to_numpy(),
        "forming_chance": np.nan if batch.miscible else prospects.forming_chance(),
        "structure_type": np.where(recorded == "", batch["structure"][rows], recorded),
        "reported": reported,
        "activator_site": sites,
        **{name: chosen[name].to_numpy() for name in chosen if name.startswith("p_")},
        **{name: chosen[name].to_numpy() for name in ("weight", "near_copies", "competing_phases")},
        "wish": plan.wish.describe(),
    }
    asked_for = tuple(activator.name for activator in plan.wish.activators if not activator.by_default)
    predicted = predict_hosts(doped(inputs.hosts, asked_for), plan.settings, given=inputs.given)
    frame = pd.concat([predicted, pd.DataFrame(own)], axis=1).copy()
    for activator in plan.wish.activators:
        frame["activator_site"] = frame.get(activator.column("site"), frame.activator_site)
    with_eu3 = plan.reported.has(ions.compositions, EU3)
    reasons = [_reasons(row, plan, eu3) for row, eu3 in zip(frame.to_dict("records"), with_eu3, strict=True)]
    frame = inputs.label(frame.assign(host=batch.names[rows], reasons=reasons))
    return frame[[*FRONT, *(name for name in frame if name not in FRONT)]]


def name_competitors(hosts: list[str]) -> list[str]:
    """Each takes a linear program, so only the first places get them."""
    named = competing_phases(to_compositions(readable(hosts[:PLACES_WITH_COMPETITORS])))
    return named + [""] * (len(hosts) - len(named))


def name_copies(hosts: list[str]) -> str:
    more = len(hosts) - MAX_NAMED_COPIES
    return ", ".join(hosts[:MAX_NAMED_COPIES]) + (f" and {more:,} more" if more > 0 else "")
