"""The features as scikit-learn transformers, which take formulas or `Compositions`."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lumiscout.chemistry import features
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.states import species_of

Formulas = Iterable[str] | Compositions


class Featuriser(TransformerMixin, BaseEstimator):
    def fit(self, X: Formulas, y: Any = None) -> Self:
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


class ElementStatistics(Featuriser):
    """Koyama's 134 features for the europium valence: statistics of element properties.

    Examples
    --------
    >>> ElementStatistics().transform(["CaS", "Y3Al5O12"]).shape
    (2, 134)
    """

    def transform(self, X: Formulas) -> np.ndarray:
        return features.element_statistics(to_compositions(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(features.STATISTIC_NAMES, dtype=object)


class IonAverages(Featuriser):
    """Pilania's features for U and the redshift: element properties averaged over cations and anions.

    Parameters
    ----------
    bulk : callable, optional
        Maps `Compositions` to their PBE gap and density, shape (hosts, 2). With it there are the paper's
        twenty features, and without it the eighteen that need only the element table.

    Examples
    --------
    >>> IonAverages().transform(["LaBr3"]).shape
    (1, 18)
    """

    def __init__(self, bulk: Callable[[Compositions], np.ndarray] | None = None) -> None:
        self.bulk = bulk

    def transform(self, X: Formulas) -> np.ndarray:
        compositions = to_compositions(X)
        averages = features.ion_averages(balance(compositions))
        return np.hstack([self.bulk(compositions), averages]) if self.bulk else averages

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(("pbe_gap", "density") * bool(self.bulk) + features.ION_AVERAGE_NAMES, dtype=object)


class SpeciesFractions(Featuriser):
    """Atomic fractions of the species seen in `fit`; sulfate S6+ and sulfide S2- are different ones.

    After `fit`, `species_` holds their indices and `charges_` their charges.

    Examples
    --------
    >>> SpeciesFractions().fit(["CaS", "CaSO4"]).get_feature_names_out().tolist()
    ['O2-', 'S2-', 'S6+', 'Ca2+']
    """

    def fit(self, X: Formulas, y: Any = None) -> Self:
        self.species_ = features.species_present(balance(to_compositions(X)))
        self.charges_ = np.array([species_of(index)[1] for index in self.species_])
        return self

    def transform(self, X: Formulas) -> np.ndarray:
        check_is_fitted(self)
        return features.species_fractions(balance(to_compositions(X)), self.species_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([features.species_label(index) for index in self.species_], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags
