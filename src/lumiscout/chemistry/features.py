"""The features of the three published methods, for a whole batch at once."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import element_property, species_name
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import species_of

_SHELLS = [f"{state}_{shell}" for state in ("filled", "unfilled") for shell in ("s", "p", "d", "f", "all")]
_POSITIVE = (
    "number",
    "period",
    "group",
    "mass",
    "filled_all",
    "atomic_radius",
    "covalent_radius",
    "vdw_radius",
    "electronegativity",
    "ionisation_energy",
    "mendeleev_number",
    "polarizability",
)
_PROPERTIES = (*_POSITIVE, "electron_affinity", *(name for name in _SHELLS if name not in _POSITIVE))
STATISTIC_NAMES = (
    *(f"{statistic}_{name}" for statistic in ("mean", "std", "min", "max", "range") for name in _PROPERTIES),
    *(f"{statistic}_{name}" for statistic in ("geometric", "harmonic") for name in _POSITIVE),
)
_BLOCK = 512  # keeps the gathered properties in the processor's cache


@cache
def _property_matrix() -> np.ndarray:
    """Per element: the properties, then the logarithms and inverses of the positive ones."""
    values = np.column_stack([element_property(name) for name in _PROPERTIES])
    values[0] = 1
    positive = values[:, : len(_POSITIVE)]
    return np.hstack([values, np.log(positive), 1 / positive])


def element_statistics(compositions: Compositions) -> np.ndarray:
    """Koyama's features: seven statistics of 22 element properties, in the order of `STATISTIC_NAMES`.

    Means and the standard deviation are weighted by atomic fraction. Shape (hosts, 134).
    """
    table = _property_matrix()
    plain = slice(len(_PROPERTIES))
    logarithms = slice(plain.stop, plain.stop + len(_POSITIVE))
    inverses = slice(logarithms.stop, None)
    properties = np.ascontiguousarray(table[:, plain])
    # An unused slot repeats one of the host's elements, so that it changes no minimum or maximum.
    z = np.where(compositions.z > 0, compositions.z, compositions.z.max(axis=1, keepdims=True))
    result = np.empty((len(z), len(STATISTIC_NAMES)))
    for start in range(0, len(z), _BLOCK):
        rows = slice(start, start + _BLOCK)
        means = compositions[rows].dense(compositions.fractions[rows]) @ table
        values = properties[z[rows].T]
        low = values.min(axis=0)
        high = values.max(axis=0)
        values -= means[:, plain]
        spread = np.sqrt(np.einsum("ks,ksp->sp", compositions.fractions[rows].T, values * values))
        harmonic = 1 / np.maximum(means[:, inverses], 1e-300)
        geometric = np.exp(means[:, logarithms])
        parts = [means[:, plain], spread, low, high, high - low, geometric, harmonic]
        np.concatenate(parts, axis=1, out=result[rows])
    return result


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over each host's slots; 0 where all weights are 0."""
    return np.einsum("hs,hs->h", values, weights) / np.maximum(np.einsum("hs->h", weights), 1e-12)


_AVERAGED = [
    *(
        (name, over)
        for name in ("electronegativity", "ionisation_energy", "electron_affinity", "polarizability")
        for over in ("all", "cations", "anions")
    ),
    ("electronegativity", "cation_charge"),
    ("electronegativity", "anion_charge"),
    *((name, over) for name in ("empirical_radius", "pettifor_number") for over in ("cations", "anions")),
]
ION_AVERAGE_NAMES = tuple(f"{name}_{over}" for name, over in _AVERAGED)


def ion_averages(ions: Ions) -> np.ndarray:
    """Pilania's features, less the PBE gap and the density. Shape (hosts, 18), as `ION_AVERAGE_NAMES`."""
    weights = {
        "all": ions.fractions,
        "cations": ions.cations,
        "anions": ions.anions,
        "cation_charge": ions.cations * ions.charges,
        "anion_charge": -ions.anions * ions.charges,
    }
    return np.column_stack(
        [weighted_mean(element_property(name)[ions.z], weights[over]) for name, over in _AVERAGED]
    )


def species_present(ions: Ions) -> list[int]:
    """The `species_index` of every ion in the batch, in order of atomic number."""
    return np.unique(ions.species[ions.z > 0]).tolist()


def species_label(index: int) -> str:
    return species_name(*species_of(index))


def species_fractions(ions: Ions, species: Sequence[int]) -> np.ndarray:
    """Atomic fractions of the given species, shape (hosts, species). Other species are left out."""
    column = np.full(max([*species, ions.species.max(initial=0)]) + 1, len(species))
    column[list(species)] = np.arange(len(species))
    result = np.zeros((len(ions), len(species) + 1))
    np.put_along_axis(result, column[ions.species], ions.fractions, axis=1)
    return result[:, :-1]
