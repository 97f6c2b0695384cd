"""Toy declarations. With this folder on PYTHONPATH every process has them, workers too.

The activator has no levels, no valence, no model and verdicts of its own.
"""

from dataclasses import replace

import numpy as np

from lumiscout.activators.activator import Activator, Verdicts
from lumiscout.activators.quantity import EMISSION, EXCITATION, Quantity
from lumiscout.activators.registry import QUANTITIES, register
from lumiscout.declarations.option import Option
from lumiscout.declarations.registry import COMMANDS
from lumiscout.screening.criteria.limits import limits_on
from lumiscout.screening.criteria.registry import CRITERIA


def from_density(start, slope):
    def derive(estimates):
        density = estimates["density_g_cm3"]
        return replace(density, **{k: start + slope * getattr(density, k) for k in ("value", "low", "high")})

    return derive


def judge(activator, findings):
    dense = findings.estimates["density_g_cm3"].value > 3
    labels = np.where(dense, "dazzling", "pitch_black").astype(object)
    chances = {"dazzling": 1.0 * dense, "pitch_black": 1.0 * ~dense}
    return Verdicts(labels, chances, lambda: np.where(dense, "it is dense", "it is airy").astype(object))


AFTERGLOW = Quantity("afterglow_h", "afterglow", "hours", digits=3)
BAND = EXCITATION.of("Ti3+", sources=(), derive=from_density(400, 10))
register(
    Activator(
        "Ti",
        3,
        spellings=("titanium",),
        quantities=(
            EMISSION.of("Ti3+", sources=(), derive=from_density(600, 10)),
            BAND,
            AFTERGLOW.of("Ti3+", derive=from_density(0, 2)),
        ),
        excitation=BAND,
        chip_window_ev=(-0.3, 0.3),
        quenchers=lambda ions: (ions.are("Fe3+"), ions.are("Fe3+")),
        verdicts=("dazzling", "pitch_black"),
        judge=judge,
        hopeful=("dazzling",),
        dark="pitch_black",
    )
)
QUANTITIES["heft_kg"] = Quantity("heft_kg", "heft of a litre", "kg", digits=1, derive=from_density(0, 1))
LEAST = Option(
    "min_afterglow", float, "Least afterglow", "To last the night.", "hours", (0, 99), implies="Ti3+"
)
CRITERIA.append(limits_on("afterglow", AFTERGLOW, LEAST))
COMMANDS["stock"] = "stock.command"
COMMANDS["hoard"] = "stock.as_job"
