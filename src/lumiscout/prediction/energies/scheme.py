"""The level scheme of each host, from the given values and the estimates that fill in for the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lumiscout.activators.quantity import Scale
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.chemistry.continuous.tables import onset
from lumiscout.chemistry.elements import LANTHANIDES, element_mask
from lumiscout.inputs.given import Given
from lumiscout.io.texts import texts_by_code
from lumiscout.physics.chemical_shift import (
    CE3_FREE_5D1,
    RECALLED_5D,
    energy_5d,
    eu2_level,
    exciton_energy,
    level_4f,
    mobility_gap,
)
from lumiscout.physics.estimate import ORIGIN_NAMES, Estimate, Origin
from lumiscout.physics.uncertain import Z90, Uncertain
from lumiscout.prediction.energies.edges import EdgeModel
from lumiscout.prediction.evidence.nearby import NeighbourCorrection
from lumiscout.prediction.features import Features

_WITH_4F = element_mask(LANTHANIDES[1:-1])
_4F_AT_THE_EDGES = element_mask("Ce Eu Gd Yb")
_DIVALENT_SCATTER_EV = 0.15
"""Assumed standard deviation of a Eu2+ 5d energy about the value that the Ce3+ redshift implies."""
_RECALLED_SCATTER_EV = 0.15
"""The same for a 5d energy whose constant is recalled."""
_HANDOVER_EV = 0.2
_BY_PBE = "estimated from the given PBE gap"
_OWN_PIN = "lumiscout's own estimate"


@dataclass(frozen=True, eq=False)
class Scheme:
    """Energies in eV against vacuum, each with its uncertainty. `given` and `estimates` are what was used."""

    u: Uncertain
    redshift: Uncertain
    eu2_emission: Uncertain | None
    vbm: Uncertain
    cbm: Uncertain
    estimates: dict[str, Estimate]
    given: Given
    spoilt_gap: np.ndarray
    """The hosts whose given PBE gap was set aside."""
    origins: dict[str, np.ndarray]
    """For each band edge, the weakest `Origin` among the values that it rests on."""
    activators: tuple[str, ...]
    paper_offsets: bool = False

    def level_4f(self, ion: str) -> Uncertain:
        return self.u.apply(partial(level_4f, ion, paper_offsets=self.paper_offsets))

    def level_5d(self, ion: str) -> Uncertain:
        energy = self.redshift.apply(partial(energy_5d, ion))
        if ion.endswith("2+"):
            energy += Uncertain(np.zeros(1), {"divalent": np.full(len(energy.value), _DIVALENT_SCATTER_EV)})
        if ion in RECALLED_5D:
            energy += Uncertain(np.zeros(1), {"recalled": np.full(len(energy.value), _RECALLED_SCATTER_EV)})
        if ion == "Eu2+" and self.eu2_emission:
            excess = self.eu2_emission.value - energy.value  # no level lies below its own emission
            energy = energy.towards(self.eu2_emission, excess > 0, onset(excess + _HANDOVER_EV, _HANDOVER_EV))
        return self.level_4f(ion) + energy

    @cached_property
    def energies(self) -> dict[str, Uncertain]:
        """The level columns of `predict`."""
        energies = {"vbm_ev": self.vbm, "cbm_ev": self.cbm}
        for activator in ACTIVATORS.values():
            if activator.has_levels and activator.name in self.activators:
                ground = self.level_4f(activator.name)
                excited = self.level_5d(activator.name)
                energies |= {
                    activator.column("level_4f_ev"): ground,
                    activator.column("level_5d_ev"): excited,
                }
                if activator.captures_holes:
                    energies[activator.column("4f_above_vbm_ev")] = ground - self.vbm
                energies[activator.column("5d_below_cbm_ev")] = self.cbm - excited
        return energies

    def parameters(self) -> dict[str, Uncertain]:
        """The charge-transfer and exciton energies that the band edges imply."""
        ct = self.u.apply(eu2_level) - self.vbm
        exciton = (self.cbm - self.vbm).apply(exciton_energy)
        return {"ct_ev": ct, "exciton_ev": exciton}

    def exciton_level(self) -> Uncertain:
        """That of the electron in the host's exciton."""
        return self.vbm + self.parameters()["exciton_ev"]

    def parameter_columns(self) -> dict[str, np.ndarray]:
        """The four numbers from which a diagram is drawn, whether they are known or follow from the rest."""
        columns = self.estimates["u_ev"].columns("u_ev") | self.redshift.columns("redshift_ev")
        columns["redshift_ev_from"] = ORIGIN_NAMES[self.estimates["ce3_5d1_ev"].origin]
        for name, energy in self.parameters().items():
            known = _known(self.estimates, name)
            columns |= energy.unless(~np.isnan(known.value), _uncertain(name, known)).columns(name)
            columns[f"{name}_from"] = ORIGIN_NAMES[known.origin]
        return columns

    def given_names(self) -> np.ndarray:
        """For each host, what was given: "U, exciton energy"."""
        labels = [QUANTITIES[name].short for name in self.given.values]
        flags = [*map(self.given.has, self.given.values), self.spoilt_gap]
        labels.append("(PBE gap set aside: 4f states narrow it)")
        return texts_by_code(
            np.sum([flag << bit for bit, flag in enumerate(flags)], axis=0),
            lambda code: ", ".join(label for bit, label in enumerate(labels) if code >> bit & 1),
        )

    def edges_from(self) -> np.ndarray:
        has = self.given.has
        ct, exciton = (_known(self.estimates, name).origin for name in ("ct_ev", "exciton_ev"))
        signs = np.column_stack([has("vbm_ev"), has("cbm_ev"), has("pbe_gap_ev"), ct, exciton])
        shape = (2, 2, 2, len(Origin), len(Origin))
        texts = texts_by_code(
            np.ravel_multi_index(signs.T, shape),
            lambda code: _edges_from(*map(int, np.unravel_index(code, shape))),
        )
        if self.given.origins is None:
            return texts
        return np.where(has("vbm_ev") & (self.given.origins != ""), self.given.origins, texts)


