"""A lab's samples, as its model keeps them."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import Quantity
from lumiscout.inputs.conditions import ATMOSPHERE, CONTENT, FIRING, LABELS, coordinates

MAX_SAMPLES = 1000
"""A correction takes so many. The values of a longer table are learned, but not looked up."""
COLUMNS = ("host", "key", "polymorph", "value", "low", "high", "finding", "own", *LABELS)
_NUMBERS = ("value", "low", "high", CONTENT, FIRING)
_HEADERS = {CONTENT: "Activator content (mol%)", FIRING: "Firing temperature (°C)", ATMOSPHERE: "Atmosphere"}


def middle(samples: pd.DataFrame) -> pd.DataFrame:
    """For each host and polymorph: its middle sample, with the ends of all."""
    ordered = samples.sort_values("value", kind="stable")
    groups = ordered.groupby(["key", "polymorph"], sort=False)
    is_middle = groups.cumcount() == (groups.value.transform("size") - 1) // 2
    return ordered.assign(low=groups.low.transform("min"), high=groups.high.transform("max"))[is_middle]


@dataclass(frozen=True, eq=False)
class Notebook:
    """`samples` has the `COLUMNS` of a `LabTable`'s. `activator` is "" if the table did not tell."""

    activator: str
    samples: pd.DataFrame

    @cached_property
    def has_value(self) -> np.ndarray:
        return (self.samples.finding == "").to_numpy()

    @cached_property
    def usual(self) -> dict[str, Any]:
        """The middle content and temperature, and the commonest gas, of the samples that worked."""
        worked = self.samples[self.has_value]
        gases = worked[ATMOSPHERE][worked[ATMOSPHERE] != ""]
        return {
            CONTENT: worked[CONTENT].quantile(0.5, interpolation="lower"),
            FIRING: worked[FIRING].quantile(0.5, interpolation="lower"),
            ATMOSPHERE: gases.mode().iloc[0] if len(gases) else "",
        }

    def steps(self, places: np.ndarray) -> np.ndarray:
        """From `coordinates` to steps from the usual ones. NaN where either is not stated."""
        return places - coordinates(pd.DataFrame([self.usual]))

    @cached_property
    def own_steps(self) -> np.ndarray:
        """How far each sample was made from the usual conditions. One that is not stated is the usual."""
        return np.nan_to_num(self.steps(coordinates(self.samples)))

    @cached_property
    def typical(self) -> pd.DataFrame:
        """For each host that worked, the sample that stands for it: of those nearest the usual conditions."""
        samples = self.samples.assign(away=np.abs(self.own_steps).sum(axis=1))
        worked = samples[self.has_value & samples.own]
        least_away = worked.groupby(["key", "polymorph"]).away.transform("min")
        return middle(worked[worked.away == least_away])

    def as_table(self, target: Quantity) -> pd.DataFrame:
        """As `train` takes it."""
        samples = self.samples
        hosts = samples.host.mask(samples.polymorph != "", samples.polymorph + "-" + samples.host)
        values = samples.value
        half = (samples.high - samples.low) / 2
        if (half > 0).any() or not self.has_value.all():
            uncertain = [f"{value:.7g} ± {own:.4f}" for value, own in zip(values, half, strict=True)]
            values = values.astype(object).mask(half > 0, uncertain).where(self.has_value, samples.finding)
        table = pd.DataFrame({"host": hosts, target.name: values})
        for name, header in _HEADERS.items():
            is_stated = samples[name].notna() & (samples[name] != "")
            if is_stated.any():
                table[header] = samples[name]
        return table

    def to_json(self) -> dict[str, Any]:
        columns = {name: self.samples[name].tolist() for name in COLUMNS}
        return {
            "activator": self.activator,
            "samples": json.loads(json.dumps(columns), parse_constant=_blank),
        }

    @classmethod
    def empty(cls, activator: str) -> "Notebook":
        return cls.from_json({"activator": activator, "samples": dict.fromkeys(COLUMNS, ())})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Notebook":
        kinds: dict[str, type] = dict.fromkeys(COLUMNS, object)
        kinds |= dict.fromkeys(_NUMBERS, float)
        kinds |= {"key": np.uint64, "own": bool}
        columns: dict[str, np.ndarray] = {}
        for name, kind in kinds.items():
            columns[name] = np.array(stored["samples"][name], dtype=kind)
        return cls(stored["activator"], pd.DataFrame(columns))


def _blank(_: str) -> None:
    """JSON has no NaN."""
