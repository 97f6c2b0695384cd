"""The columns of `levels` for a d³ ion: its bands, Dq, B and C, and the levels that follow."""

from dataclasses import replace

import numpy as np

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.physics.estimate import Estimates
from lumiscout.physics.tanabe_sugano import PER_CM_NM, racah_c, terms

TERMS = ("2E", "2T1", "4T2", "2T2", "4T1", "4T1(P)")


def term_kind(term: str) -> str:
    return f"level_{term.lower().replace('(p)', '_p')}_cm1"


def field_columns(estimates: Estimates, activators: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Return the columns of those activators that have a crystal field."""
    columns: dict[str, np.ndarray] = {}
    for ion in activators:
        activator = ACTIVATORS[ion]
        field = activator.field
        if field is None:
            continue
        for name in (field.t2, field.t1, field.e, field.ratio):
            columns |= estimates[name].columns(name)
        dq, b = field.parameters(estimates)
        line = estimates[field.e]
        c = racah_c(dq.value, b.ends, PER_CM_NM / line.ends)  # highest for a low B and a short line
        racah = replace(b.with_ends(c), origin=np.minimum(b.origin, line.origin))
        for kind, estimate in {"dq_cm1": dq, "b_cm1": b, "c_cm1": racah}.items():
            columns |= estimate.columns(activator.column(kind))
        levels = terms(dq.value, b.value, racah.value)
        columns |= {activator.column(term_kind(term)): levels[term] for term in TERMS}
    return columns
