"""`lumiscout.levels`: the vacuum referred binding energies of every lanthanide in a host."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import ACTIVATORS, named_activators
from lumiscout.datasets.on_record import load_evidence
from lumiscout.errors import InputError
from lumiscout.inputs.bands import with_band_names
from lumiscout.inputs.given import read_options
from lumiscout.inputs.hosts import Inputs, from_table, read_inputs, table_of
from lumiscout.inputs.literature import LiteratureSource, read_literature
from lumiscout.inputs.sheet.formula_tables import read_formula_table
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import Table, TableSource
from lumiscout.physics.chemical_shift import IONS, SPIN_SPLITTING, caution_on_5d
from lumiscout.physics.traps import TRAPS
from lumiscout.prediction.asked import asked
from lumiscout.prediction.assessment import Assessment
from lumiscout.prediction.energies.codopants import (
    DEPTH_COLUMNS,
    TRAP_COLUMNS,
    are_named,
    depth_columns,
    notes_on_levels,
    rows_by_ion,
    trap_table,
    valences,
    with_charges,
)
from lumiscout.prediction.energies.crystal_field import field_columns
from lumiscout.prediction.loading import open_models
from lumiscout.prediction.model import Model
from lumiscout.prediction.provenance import Provenance
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.stages.words import Columns, domain_columns, level_columns, verdict_columns
from lumiscout.prediction.table import AssessedHosts

MAX_HOSTS = 100_000
MAX_ROWS = 250_000
Value = float | str | None
_LEVELS = [f"level_{shell}_ev{end}" for shell in ("4f", "5d") for end in ("", "_low", "_high")]
_OF_IONS = ["ion", "named", *_LEVELS, "spin_splitting_ev", "level_5d_caution"]


@dataclass(frozen=True, eq=False)
class Levels:
    table: pd.DataFrame
    """One row per host and ion; a host that failed has one row, with the reason in `error`."""
    hosts: pd.DataFrame
    """One row per host: its parameters, band edges, Ce3+ and Eu2+ levels, and verdicts."""
    activators: list[str] = field(repr=False)
    """For each host, its dopants with their charges."""
    _traps: Callable[[], pd.DataFrame] = field(repr=False)
    lists_traps: bool = False

    @cached_property
    def traps(self) -> pd.DataFrame:
        """One row per host and co-dopant: the carrier that it traps, how deeply, and its glow peak."""
        return self._traps()

    @property
    def main_table(self) -> pd.DataFrame:
        return self.traps if self.lists_traps else self.table

    def named(self, place: int) -> list[str]:
        """The ions that one of the hosts is doped with."""
        return list(filter(None, self.activators[place].split(",")))

    def asked_ions(self) -> list[Activator]:
        """The modelled ions that the hosts are doped with; none if a host that has an answer names none."""
        named = [asked(self.activators[place]).modelled for place in np.flatnonzero(self.hosts.error == "")]
        return [ion for name, ion in ACTIVATORS.items() if all(named) and any(name in own for own in named)]

    def field_ion(self, place: int | None = None) -> Activator | None:
        """The d³ ion that leads one host's dopants, or those of every host that has an answer."""
        places = np.flatnonzero(self.hosts.error == "") if place is None else [place]
        first = {"".join(asked(self.activators[own]).modelled[:1]) for own in places}
        ion = ACTIVATORS.get(first.pop()) if len(first) == 1 else None
        return ion if ion and ion.field else None

    def _repr_html_(self) -> str | None:
        return self.main_table._repr_html_()


def _columns(assessment: Assessment) -> Columns:
    scheme = assessment.scheme
    columns = domain_columns(assessment.settled, ())
    columns |= scheme.parameter_columns()
    columns |= level_columns(assessment.placed)
    columns |= verdict_columns(assessment.judged)
    columns |= field_columns(assessment.estimates, assessment.question.settings.activators)
    columns |= scheme.exciton_level().columns("exciton_level_ev") | depth_columns(scheme)
    columns |= {name: assessment.estimates[name].value for name in valences()}
    for ion in IONS:
        columns |= scheme.level_4f(ion).columns(f"{ion} level_4f_ev")
        columns |= scheme.level_5d(ion).columns(f"{ion} level_5d_ev")
    return columns


def _once_per_host(table: Table) -> Table:
    """An earlier table of levels or traps has a row for each ion, and needs only one for each host."""
    if "ion" not in table.frame or not {"level_4f_ev", "trap_depth_ev"} & set(table.frame):
        return table
    is_of_traps = "trap_depth_ev" in table.frame
    first = TRAPS[0].ion if is_of_traps else next(iter(IONS))
    frame = table.frame.drop(columns=TRAP_COLUMNS if is_of_traps else _OF_IONS, errors="ignore")
    repeats = frame.duplicated() & (np.array(table.texts("ion")) != first)
    return replace(table, frame=frame.assign(in_domain=True)).take(np.flatnonzero(~repeats).tolist())


def _read(hosts: Any, source: TableSource | None, column: str | None, activators: tuple[str, ...]) -> Inputs:
    def check(count: int) -> None:
        if count > MAX_HOSTS:
            raise InputError(f"levels takes up to {MAX_HOSTS:,} hosts: split the table, or use predict")

    if (source := table_of(hosts, source)) is None:
        inputs = read_inputs(hosts, activators=activators)
    else:
        table, column = read_formula_table(source, column, MAX_ROWS)
        table = _once_per_host(table)
        check(len(table))
        inputs = from_table(table, column, activators)
    check(len(inputs.hosts))
    return inputs


