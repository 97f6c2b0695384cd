"""A fitted model, with intervals and a domain, for one or more targets."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import Quantity, Scale
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.tables import CHARGE
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.errors import InputError, UsageError
from lumiscout.io.files import PathLike, Source, save_result, source_name
from lumiscout.learning.intervals import as_chance, half_width
from lumiscout.learning.model_file import DOCUMENT, Arrays, nest, pack, part, unpack
from lumiscout.learning.network import Network
from lumiscout.learning.process import predict_process
from lumiscout.physics.estimate import Estimate
from lumiscout.prediction.features import Features, Guest
from lumiscout.prediction.published import predict_published, published_features

PROCESS = "process"
PROBES = ("Y3Al5O12", "Sr2Si5N8", "Ca5(PO4)3Cl", "CsBa2I5", "SrGa2S4", "LiGdF4")
_STORED = ("name", "label", "unit", "aliases", "photon", "scale", "below", "auxiliary")
_TRACE = 0.005  # of the atoms; less of an unseen ion does not put a host out of domain
_NEAR = 0.2  # of the usual distance to the nearest training host; nearer than that is hardly easier
_MAX_LEVEL = 2.5  # standard deviations


class Raw(NamedTuple):
    """Predictions on the learned scales, shape (hosts, targets), and two distances to the training hosts."""

    centres: np.ndarray
    nearest: np.ndarray


def unseen_ions(ions: Ions, species: np.ndarray) -> np.ndarray:
    unseen = np.ones(len(CHARGE), bool)
    unseen[species] = False
    return unseen[ions.species] & (ions.fractions > _TRACE)


def with_interval(
    quantity: Quantity, centre: np.ndarray, half: np.ndarray, undo: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The value and the ends of its interval, from the learned scale."""
    value, one, other = np.clip(undo(np.array([centre, centre - half, centre + half])), *quantity.limits)
    return value, np.minimum(one, other), np.maximum(one, other)


