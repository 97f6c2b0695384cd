"""Why a host is outside a model's domain, and which columns that affects."""

import numpy as np

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.features import species_label
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.plausibility import TYPO_ABOVE, absorbers, nearest_neutral
from lumiscout.io.texts import join_texts, texts_by_code
from lumiscout.physics.estimate import Estimate


def domain_warnings(ions: Ions, estimates: dict[str, Estimate], asked: dict[str, np.ndarray]) -> np.ndarray:
    """For each host, every cause that puts it outside a domain; "" if there is none.

    `asked` has, by activator, the hosts that are asked about it.
    """
    names = list(estimates)

    def columns(bits: int) -> str:
        return ", ".join(name for index, name in enumerate(names) if bits >> index & 1)

    def unseen(code: int) -> str:
        bits, species = divmod(code, 2**12)
        return f"no training host has {species_label(species)} (affects {columns(bits)})" if bits else ""

    def far(bits: int) -> str:
        return f"far from the training data (affects {columns(bits)})" if bits else ""

    def quencher(code: int) -> str:
        bits, species = divmod(code, 2**12)
        affected = " and ".join(name for index, name in enumerate(asked) if bits >> index & 1)
        return (
            f"{species_label(species)} absorbs or quenches (affects all {affected} columns)" if bits else ""
        )

    absorbing = absorbers(ions)
    quenched_bits = np.zeros(ions.z.shape, int)
    for index, (name, own) in enumerate(asked.items()):
        activator = ACTIVATORS[name]
        harms = absorbing if activator.has_levels else activator.quenchers(ions)[1] > 0.5
        quenched_bits |= (harms & own[:, None]) << index
    typos = np.full(len(ions), "", dtype=object)
    rows = np.flatnonzero(ions.imbalance > TYPO_ABOVE)
    typos[rows] = [
        f"{off:.1%} off charge balance, likely a typo: "
        f"the nearest neutral formula is {formula} (affects all columns)"
        for off, formula in zip(ions.imbalance[rows], nearest_neutral(ions[rows]), strict=True)
    ]
    unseen_bits = sum(estimate.unseen << index for index, estimate in enumerate(estimates.values()))
    far_bits = sum((e.far & ~e.unseen.any(axis=1)) << index for index, e in enumerate(estimates.values()))
    return join_texts(
        typos,
        *texts_by_code(np.where(quenched_bits, quenched_bits * 2**12 + ions.species, 0), quencher).T,
        *texts_by_code(np.where(unseen_bits, unseen_bits * 2**12 + ions.species, 0), unseen).T,
        texts_by_code(np.asarray(far_bits), far),
    )