def levels(
    hosts: Any = None,
    *,
    input: TableSource | None = None,
    column: str | None = None,
    activator: str | None = None,
    u: Value = None,
    centroid_shift: Value = None,
    redshift: Value = None,
    ce3_5d1: Value = None,
    ct: Value = None,
    exciton: Value = None,
    pbe_gap: Value = None,
    vbm: Value = None,
    cbm: Value = None,
    t2: Value = None,
    t1: Value = None,
    line: Value = None,
    paper_offsets: bool = False,
    traps: bool = False,
    model: Source | Model | Iterable[Source | Model] = (),
    evidence: str = "all",
    literature: LiteratureSource = None,
    progress: Progress = silent,
) -> Levels:
    """Place the band edges of each host, and every lanthanide's 4f and 5d levels, in eV against vacuum.

    A known value holds for every host whose row gives none. It is a number, or a text with a unit such as
    "229 nm". The others are estimated.

    Parameters
    ----------
    hosts, input, column, activator, model, evidence, literature, progress
        As in `predict`.
    u, centroid_shift : float or str, optional
        The Coulomb energy U in eV, or the Ce3+ centroid shift from which it follows.
    redshift, ce3_5d1 : float or str, optional
        The Ce3+ redshift D in eV, or the lowest 4f→5d energy from which it follows.
    ct, exciton, pbe_gap : float or str, optional
        The Eu3+ charge-transfer energy, the host's exciton energy and its PBE gap, in eV.
    vbm, cbm : float or str, optional
        The top of the valence band and the bottom of the conduction band, in eV against vacuum.
    t2, t1, line : float or str, optional
        The ⁴T₂, ⁴T₁ and ²E positions of Cr3+ or Mn4+, in nm.
    paper_offsets : bool
        Take the zigzag curves of Pilania et al. in place of the in-crystal ones.
    traps : bool
        Make `traps` the main table, which a notebook and a report show first.

    Returns
    -------
    Levels
        `table` has a row per host and ion, `hosts` a row per host, and `traps` one per host and co-dopant.

    Examples
    --------
    >>> levels("YPO4", vbm=-9.7).hosts.vbm_ev_from[0]
    'given'
    """
    inputs = _read(hosts, input, column, named_activators(activator))
    energies = {
        "u_ev": u,
        "centroid_shift_ev": centroid_shift,
        "redshift_ev": redshift,
        "ce3_5d1_ev": ce3_5d1,
        "ct_ev": ct,
        "exciton_ev": exciton,
        "pbe_gap_ev": pbe_gap,
        "vbm_ev": vbm,
        "cbm_ev": cbm,
    }
    bands = with_band_names({"t2": t2, "t1": t1, "line": line}, inputs.hosts)
    values = read_options(energies | bands)
    inputs = inputs.with_values(values)

    settings = Settings(
        models=open_models(model), paper_offsets=paper_offsets, evidence=load_evidence(evidence)
    )
    provenance = Provenance(evidence, read_literature(literature))
    settings = settings.citing(provenance.literature.rows, evidence)
    assessed = AssessedHosts.of(inputs.hosts, settings, inputs.given)
    result = levels_of_inputs(inputs, assessed, list(values), progress)
    provenance.record_on(result.hosts, inputs.remarks)
    return replace(result, lists_traps=traps)


def levels_of_inputs(
    inputs: Inputs, assessed: AssessedHosts, given_names: Iterable[str] = (), progress: Progress = silent
) -> Levels:
    """The result of `levels` for hosts that have been read. Each of `given_names` adds a `given_` column."""
    wide = assessed.table(_columns, progress)  # a row per host, with columns for every ion
    dopants = with_charges(wide.activators, wide[valences()])

    of_each_ion = [f"{ion} {name}" for ion in IONS for name in _LEVELS]
    results = wide.drop(columns=["activators", *valences(), *of_each_ion, *DEPTH_COLUMNS])
    results["notes"] = notes_on_levels(wide.notes, wide.activators)
    hosts = inputs.label(results)
    for name in given_names:
        hosts[f"given_{name}"] = inputs.given[name]

    # In the tables by ion, Eu2+ and Ce3+ have rows and not columns.
    prefixes = tuple(activator.column("") for activator in ACTIVATORS.values() if not activator.field)
    shared = hosts.drop(columns=[name for name in results if name.startswith(prefixes)])
    return Levels(
        table=_table_by_ion(shared, wide, dopants),
        hosts=hosts,
        activators=dopants.tolist(),
        _traps=partial(trap_table, shared, wide[DEPTH_COLUMNS].to_numpy(), dopants),
    )


def _table_by_ion(shared: pd.DataFrame, wide: pd.DataFrame, dopants: np.ndarray) -> pd.DataFrame:
    """Return a row per host and ion, which repeats the host's `shared` columns."""
    ions = list(IONS)
    is_valid = (shared.error == "").to_numpy()
    host, ion = rows_by_ion(is_valid, len(ions))

    def texts(by_ion: list[str]) -> np.ndarray:
        return np.where(is_valid[host], np.array(by_ion, dtype=object)[ion], "")

    own = {"ion": texts(ions), "named": are_named(dopants, ions)[host, ion] & is_valid[host]}
    for level in _LEVELS:
        own[level] = wide[[f"{name} {level}" for name in ions]].to_numpy()[host, ion]
    own["spin_splitting_ev"] = np.array([SPIN_SPLITTING.get(name, np.nan) for name in ions])[ion]
    own["level_5d_caution"] = texts([caution_on_5d(name) for name in ions])

    shared = shared.drop(columns=_OF_IONS, errors="ignore").take(host).reset_index(drop=True)
    front = list(shared.columns[: shared.columns.get_loc("host") + 1])
    edges = [f"{edge}_ev{end}" for edge in ("vbm", "cbm") for end in ("", "_low", "_high")]
    rest = shared.drop(columns=front + edges)
    return pd.concat([shared[front], pd.DataFrame(own), shared[edges], rest], axis=1)
