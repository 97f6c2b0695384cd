"""Pilania's six class features: what kind of compound a host is."""

from typing import Any

import numpy as np

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import element_mask, element_property
from lumiscout.chemistry.featurisers import Featuriser, Formulas
from lumiscout.chemistry.ions import Ions, balance

CLASS_NAMES = (
    "main_anion",
    "second_anion",
    "complex_group",
    "trivalent_cation",
    "divalent_cation",
    "monovalent_cation",
)
_GROUP_FORMERS = element_mask("B C N Al Si P S Cl Ti V Cr Ga Ge As Se Br Nb Mo Sb Te I Ta W Re")


def host_classes(ions: Ions) -> np.ndarray:
    """The atomic number of the element in each role of `CLASS_NAMES`, or 0. Shape (hosts, 6).

    Each role goes to its most abundant element, and a tie to the more electronegative. The complex
    group is named by its centre (P for a phosphate): of the cations that form such groups, the most
    electronegative, so that an aluminosilicate is a silicate. That centre fills no other role.
    """
    z = ions.z
    charges = np.rint(ions.charges)
    electronegativity = element_property("electronegativity")[z] + 1e-6 * z
    abundance = ions.fractions.round(6) + 1e-7 * electronegativity

    def first(slots: np.ndarray, by: np.ndarray = abundance) -> np.ndarray:
        best = np.where(slots, by, -1).argmax(axis=1, keepdims=True)
        return np.take_along_axis(z * slots, best, axis=1)

    anion = first(charges < 0)
    centre = first(_GROUP_FORMERS[z] & (charges >= 3), electronegativity)
    cations = [first((charges == charge) & (z != centre)) for charge in (3, 2, 1)]
    return np.hstack([anion, first((charges < 0) & (z != anion)), centre, *cations])


class HostClasses(Featuriser):
    """The six class features as codes (atomic numbers), for a model that one-hot encodes them.

    Examples
    --------
    >>> HostClasses().transform(["Ca5(PO4)3F"]).tolist()
    [[8, 9, 15, 0, 20, 0]]
    """

    def transform(self, X: Formulas) -> np.ndarray:
        return host_classes(balance(to_compositions(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(CLASS_NAMES, dtype=object)
