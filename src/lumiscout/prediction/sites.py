"""Predictions for each site of a crystal structure, and what they make of the host as a whole."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lumiscout.chemistry.elements import ionic_radius
from lumiscout.datasets.computed import LIKELY_SITE, site_affinity
from lumiscout.prediction.features import SITE_FEATURES, Features
from lumiscout.prediction.model import Estimate, Model

SITE_TARGETS = ("ce3_5d1_ev", "u_ev", "eu2_emission_nm")
_MIN_AFFINITY = 0.01


def with_radius(sites: pd.DataFrame) -> pd.DataFrame:
    radii = [
        ionic_radius(symbol, round(charge)) for symbol, charge in zip(sites.cation, sites.charge, strict=True)
    ]
    return sites.assign(cation_radius=np.array(radii, dtype=float))


@dataclass(frozen=True, eq=False)
class SiteEstimates:
    """`sites` is the table of `chemistry.sites` with each site's host in `row`; `estimates` go by site."""

    sites: pd.DataFrame
    estimates: dict[str, Estimate]

    @property
    def weights(self) -> np.ndarray:
        """How much of the activator each site is likely to hold; 0 for a site that is far worse than another."""
        affinity = site_affinity(self.sites)
        likely = (affinity > LIKELY_SITE * affinity.groupby(self.sites.row).transform("max")) & (
            affinity > _MIN_AFFINITY
        )
        weights = affinity * np.sqrt(self.sites.site_share) * likely
        return (weights / weights.groupby(self.sites.row).transform("sum")).fillna(0).to_numpy()

    def for_hosts(self, name: str, formula: Estimate) -> Estimate:
        """The formula's estimate, with that from the likely sites in its place where a host has any."""
        rows, weights, own = self.sites.row.to_numpy(dtype=np.intp), self.weights, self.estimates[name]
        has_site = np.bincount(rows, weights, len(formula.value)) > 0

        def merged(part: str) -> np.ndarray:
            mean = np.bincount(rows, weights * getattr(own, part), len(has_site))
            return np.where(has_site, mean, getattr(formula, part))

        return replace(formula, value=merged("value"), low=merged("low"), high=merged("high"))


def estimate_sites(model: Model, features: Features, sites: pd.DataFrame) -> SiteEstimates:
    inputs = with_radius(sites)[list(SITE_FEATURES)].to_numpy(dtype=float)
    return SiteEstimates(
        sites, model.predict(features.take(sites.row.to_numpy(dtype=np.intp)).with_sites(inputs))
    )
