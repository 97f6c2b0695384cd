"""Everything that models read about a batch of hosts, each piece computed once and on demand."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from lumiscout.chemistry import features
from lumiscout.chemistry.descriptors import ANION_FAMILIES, anion_family, descriptors, without_4f
from lumiscout.chemistry.elements import N_ELEMENTS, element_mask
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import N_CHARGES
from lumiscout.learning.model_file import Arrays
from lumiscout.learning.network import last_layer, predict_network, read_out

LOCAL_STRUCTURE = (
    *("effective_coordination", "relaxed_bond_a", "r6_sum", "distortion", "off_centre"),
    *("ligand_electronegativity", "field_rank4", "d_lowest_rank4", "d_lowest"),
    *("second_count", "second_electronegativity", "second_charge", "ligand_cations"),
)
SITE_FEATURES = (*LOCAL_STRUCTURE, "coordination", "cation_radius", "charge")
EXTREME_SITE = {"d_lowest": "max", "d_lowest_rank4": "max", "second_electronegativity": "min"}
COMPUTED = (
    "pbe_gap_ev",
    "log_volume",
    "inverse_permittivity",
    *LOCAL_STRUCTURE,
    *(f"{how}_{name}" for name, how in EXTREME_SITE.items()),
)
"""What the network learns from computed data: bulk properties, and the site that an activator would take."""
_FRAMEWORK = ("condensation", "bound", "modifier_radius", "eu_site_spread")
_LAST_ELEMENT = 95
_AMU_PER_A3 = 1.66053907  # in g/cm³


class Features:
    """The feature sets of some hosts. `network` gives the learned ones.

    `features["ionic", "learned"]` is those sets side by side, shape (hosts, features).
    """

    def __init__(self, ions: Ions, network: Arrays) -> None:
        self.ions, self.network = ions, network
        self._sets: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.ions)

    def __getitem__(self, names: str | Iterable[str]) -> np.ndarray:
        if not isinstance(names, str):
            return np.hstack([self[name] for name in names])
        if names not in self._sets:
            self._sets[names] = _SETS[names](self)
        return self._sets[names]

    def take(self, rows: np.ndarray) -> "Features":
        subset = Features(self.ions[rows], self.network)
        subset._sets = {name: values[rows] for name, values in self._sets.items()}
        return subset

    def with_sites(self, sites: np.ndarray) -> "Features":
        """These hosts, each with one site's `SITE_FEATURES`; what is NaN stays as guessed."""
        result = self.take(np.arange(len(self)))
        result._sets["site"] = np.where(np.isnan(sites), self["site"], sites)
        return result

    @cached_property
    def lattice(self) -> Ions:
        """The ions with closed-shell stand-ins for open 4f ones: what the optical models see."""
        return without_4f(self.ions)

    @cached_property
    def descriptors(self) -> dict[str, np.ndarray]:
        return descriptors(self.lattice)

    @cached_property
    def family(self) -> np.ndarray:
        return anion_family(self.ions)

    @property
    def family_flags(self) -> np.ndarray:
        return np.eye(len(ANION_FAMILIES))[self.family]

    @property
    def lattice_gap(self) -> np.ndarray:
        """The PBE gap between the host's own bands, with no 4f state in it, in eV."""
        return np.maximum(self["learned"][:, 0], 0)

    @property
    def density(self) -> np.ndarray:
        return density_of(self.ions, self["bulk"][:, 1])


def density_of(ions: Ions, log_volume: np.ndarray) -> np.ndarray:
    """g/cm³ from the logarithm of the volume per atom in Å³."""
    return ions.compositions.mean_mass * _AMU_PER_A3 / np.exp(log_volume)


def log_volume_of(ions: Ions, density: np.ndarray) -> np.ndarray:
    return np.log(ions.compositions.mean_mass * _AMU_PER_A3 / density)


def spoilt_gap(ions: Ions) -> np.ndarray:
    """Hosts whose computed gap is that to a 4f level: those with Ce, Eu or Yb."""
    return ions.compositions.contains(element_mask("Ce Eu Yb"))


def _elements(ions: Ions) -> np.ndarray:
    return ions.compositions.dense(np.sqrt(ions.fractions))[:, 1:_LAST_ELEMENT]


def network_inputs(ions: Ions) -> np.ndarray:
    return np.column_stack(
        [*descriptors(ions).values(), _elements(ions), features.element_statistics(ions.compositions)]
    )


def _hidden(self: Features) -> np.ndarray:
    return np.hstack(list(last_layer(self.network, self["ionic", "elements", "statistics"])))


def _network(self: Features) -> np.ndarray:
    members, units = self.network["weights3"].shape[:2]
    return np.hstack(read_out(self.network, self["hidden"].reshape(len(self), members, units).swapaxes(0, 1)))


def _framework(self: Features) -> np.ndarray:
    """The few ionic descriptors that say what the learned ones do not: how the network is built."""
    return self["ionic"][:, [list(self.descriptors).index(name) for name in _FRAMEWORK]]


def _site(self: Features) -> np.ndarray:
    """`SITE_FEATURES` as guessed from the formula. `with_sites` puts a real site's in their place."""
    local = self["learned"][:, 3 : 3 + len(LOCAL_STRUCTURE)]
    guesses = local[:, 0], self.descriptors["ce_site_radius"], self.descriptors["ce_site_charge"]
    return np.column_stack([local, *guesses])


def _pilania(self: Features) -> np.ndarray:
    from lumiscout.chemistry.classes import host_classes

    return np.column_stack(
        [self.lattice_gap, self.density, features.ion_averages(self.ions), host_classes(self.ions)]
    )


def _bulk(self: Features) -> np.ndarray:
    """Gap and log volume of the real ions, then the network's doubt about each."""
    columns = [0, 1, len(COMPUTED), len(COMPUTED) + 1]
    bulk = self["network"][:, columns]
    rows = np.flatnonzero((self.lattice.z != self.ions.z).any(axis=1))
    if len(rows):
        real = np.hstack(predict_network(self.network, network_inputs(self.ions[rows])))[:, columns]
        bulk[rows] = np.where(spoilt_gap(self.ions[rows])[:, None] & [True, False] * 2, bulk[rows], real)
    bulk[:, 0] = np.maximum(bulk[:, 0], 0)
    return bulk


_SETS = {
    "ionic": lambda self: np.column_stack(list(self.descriptors.values())),
    "framework": _framework,
    "hidden": _hidden,
    "site": _site,
    "elements": lambda self: _elements(self.lattice),
    "statistics": lambda self: features.element_statistics(self.lattice.compositions),
    "network": _network,
    "learned": lambda self: self["network"][:, : len(COMPUTED)],
    "bulk": _bulk,
    # The published methods' features, of the real ions.
    "koyama": lambda self: features.element_statistics(self.ions.compositions),
    "pilania": _pilania,
    "species": lambda self: features.species_fractions(self.ions, range(N_ELEMENTS * N_CHARGES)),
}
