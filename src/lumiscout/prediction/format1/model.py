"""A model of format 1: an average of learners."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lumiscout.activators.quantity import Quantity, Scale
from lumiscout.learning.intervals import half_width, log_odds, logistic
from lumiscout.learning.model_file import Arrays, nest, pack, part
from lumiscout.learning.network import Network
from lumiscout.learning.process import scaled, square_distances
from lumiscout.physics.estimate import Estimate
from lumiscout.prediction.features import Features
from lumiscout.prediction.format1.features import FeatureSets
from lumiscout.prediction.format1.learners import predict_member
from lumiscout.prediction.model import Model, every_target, unseen_ions, with_interval

_ROUNDING = 1e-4  # of a squared distance in single precision; a training host is at 0 in any batch


@dataclass(frozen=True, eq=False, kw_only=True)
class Format1Model(Model):
    document: dict[str, Any]

    def _members(self, sets: FeatureSets) -> tuple[np.ndarray, np.ndarray]:
        """Their standardised mean and their disagreement, each of shape (hosts, targets)."""
        names = [target.name for target in self.targets]
        weight = np.zeros(len(names))
        total = np.zeros((len(sets.ions), len(names)))
        square = np.zeros_like(total)
        for index, member in enumerate(self.document["members"]):
            values = predict_member(
                member["kind"], part(f"member{index}", self.arrays), sets[member["features"]]
            )
            columns = list(map(names.index, member["weights"]))
            shares = list(member["weights"].values())
            weight[columns] += shares
            total[:, columns] += values * shares
            square[:, columns] += values**2 * shares
        mean = total / weight
        return mean, np.sqrt(np.maximum(square / weight - mean**2, 0))

    def predict(
        self, features: Features, wanted: Callable[[Quantity], bool] = every_target
    ) -> dict[str, Estimate]:
        sets = FeatureSets(features.ions, self.network.arrays)
        domain = part("domain", self.arrays)
        result = {}
        means, disagreements = self._members(sets)
        distances = square_distances(
            domain["support"].astype(float), scaled(domain, sets["ionic", "learned"])
        )
        for index, target in enumerate(self.targets):
            if target.auxiliary or not wanted(target):
                continue
            own = part(f"target{index}", self.arrays)
            mean = means[:, index]
            nearest = distances[domain["measured"][:, index]].min(axis=0)
            novelty = np.sqrt(np.maximum(nearest - _ROUNDING, 0), dtype=float)
            centre = mean * self.arrays["y_scale"][index] + self.arrays["y_mean"][index]
            level = np.clip(mean, -2.5, 2.5)
            if target.scale is Scale.share:
                slope, shift = own["calibration"]
                centre = logistic(slope * log_odds(centre) + shift)
                level = np.log(centre * (1 - centre))
            difficulty = [
                2 * np.log1p(novelty),
                np.log(disagreements[:, index] + 0.05),
                level,
                2 * sets.family_flags,
            ]
            half = half_width(own, np.column_stack(difficulty))
            value, low, high = with_interval(target, centre, half, target.scale.undo)
            unseen = unseen_ions(sets.lattice, own["species"])
            result[target.name] = Estimate(value, low, high, far=novelty > own["reach"], unseen=unseen)
        return result

    def to_bytes(self, with_network: bool = True) -> bytes:
        return pack(
            self.document, self.arrays | nest("network", self.network.arrays) | {"probe": self.probe()}
        )


def from_format1(
    targets: tuple[Quantity, ...], document: dict[str, Any], arrays: Arrays, network: Network
) -> Model:
    auxiliary = document["info"].get("auxiliary", ())
    targets = tuple(
        replace(target, scale=Scale(scale), auxiliary=target.name in auxiliary)
        for target, scale in zip(targets, document["scales"], strict=True)
    )
    return Format1Model(
        targets=targets,
        learner="format 1",
        guest=("", 0),
        arrays=arrays,
        network=network,
        info=document["info"],
        document=document,
    )
