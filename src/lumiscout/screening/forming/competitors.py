"""The known phases that a composition would fall into if it did not form."""

import numpy as np

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.datasets.compounds import MADE, catalogue
from lumiscout.datasets.crystals import FORMATION, formation_energies
from lumiscout.datasets.registry import is_fetched
from lumiscout.screening.candidates.analogues import in_lowest_terms
from lumiscout.screening.candidates.batch import with_groups

LEAST_SHARE = 1e-6


def lowest_mixture(phases: Compositions, energies: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each phase's share of the atoms, in the mixture of least energy that has the `target` fractions.

    `target` goes by atomic number, and `energies` are per atom. The shares are 0 if no mixture has it.
    """
    from scipy.optimize import linprog

    elements = np.flatnonzero(target)
    result = linprog(energies, A_eq=phases.dense()[:, elements].T, b_eq=target[elements])
    return result.x if result.success else np.zeros(len(energies))


def _known_phases(hosts: Compositions) -> tuple[Compositions, np.ndarray]:
    """The compounds of the hosts' elements that have been made, and their formation energies."""
    symbols = "|".join(SYMBOLS[z] for z in np.unique(hosts.z[hosts.z > 0]))
    phases = formation_energies()
    phases = phases[phases.host.astype("string[pyarrow]").str.fullmatch(f"(?:{symbols}|[^A-Za-z])+")]
    listed = catalogue()
    phases = phases[phases.key.isin(listed.key[listed.status == MADE])]
    return in_lowest_terms(to_compositions(phases.host)), phases.formation_ev.to_numpy()


def competing_phases(hosts: Compositions) -> list[str]:
    """For each host, the other known compounds of least energy that add up to it: "Sr3(PO4)2 + YPO4".

    The largest share comes first. It is "" without the fetched data, or if no known compounds do.
    """
    if not len(hosts) or not is_fetched(FORMATION):
        return [""] * len(hosts)
    phases, energies = _known_phases(hosts)
    keys = phases.keys()
    names = []
    for target, key in zip(hosts.dense(), hosts.keys(), strict=True):
        has_no_other_element = ((target[phases.z] > 0) | (phases.z == 0)).all(axis=1)
        rows = np.flatnonzero(has_no_other_element & (keys != key))
        shares = lowest_mixture(phases[rows], energies[rows], target) if len(rows) else np.empty(0)
        largest_first = np.argsort(-shares.round(6), kind="stable")
        order = largest_first[: np.count_nonzero(shares > LEAST_SHARE)]
        names.append(" + ".join(with_groups(phases[rows[order]])))
    return names
