"""Stage 1, models: what the fitted models say of each host, with nothing looked up."""

from dataclasses import dataclass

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
    sites: SiteEstimates | None
    """The estimates for each site, if some hosts came as crystal structures."""


def apply_models(question: Question) -> Modelled:
    """Run the shipped models and the user's on the hosts' formulas, and on their structures' sites."""
    settings = question.settings
    features = features_of(question.ions, question.precision)
    predicted = run_models(features, settings.models, settings.activators)
    if not any(question.given.sites):
        return Modelled(question, features, predicted, sites=None)

    sites = estimate_sites(shipped_model("sites"), features, site_frame(question.given.sites))
    for name in sites.estimates:
        is_replaced = any(name in model.predicted for model in settings.models)
        if not is_replaced:
            predicted[name] = sites.for_hosts(name, predicted[name])
    return Modelled(question, features, predicted, sites)
