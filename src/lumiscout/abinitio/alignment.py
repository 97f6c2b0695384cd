"""Putting runs on one energy scale, through a level of the anion that they share.

VBM(A) = VBM(reference) + (VBM − level)_A − (VBM − level)_reference
"""

from lumiscout.abinitio.runs import UNKNOWN_U, Run
from lumiscout.errors import InputError

_REMEDY = {
    "VASP": "keep each OUTCAR beside its vasprun.xml, and set ICORELEVEL = 1 in all runs",
    "Quantum ESPRESSO": "let pp.x (plot_num = 11) write NAME.potential.cube beside each NAME.out",
}


def incomparable(run: Run, reference: Run) -> str:
    """Why two runs cannot be put on one scale; empty if they can."""
    if run.code != reference.code:
        return f"it is a {run.code} run, and the reference a {reference.code} run"
    if run.functional != reference.functional:
        return f"its functional is {run.functional}, and the reference's {reference.functional}"
    if UNKNOWN_U in run.functional.additions and run is not reference:
        return "it does not print its Hubbard parameters, so they cannot be compared with the reference's"
    if set(run.anions) != set(reference.anions):
        return f"its anion is {'/'.join(run.anions)}, and the reference's {'/'.join(reference.anions)}"
    for symbol in sorted(run.pseudopotentials.keys() & reference.pseudopotentials.keys()):
        own = run.pseudopotentials[symbol]
        other = reference.pseudopotentials[symbol]
        if not own.matches(other):
            theirs = "another file of that name" if own.name == other.name else other.name
            return f"its pseudopotential for {symbol} is {own.name}, and the reference's {theirs}"
    return ""


def offset(run: Run, references: list[Run]) -> tuple[Run, str, float]:
    """The reference run that fits, the level that is compared, and how far the run's VBM is above its VBM.

    The reference host may have several runs, such as one for each functional.
    """
    if run in references and sum(not incomparable(run, other) for other in references) == 1:
        return run, next(iter(run.levels.get(run.anions[0], {})), ""), 0.0
    fitting = [reference for reference in references if not incomparable(run, reference)]
    if not fitting:
        raise InputError(f"not aligned: {incomparable(run, references[0])}")
    if len(fitting) > 1:
        raise InputError(
            f"not aligned: the reference has {len(fitting)} runs; name one, such as {fitting[0].path}"
        )
    (reference,) = fitting
    anion = reference.anions[0]
    own = run.levels.get(anion, {})
    for name, level in reference.levels.get(anion, {}).items():
        if name in own:
            return reference, name, (run.vbm - own[name]) - (reference.vbm - level)
    raise InputError(f"not aligned: it shares no level of {anion} with the reference; {_REMEDY[run.code]}")
