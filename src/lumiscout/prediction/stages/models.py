"""Stage 1, models: what the fitted models say of each host, before any known value is used."""

from dataclasses import dataclass, replace

import numpy as np

from lumiscout.physics.estimate import Estimates
from lumiscout.prediction.features import Features
from lumiscout.prediction.shipped import features_of, run_models, shipped_model
from lumiscout.prediction.stages.question import Question
from lumiscout.prediction.structures.sites import SiteEstimates, estimate_sites, site_frame


@dataclass(frozen=True, eq=False)
class Modelled:
    """The result of stage 1."""

    question: Question
    features: Features
    predicted: Estimates
    """The models' estimate of each quantity that the activators need."""
    of_neighbours: dict[str, np.ndarray]
    """Their values for the known compounds near the hosts, which show the models' errors."""
    sites: SiteEstimates | None
    """The estimates for each site, if some hosts came as crystal structures."""


def apply_models(question: Question) -> Modelled:
    """Run the shipped models and the user's on the hosts' formulas, and on their structures' sites."""
    settings = question.settings
    ions = question.ions
    if question.neighbours:
        ions = ions.followed_by(question.neighbours.compounds)  # in one batch, they share their end members
    features = features_of(ions, question.precision)
    estimates = run_models(features, settings.models, settings.activators)

    hosts = slice(len(question))
    neighbours = slice(len(question), None)
    own_slots = slice(question.ions.z.shape[1])  # the neighbours may have added empty ones
    predicted = {}
    of_neighbours = {}
    for name, estimate in estimates.items():
        predicted[name] = replace(estimate.take(hosts), unseen=estimate.unseen[hosts, own_slots])
        of_neighbours[name] = estimate.value[neighbours]
    features = features.take(hosts)

    sites = None
    if any(question.given.sites):
        sites = estimate_sites(shipped_model("sites"), features, site_frame(question.given.sites))
        for name in sites.estimates:
            is_replaced = any(name in model.predicted for model in settings.models)
            if not is_replaced:
                predicted[name] = sites.for_hosts(name, predicted[name])
    return Modelled(
        question=question, features=features, predicted=predicted, of_neighbours=of_neighbours, sites=sites
    )
