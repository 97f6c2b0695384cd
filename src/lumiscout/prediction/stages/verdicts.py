"""Stage 4, verdicts: whether each activator is likely to shine in each host."""

from dataclasses import dataclass

from lumiscout.activators.activator import VerdictInputs, Verdicts
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.physics.estimate import Origin
from lumiscout.prediction.evidence.known_light import apply_known_emission, apply_neighbours_emission
from lumiscout.prediction.stages.levels import Placed
from lumiscout.prediction.stages.question import Question
from lumiscout.prediction.structures.host_sites import HostSites


@dataclass(frozen=True, eq=False)
class Judged:
    """The result of stage 4."""

    question: Question
    placed: Placed
    verdicts: dict[str, Verdicts]
    """By activator."""
    sites: HostSites
    """The structure types and the activators' sites, on which some verdicts rest."""


def judge_activators(placed: Placed) -> Judged:
    """Let each activator judge the hosts by its own rules, and then overrule it by what is known.

    The rules and their reasons are in each activator's module, and for Eu2+ and Ce3+ in
    `activators/lanthanide.py`.
    """
    question = placed.question
    settled = placed.settled
    sites = HostSites(question.ions, question.given, question.settings.evidence.mode)
    inputs = VerdictInputs(
        ions=question.ions,
        estimates=settled.estimates,
        energies=placed.scheme.energies,
        sites=sites.of,
        paper_offsets=question.settings.paper_offsets,
    )
    has_own_edges = question.given.has("cbm_ev", "exciton_ev")

    verdicts = {}
    for name in question.settings.activators:
        activator = ACTIVATORS[name]
        light = settled.light[name]
        verdict = activator.judge(activator, inputs)
        if question.neighbours:
            is_unknown = light.origin == Origin.MODEL
            verdict = apply_neighbours_emission(
                verdict, activator, question.neighbours, is_unknown, has_own_edges
            )
        verdicts[name] = apply_known_emission(verdict, activator, light, settled.known, has_own_edges)
    return Judged(question, placed, verdicts, sites)
