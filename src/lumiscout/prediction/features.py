"""Everything that models read about a batch of hosts, each piece computed once and on demand.

A solid solution has the mean of its end members' features.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import leading_activator
from lumiscout.chemistry.continuous.features import (
    cation_inputs,
    descriptors,
    network_inputs,
    site_descriptors,
    site_shares,
)
from lumiscout.chemistry.continuous.solutions import EndMembers, end_members, skeleton
from lumiscout.chemistry.descriptors import anion_family, anion_shares
from lumiscout.chemistry.ions import Ions
from lumiscout.learning.network import Network
from lumiscout.learning.process import Points
from lumiscout.physics.rigidity import debye_temperature

BULK = ("pbe_gap_ev", "inverse_permittivity", "log_volume", "log_shear_gpa", "log_bulk_gpa", "formation_ev")
SITE_CHEMISTRY = (
    *("ligand_electronegativity", "ligand_charge"),
    *("second_electronegativity", "min_second_electronegativity", "second_charge"),
)
SITE_GEOMETRY = (
    *("effective_coordination", "min_effective_coordination", "max_effective_coordination", "octahedral"),
    *("relaxed_bond_a", "stretch", "log_r6_sum", "distortion", "off_centre", "field_rank2", "field_rank4"),
    *("d_lowest", "max_d_lowest", "d_lowest_rank4", "max_d_lowest_rank4", "d_span"),
    *("second_count", "second_distance_a", "ligand_cations", "log_site_count"),
)
"""What the network learns from computed data: properties of the host, and of each cation's sites."""
Guest = tuple[str, int]
"""The symbol and charge of the ion whose site matters."""
_SIX_FOLD = len(SITE_CHEMISTRY) + SITE_GEOMETRY.index("octahedral")
_AMU_PER_A3 = 1.66053907  # in g/cm³
_LEAST_SHARE = 1e-4  # of the guest; a site with less is not worth describing


def guest_of(quantity: Quantity) -> Guest:
    ion = quantity.activator or quantity.probe or leading_activator().name
    return ion[:-2], int(ion[-2])


def density_of(ions: Ions, log_volume: np.ndarray) -> np.ndarray:
    """g/cm³ from the logarithm of the volume per atom in Å³."""
    return ions.compositions.mean_mass * _AMU_PER_A3 / np.exp(log_volume)


def log_volume_of(ions: Ions, density: np.ndarray) -> np.ndarray:
    return np.log(ions.compositions.mean_mass * _AMU_PER_A3 / density)


def shown_bulk(ions: Ions, outputs: np.ndarray) -> np.ndarray:
    """From `BULK` along the last axis: the gap, and the logarithms of volume and Debye temperature."""
    gap, _, log_volume, shear, bulk, _ = np.moveaxis(outputs.astype(float), -1, 0)
    debye = debye_temperature(10**shear, 10**bulk, density_of(ions, log_volume), np.exp(log_volume))
    return np.stack([np.maximum(gap, 0), log_volume, np.log(debye)], axis=-1)


