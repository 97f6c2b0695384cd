"""The feature sets of format 1, each computed once and on demand."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lumiscout.chemistry.descriptors import ANION_FAMILIES, anion_family
from lumiscout.chemistry.features import element_statistics
from lumiscout.chemistry.ions import Ions
from lumiscout.learning.model_file import Arrays
from lumiscout.prediction.features import density_of
from lumiscout.prediction.format1.descriptors import descriptors, without_4f
from lumiscout.prediction.format1.learners import last_layer, read_out
from lumiscout.prediction.published import LOGISTIC, RIDGE, SUBSET_KERNEL, published_features

_FRAMEWORK = ("condensation", "bound", "modifier_radius", "eu_site_spread")
_LAST_ELEMENT = 95
_LOCAL_STRUCTURE = slice(3, 16)  # of the network's outputs
_PUBLISHED = {"koyama": LOGISTIC, "pilania": SUBSET_KERNEL, "species": RIDGE}


def _sets_of(ions: Ions, network: Arrays) -> dict[str, np.ndarray]:
    described = descriptors(ions)
    sets = {
        "ionic": np.column_stack(list(described.values())),
        "elements": ions.compositions.dense(np.sqrt(ions.fractions))[:, 1:_LAST_ELEMENT],
        "statistics": element_statistics(ions.compositions),
    }
    hidden = last_layer(network, np.hstack(list(sets.values())))
    framework = np.column_stack([described[name] for name in _FRAMEWORK])
    learned = read_out(network, hidden)
    local = learned[:, _LOCAL_STRUCTURE]
    site = [local, local[:, 0], described["ce_site_radius"], described["ce_site_charge"]]
    return sets | {
        "site": np.column_stack(site),
        "framework": framework,
        "hidden": np.hstack(list(hidden)),
        "learned": learned,
    }


class FeatureSets:
    """`sets["ionic", "learned"]` is those sets side by side, shape (hosts, features)."""

    def __init__(self, ions: Ions, network: Arrays) -> None:
        self.ions = ions
        self.network = network
        self.lattice = without_4f(ions)
        self._sets = _sets_of(self.lattice, network)

    def __getitem__(self, names: Iterable[str]) -> np.ndarray:
        return np.hstack(
            [self._published(name) if name in _PUBLISHED else self._sets[name] for name in names]
        )

    def _published(self, name: str) -> np.ndarray:
        real = self._sets if self.lattice is self.ions else _sets_of(self.ions, self.network)
        gap = np.maximum(self._sets["learned"][:, 0], 0)
        density = density_of(self.ions, real["learned"][:, 1])
        return published_features(_PUBLISHED[name], self.ions, gap, density)

    @cached_property
    def family_flags(self) -> np.ndarray:
        return np.eye(len(ANION_FAMILIES))[anion_family(self.ions)]