@dataclass(frozen=True, eq=False)
class Model:
    """`info` records the method, the data and its hashes, and the scores.

    A model carries the network behind its learned features, so that it gives the same values when a
    later release ships another one.
    """

    targets: tuple[Quantity, ...]
    learner: str
    guest: Guest
    arrays: Arrays
    network: Network
    info: dict[str, Any] = field(default_factory=dict)

    @property
    def predicted(self) -> list[str]:
        """The targets, less those that were only learned along with them."""
        return [target.name for target in self.targets if not target.auxiliary]

    @property
    def rows(self) -> pd.DataFrame:
        """The user's samples, as a table that `train` takes. Public data is not in it."""
        return pd.DataFrame(columns=["host", self.targets[0].name])

    @property
    def is_calibrated(self) -> bool:
        return "reach" in self.arrays

    def raw(self, features: Features, wanted: Callable[[Quantity], bool] = bool) -> Raw:
        points = features.points(self.guest)
        names = [target.name for target in self.targets]
        centres, nearest = predict_process(part(PROCESS, self.arrays), points)
        if self.learner != PROCESS:
            X = published_features(self.learner, features.ions, features.lattice_gap, features.density)
            centres = predict_published(self.learner, part("published", self.arrays), X)
        for index, target in enumerate(self.targets):
            if target.below and wanted(target):
                log_shift = predict_process(part(f"shift{index}", self.arrays), points)[0][:, 0]
                centres[:, index] = centres[:, names.index(target.below)] - np.exp(log_shift)
        return Raw(centres, nearest)

    def centre(self, index: int, raw: Raw) -> np.ndarray:
        """A target's prediction on its scale. A share's is a chance that comes true."""
        calibration = self.arrays.get(f"target{index}/calibration")
        return raw.centres[:, index] if calibration is None else as_chance(raw.centres[:, index], calibration)

    def signs(self, index: int, raw: Raw, features: Features) -> np.ndarray:
        """What tells a hard host from an easy one, for `learning.intervals`."""
        centre = self.centre(index, raw)
        (trend, kinship) = raw.nearest.T
        if self.targets[index].scale is Scale.share:
            level = np.log(np.maximum(centre * (1 - centre), 0.01))
        else:
            level = np.clip(
                (centre - self.arrays["y_mean"][index]) / self.arrays["y_scale"][index],
                -_MAX_LEVEL,
                _MAX_LEVEL,
            )
        novelty = np.log(trend / self.arrays["usual_distance"] + _NEAR), (1 + kinship) * np.exp(-kinship)
        return np.column_stack([2 * novelty[0], 2 * novelty[1], level, 2 * features.anion_shares])

    def own_features(self, features: Features) -> Features:
        return features if self.network.equals(features.network) else Features(features.ions, self.network)

    def half(self, index: int, raw: Raw, features: Features) -> np.ndarray:
        """Half of a target's interval, on its scale."""
        return half_width(part(f"target{index}", self.arrays), self.signs(index, raw, features))

    def estimate(self, index: int, raw: Raw, features: Features) -> Estimate:
        target = self.targets[index]
        far = raw.nearest[:, 0] > self.arrays["reach"]
        ends = with_interval(
            target, self.centre(index, raw), self.half(index, raw, features), target.scale.undo
        )
        return Estimate(*ends, far, unseen_ions(features.ions, self.arrays["species"]))

    def predict(self, features: Features, wanted: Callable[[Quantity], bool] = bool) -> dict[str, Estimate]:
        features = self.own_features(features)
        raw = self.raw(features, wanted)
        result = {
            target.name: self.estimate(index, raw, features)
            for index, target in enumerate(self.targets)
            if wanted(target) and not target.auxiliary
        }
        for target in self.targets:
            if target.name in result and target.below in result:
                result[target.name] = replace(result[target.name], basis=result[target.below].value)
        return result

    def probe(self) -> np.ndarray:
        estimates = self.predict(Features(balance(to_compositions(PROBES)), self.network))
        return np.array([[estimate.value, estimate.high] for estimate in estimates.values()])

    def description(self) -> dict[str, Any]:
        targets = [
            {name: getattr(target, name) for name in _STORED} | {"limits": list(map(str, target.limits))}
            for target in self.targets
        ]
        return {"targets": targets, "learner": self.learner, "guest": self.guest, "info": self.info}

    def to_bytes(self, with_network: bool = True) -> bytes:
        carried = nest("network", self.network.arrays) | {"probe": self.probe()} if with_network else {}
        return pack(self.description(), self.arrays | carried)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write the model file. It replaces another model only with `overwrite`, and never another file."""
        save_result(path, self.to_bytes(), "model", DOCUMENT.encode(), overwrite)


def load_model(source: Source, network: Network | None = None) -> Model:
    """Open a model file, and check that it still gives the values that it gave when it was saved.

    `network` is for the shipped models, which share one.
    """
    document, arrays = unpack(source)
    try:
        targets = tuple(map(_quantity, document["targets"]))
        own = {name: array for name, array in arrays.items() if not name.startswith(("network/", "probe"))}
        carried = Network(part("network", arrays))
        if document["version"] == 1:
            from lumiscout.prediction.format1.model import from_format1

            model = from_format1(targets, document, own, carried)
        else:
            symbol, charge = document["guest"]
            model = Model(
                targets, document["learner"], (symbol, charge), own, network or carried, document["info"]
            )
        if lab := document.get("lab"):
            from lumiscout.prediction.lab.model import with_lab
            from lumiscout.prediction.lab.notebook import Notebook

            model = with_lab(model, Notebook.from_json(lab), lab["corrects"])
        intact = network is not None or np.allclose(model.probe(), arrays["probe"], rtol=5e-3, atol=5e-3)
    except (LookupError, ValueError, TypeError) as error:
        raise InputError(f"{source_name(source)} is damaged: its parts do not fit ({error!r})") from error
    if not intact:
        raise InputError(f"{source_name(source)} is damaged: it no longer gives the values it was saved with")
    return model


def _quantity(stored: dict[str, Any]) -> Quantity:
    limits = tuple(map(float, stored["limits"]))
    scale = Scale(stored.get("scale", Scale.plain))
    return Quantity(**{**stored, "limits": limits, "aliases": tuple(stored["aliases"]), "scale": scale})


def open_models(models: Source | Model | Iterable[Source | Model]) -> tuple[Model, ...]:
    """Models from one or several files or fitted models."""
    listed = [models] if isinstance(models, str | os.PathLike) or not isinstance(models, Iterable) else models
    opened = []
    sources = dict[str, str]()
    for item in listed:
        opened.append(item if isinstance(item, Model) else load_model(item))
        source = f"model {len(opened)}" if isinstance(item, Model) else source_name(item)
        for name in opened[-1].predicted:
            if sources.setdefault(name, source) != source:
                raise UsageError(f"{sources[name]} and {source} both predict {name}: give one")
    return tuple(opened)