class Features:
    """The features of some hosts. `network` gives the learned ones."""

    def __init__(self, ions: Ions, network: Network) -> None:
        self.ions = ions
        self.network = network
        self._blocks: dict[object, list[np.ndarray]] = {}
        self._points: dict[Guest, Points] = {}
        self.measured_site: np.ndarray | None = None
        """One more block, for hosts that stand for one site of a crystal."""

    def __len__(self) -> int:
        return len(self.ions)

    def take(self, rows: np.ndarray | slice) -> "Features":
        subset = Features(self.ions[rows], self.network)
        subset._blocks = {name: [block[rows] for block in blocks] for name, blocks in self._blocks.items()}
        subset.measured_site = None if self.measured_site is None else self.measured_site[rows]
        if "skeleton" in vars(self):
            subset.skeleton = self.skeleton[rows]
        return subset

    def _kept(self, name: object, compute: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
        if name not in self._blocks:
            self._blocks[name] = [self._members.mixed(block) for block in compute()]
        return self._blocks[name]

    @cached_property
    def _members(self) -> EndMembers:
        return end_members(self.ions)

    @cached_property
    def _described(self) -> dict[str, np.ndarray]:
        return descriptors(self._members.ions)

    @cached_property
    def _trunk(self) -> np.ndarray:
        return self.network.trunk(network_inputs(self._members.ions, self._described))

    def _of_the_host(self) -> list[np.ndarray]:
        outputs = self.network.read_out("host", self.network.last_layer("host", self._trunk))
        shown = shown_bulk(self._members.ions, outputs)
        mean = outputs.mean(axis=0)
        rigidity = np.column_stack([mean[:, 2:], shown[:, :, 2].mean(axis=0)])
        return [shown.mean(axis=0), shown.std(axis=0), mean[:, :2], rigidity, *self._described.values()]

    def _of_the_site(self, guest: Guest) -> list[np.ndarray]:
        ions = self._members.ions
        shares = np.maximum(site_shares(ions, *guest) - _LEAST_SHARE, 0)
        host, slot = np.nonzero(shares)
        by_site = self.network.site_layer(self._trunk, host, cation_inputs()[ions.species[host, slot]])
        by_site *= shares[host, slot, None]
        pooled = np.zeros((len(by_site), len(ions), by_site.shape[2]))
        for own in (slot == index for index in range(shares.shape[1])):
            pooled[:, host[own]] += by_site[:, own]
        outputs = np.hsplit(self.network.read_out("site", pooled).mean(axis=0), [len(SITE_CHEMISTRY)])
        return [*outputs, site_descriptors(ions, *guest), np.hstack(list(pooled))]

    def _of_the_slots(self) -> list[np.ndarray]:
        ions = self._members.ions
        present = ions.cations > 0
        six_fold = np.zeros(ions.cations.shape)
        host, slot = np.nonzero(present)
        by_site = self.network.site_layer(self._trunk, host, cation_inputs()[ions.species[host, slot]])
        six_fold[host, slot] = self.network.read_out("site", by_site).mean(axis=0)[:, _SIX_FOLD]
        return [np.clip(six_fold, 0, 1), 1.0 * present]

    @property
    def six_fold(self) -> np.ndarray:
        """The share of each slot's cations that are expected to have six ligands, shape (hosts, slots)."""
        summed, present = self._kept("slots", self._of_the_slots)
        return summed / np.maximum(present, 1e-12)

    @property
    def bulk(self) -> np.ndarray:
        """`shown_bulk`, shape (hosts, 3)."""
        return self._kept("host", self._of_the_host)[0]

    @property
    def doubt(self) -> np.ndarray:
        """How far the network's members differ on `bulk`."""
        return self._kept("host", self._of_the_host)[1]

    @property
    def host_blocks(self) -> list[np.ndarray]:
        """Blocks of like features, each of shape (hosts, features)."""
        return self._kept("host", self._of_the_host)[2:]

    def site_blocks(self, guest: Guest) -> list[np.ndarray]:
        """`SITE_CHEMISTRY`, `SITE_GEOMETRY`, the `site_descriptors` and the network's last layer."""
        return self._kept(guest, lambda: self._of_the_site(guest))

    def blocks(self, guest: Guest) -> list[np.ndarray]:
        measured = [] if self.measured_site is None else [self.measured_site]
        return [*self.host_blocks, *self.site_blocks(guest), *measured]

    def points(self, guest: Guest) -> Points:
        if guest not in self._points or self.measured_site is not None:
            self._points[guest] = Points(self.blocks(guest), self.skeleton)
        return self._points[guest]

    @cached_property
    def skeleton(self) -> np.ndarray:
        return skeleton(self.ions)

    @cached_property
    def anion_shares(self) -> np.ndarray:
        return anion_shares(self.ions)

    @cached_property
    def family(self) -> np.ndarray:
        return anion_family(self.ions)

    @property
    def lattice_gap(self) -> np.ndarray:
        """The PBE gap between the host's own bands, with no 4f state in it, in eV."""
        return self.bulk[:, 0]

    @property
    def density(self) -> np.ndarray:
        return density_of(self.ions, self.bulk[:, 1])