def _edges_from(vbm: int, cbm: int, pbe_gap: int, ct: int, exciton: int) -> str:
    by_ct = f"from the {ORIGIN_NAMES[ct]} charge transfer"
    by_exciton = f"from the {ORIGIN_NAMES[exciton]} exciton"
    lower = [(vbm, "given"), (ct, by_ct), (cbm and exciton, f"{by_exciton} and edge"), (True, "estimated")]
    upper = [(cbm, "given"), (exciton, by_exciton), (pbe_gap, _BY_PBE), (True, "estimated")]
    valence, conduction = (next(text for applies, text in ways if applies) for ways in (lower, upper))
    alike = {
        ("estimated", "estimated"): "estimated from the formula",
        ("estimated", _BY_PBE): _BY_PBE,
        ("given", "given"): "given",
    }
    return alike.get((valence, conduction), f"valence band {valence}, conduction band {conduction}")


def _known(estimates: dict[str, Estimate], name: str) -> Estimate:
    """A quantity that no model predicts."""
    return estimates.get(name) or Estimate.blank(len(estimates["u_ev"].value))


def _uncertain(
    name: str, estimate: Estimate, scale: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Uncertain:
    return Uncertain(
        scale(estimate.value), {name: np.abs(scale(estimate.high) - scale(estimate.low)) / (2 * Z90)}
    )


def _with_known(
    energy: Uncertain,
    name: str,
    known: Estimate,
    corrections: Mapping[str, NeighbourCorrection],
    scale: Callable[[np.ndarray], np.ndarray],
) -> tuple[Uncertain, np.ndarray]:
    """An estimated energy drawn toward or replaced by known ones, and how far, from 0 to 1."""
    is_known = known.origin != Origin.MODEL
    strength = np.zeros(1)
    if correction := corrections.get(name):
        energy = energy.towards(
            _uncertain(name, known.with_ends(correction.known), scale),
            correction.strength,
            correction.certainty,
        )
        strength = correction.strength
    return energy.unless(is_known, _uncertain(name, known, scale)), np.maximum(is_known, strength)


def spoilt_gaps(features: Features, predicted: Estimate, given: Given) -> np.ndarray:
    """The hosts whose given PBE gap is narrowed by 4f states, and so is not the gap between their bands."""
    contains = features.ions.compositions.contains
    narrow = contains(_WITH_4F) & (given["pbe_gap_ev"] < predicted.low)
    return given.has("pbe_gap_ev") & (contains(_4F_AT_THE_EDGES) | narrow)


def level_scheme(
    features: Features,
    predicted: dict[str, Estimate],
    estimates: dict[str, Estimate],
    edges: EdgeModel,
    given: Given,
    paper_offsets: bool = False,
    corrections: Mapping[str, NeighbourCorrection] | None = None,
) -> Scheme:
    """`estimates` has known values in the place of `predicted` ones, on which the edges were calibrated."""
    pbe = predicted["pbe_gap_ev"]
    spoilt = spoilt_gaps(features, pbe, given)
    if spoilt.any():
        given = replace(
            given, values={**given.values, "pbe_gap_ev": np.where(spoilt, np.nan, given["pbe_gap_ev"])}
        )
    coulomb = _uncertain("u", estimates["u_ev"])
    redshift = _uncertain("redshift", estimates["ce3_5d1_ev"], lambda energy: CE3_FREE_5D1 - energy)
    activators = tuple(name for name, activator in ACTIVATORS.items() if activator.emission.name in predicted)
    emission = (
        _uncertain("emission", estimates["eu2_emission_nm"], Scale.energy.apply)
        if "Eu2+" in activators
        else None
    )
    lattice_gap = _uncertain("pbe", replace(pbe, value=features.lattice_gap)).overruled(given["pbe_gap_ev"])

    calibrated_on = eu2_level(predicted["u_ev"].value), CE3_FREE_5D1 - predicted["ce3_5d1_ev"].value
    ct, gap = edges.predict(features.ions, lattice_gap, *calibrated_on)
    known_ct = _known(estimates, "ct_ev")
    exciton = _known(estimates, "exciton_ev")
    has_ct = known_ct.origin != Origin.MODEL
    has_exciton = exciton.origin != Origin.MODEL
    ct, ct_is_firm = _with_known(ct, "ct_ev", known_ct, corrections or {}, np.asarray)
    known_gap, _ = _with_known(gap, "exciton_ev", exciton, corrections or {}, mobility_gap)
    # A gap on record says nothing of where it lies, so each edge gives way by its own uncertainty.
    share = edges.valence_spread**2 / max(edges.valence_spread**2 + edges.conduction_spread**2, 1e-9)
    floats = share * (1 - ct_is_firm) * (exciton.origin != Origin.GIVEN)
    estimated = coulomb.apply(eu2_level) - ct - (known_gap - gap).apply(lambda excess: floats * excess)
    vbm = estimated.overruled(given["vbm_ev"])
    gap = known_gap
    from_above = Uncertain(given["cbm_ev"]) - gap
    too_close = given["cbm_ev"] - vbm.value < gap.value / 2
    hangs = ~given.has("vbm_ev") & ~has_ct & given.has("cbm_ev") & (has_exciton | too_close)
    vbm = vbm.unless(hangs, from_above)
    cbm = (vbm + gap).overruled(given["cbm_ev"])
    lower = np.where(hangs, exciton.origin, np.minimum(estimates["u_ev"].origin, known_ct.origin))
    lower = np.where(given.has("vbm_ev"), Origin.GIVEN, lower)
    upper = np.where(given.has("cbm_ev"), Origin.GIVEN, np.minimum(lower, exciton.origin))
    if given.origins is not None:
        # Edges that were aligned on an estimate share that estimate's error.
        pinned = np.array([_OWN_PIN in text for text in given.origins], dtype=bool) & given.has("vbm_ev")
        pin = Uncertain(np.zeros(1), {"pin": estimated.sigma * pinned})
        vbm = vbm + pin
        cbm = cbm + pin
        lower, upper = np.where(pinned, Origin.MODEL, [lower, upper])
    origins = {"vbm_ev": lower, "cbm_ev": upper}
    return Scheme(
        coulomb, redshift, emission, vbm, cbm, estimates, given, spoilt, origins, activators, paper_offsets
    )
