"""Why one host has its value: the parts of the linear model's prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, leading_activator
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import NEUTRAL, Ions, balance
from lumiscout.chemistry.notation.phosphors import Phosphor, parse
from lumiscout.chemistry.plausibility import refusals
from lumiscout.datasets.on_record import data_state
from lumiscout.errors import InputError
from lumiscout.explaining.explain import FEW_HOSTS, Explanation, explain
from lumiscout.explaining.swaps import ion_swaps
from lumiscout.learning.ecc import ECCRegressor, neutralised, whole_ions
from lumiscout.prediction.asked import Asked, asked

UNSEEN = "unseen"
"""The note on a species that no host of the table has."""


@dataclass(frozen=True, eq=False)
class HostExplanation:
    """The `contribution` column of `frame` adds up to `prediction`; `swaps` lists changes of one ion.

    `error` is the model's cross-validated MAE, and `measured` the table's own value for the host, if any.
    """

    host: str
    target: Quantity
    prediction: float
    error: float
    measured: float | None
    frame: pd.DataFrame
    swaps: pd.DataFrame
    warnings: list[str]
    how_read: tuple[str, ...] = ()

    def _repr_html_(self) -> str | None:
        return self.frame._repr_html_()


def _read(host: str) -> tuple[Ions, Phosphor, Asked]:
    ions = balance(to_compositions([host]))
    for reason in refusals(ions).values():
        raise InputError(f"{host!r}: {reason}")
    phosphor = parse(host)[-1]
    return ions, phosphor, asked(",".join(map(str, phosphor.activators)))


def default_target(host: str) -> str:
    """The emission peak of the activator that the notation asks for, or of the leading one."""
    _, phosphor, wanted = _read(host)
    usual = leading_activator().name
    if wanted.unmodelled:
        raise InputError(f"{wanted.note}; to explain the peak of {usual}, ask for {phosphor.host}:{usual}")
    return ACTIVATORS[wanted.modelled[0] if wanted.modelled else usual].emission.name


def _species_note(hosts: int) -> str:
    if hosts == 0:
        return UNSEEN
    return "too few hosts to trust" if hosts < FEW_HOSTS else ""


def _parts(ions: Ions, model: ECCRegressor) -> pd.DataFrame:
    """The baseline, each species and the charge term. An unseen species counts as an average ion."""
    hosts_by_species = dict(zip(model.names_, model.hosts_, strict=True))
    ecc_by_species = dict(zip(model.names_, model.ecc_, strict=True))
    rows: list[dict[str, object]] = [{"part": "baseline", "contribution": model.baseline_}]
    names = ions.names(0)
    cations_first = np.argsort(ions.charges[0] < 0, kind="stable")
    for slot in cations_first:
        hosts = hosts_by_species.get(names[slot], 0)
        ecc = ecc_by_species.get(names[slot], np.nan)
        fraction = ions.fractions[0, slot]
        charge = ions.charges[0, slot]
        rows.append(
            {
                "part": "species",
                "species": names[slot],
                "hosts": hosts,
                "fraction": fraction,
                "ecc": ecc,
                "contribution": fraction * abs(charge) * ecc if hosts else 0.0,
                "note": _species_note(hosts),
            }
        )
    per_atom = float((ions.cations * ions.charges).sum())
    note = f"{per_atom:.3f} cation charges per atom × {model.per_charge_:.4g}"
    rows.append({"part": "charge", "contribution": per_atom * model.per_charge_, "note": note})
    columns = ["part", "species", "hosts", "fraction", "ecc", "contribution", "note"]
    return pd.DataFrame(rows, columns=columns).astype({"hosts": "Int64"}).fillna({"species": "", "note": ""})


@lru_cache(maxsize=4)
def _analysis(target: str, fetched: tuple[str, ...]) -> Explanation:
    """From the shipped peaks, or from the activator's public data set if that is fetched.

    The shipped ones come first for the usual activators, of which they have many.
    """
    quantity = QUANTITIES[target]
    if not quantity.sources:
        raise InputError(
            f"there is no data to tell what shifts the {quantity.label}: explain a table of yours"
        )
    data_sets = [None, quantity.sources[0]] if any(fetched) else [None]
    if not ACTIVATORS[quantity.activator].by_default:
        data_sets.reverse()
    for data_set in data_sets:
        analysis = explain(data_set, target=target, bootstrap=0)
        if analysis.beats_the_mean(analysis.strictest):
            return analysis
    raise InputError(
        f"the shipped data is too small to tell what shifts the {quantity.label}: "
        "run lumiscout data fetch once"
    )


def default_analysis(host: str) -> Explanation:
    target = default_target(host)
    return _analysis(target, data_state(QUANTITIES[target].sources[:1]))


def _species_warnings(parts: pd.DataFrame, table_name: str) -> list[str]:
    warnings = []
    species = parts[parts.part == "species"]
    for name, hosts in zip(species.species, species.hosts, strict=True):
        if hosts == 0:
            effect = "its effect is unknown, and it counts as an average ion"
            warnings.append(f"{name} is in no host of {table_name}: {effect}")
        elif hosts < FEW_HOSTS:
            warnings.append(f"{name} is in only {hosts} of the hosts of {table_name}: too few to trust")
    return warnings


def explain_host(
    host: str, analysis: Explanation | None = None, swaps: Sequence[str] = ()
) -> HostExplanation:
    """Split one host's predicted value into baseline, species and charge, and try swapping its ions.

    Parameters
    ----------
    host : str
        A formula, with its activator or without: "Sr2SiO4" or "YAG:Ce3+".
    analysis : Explanation, optional
        A result of `explain`. By default it is that of the emission peak of the host's activator, from the
        shipped values or, if those are too few, from fetched data.
    swaps : list of str, optional
        The swaps to try, such as "Sr:Ba". By default they are those between ions of like size and charge.

    Returns
    -------
    HostExplanation
        `frame` has the parts, which add up to `prediction`. `swaps` has the shift from each swap.

    Examples
    --------
    >>> import lumiscout
    >>> why = lumiscout.explain_host("Sr2SiO4", swaps=["Sr:Ba"])
    >>> why.swaps.host.tolist()
    ['Ba2SiO4']
    """
    written, phosphor, wanted = _read(host)
    analysis = analysis or default_analysis(host)
    model = analysis.model
    table = analysis.table
    whole = whole_ions(written)
    ions = neutralised(whole)
    parts = _parts(ions, model)
    prediction = float(parts.contribution.sum())

    warnings = _species_warnings(parts, table.name)
    if whole.imbalance[0] > NEUTRAL:
        warnings.append(
            f"{100 * whole.imbalance[0]:.2g}% off charge balance: its anions were scaled to neutral"
        )
    named = (*wanted.modelled, *wanted.others)
    if named and table.target.activator not in ("", *named):
        warnings.insert(0, f"this explains the {table.target.label}, not {', '.join(named)}")
    values = table.hosts.value
    if not values.min() <= prediction <= values.max():
        warnings.append(f"the prediction is outside the table's range ({values.min():g} to {values.max():g})")
    return HostExplanation(
        host=phosphor.host,
        target=table.target,
        prediction=prediction,
        error=float(analysis.strictest.mae),
        measured=analysis.measured.get(ions.compositions.keys()[0]),
        frame=parts,
        swaps=ion_swaps(ions, analysis, prediction, swaps),
        warnings=warnings,
        how_read=table.how_read,
    )
