"""`predict --sites`: one row for each site that an activator could take."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS, default_activators
from lumiscout.chemistry.crystals.sites import COLUMNS
from lumiscout.chemistry.ions import balance
from lumiscout.inputs.hosts import Inputs
from lumiscout.physics.chemical_shift import (
    CE3_FREE_5D1,
    CE3_FREE_CENTROID,
    HC_EV_NM,
    centroid_shift_from_u,
    energy_5d,
)
from lumiscout.physics.uncertain import Z90, Uncertain
from lumiscout.prediction.asked import asked, unmodelled_rows
from lumiscout.prediction.assessment import Assessment, assess
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.stages.words import Columns, domain_columns
from lumiscout.prediction.structures.octahedral_sites import octahedral_sites
from lumiscout.prediction.table import host_errors

_NO_STRUCTURE = "sites need a crystal structure: give a CIF or POSCAR file"
_NO_SITE = "no cation here is large enough for Eu2+ or Ce3+ to replace"
_QUANTITIES = ("ce3_5d1_ev", "u_ev", "eu2_emission_nm", "centroid_shift_ev", "crystal_field_ev")
_ENDS = ("", "_low", "_high")
_HEADER = (
    *("input", "host", "error", "warnings", "in_domain", *COLUMNS, "site_weight", "eu2_probability"),
    *(name + end for name in _QUANTITIES for end in _ENDS),
)


def _site_columns(assessment: Assessment) -> Columns:
    assert assessment.modelled.sites is not None
    sites = assessment.modelled.sites
    columns = Columns()
    rows = sites.sites.row.to_numpy()
    for name, own in sites.estimates.items():
        # The sites keep their distances from each other, around the host's value.
        of_host = assessment.estimates[name].value
        columns |= own.with_ends(own.ends + (of_host - sites.mean_of(own.value, of_host))[rows]).columns(name)
    # The host's peak is shared out by the sites' Ce3+ redshifts, of which Eu2+ has a fixed part.
    redshift = CE3_FREE_5D1 - columns["ce3_5d1_ev"]
    typical = CE3_FREE_5D1 - assessment.estimates["ce3_5d1_ev"].value[rows]
    shift = energy_5d("Eu2+", redshift) - energy_5d("Eu2+", typical)
    peak = assessment.estimates["eu2_emission_nm"].take(rows)
    columns |= peak.with_ends(HC_EV_NM / (HC_EV_NM / peak.ends + shift)).columns("eu2_emission_nm")
    u, level = (
        Uncertain(columns[name], {name: (columns[f"{name}_high"] - columns[f"{name}_low"]) / (2 * Z90)})
        for name in ("u_ev", "ce3_5d1_ev")
    )
    # The redshift is the shift of the five bands' mean plus the depth of the lowest band below that mean.
    centroid = u.apply(centroid_shift_from_u)
    field = centroid.apply(lambda shift: CE3_FREE_CENTROID - shift) - level
    of_hosts = domain_columns(assessment.settled, [*sites.estimates, "eu2_emission_nm"])
    of_hosts["eu2_probability"] = assessment.estimates["eu2_probability"].value
    columns |= centroid.columns("centroid_shift_ev") | field.columns("crystal_field_ev")
    return (
        columns | {name: values[rows] for name, values in of_hosts.items()} | {"site_weight": sites.weights}
    )


def _of_small_ions(inputs: Inputs) -> dict[int, pd.DataFrame]:
    """By row, the sites of the structures that are asked about a d³ ion first."""
    found = {}
    for row, source in enumerate(inputs.hosts.source.tolist()):
        ions = asked(inputs.hosts.activators[row]).modelled
        if ions and ACTIVATORS[ions[0]].field and (crystal := inputs.crystals.get(source)):
            found[row] = octahedral_sites(crystal, ACTIVATORS[ions[0]])
    return found


def site_table(inputs: Inputs, settings: Settings) -> pd.DataFrame:
    """The sites of each structure. An input with none keeps one row, with the reason in `error`."""
    hosts = inputs.hosts
    given = inputs.given
    ions = balance(inputs.hosts.compositions)
    settings = replace(settings, activators=default_activators())
    refused = host_errors(hosts, ions)
    small = {row: sites for row, sites in _of_small_ions(inputs).items() if len(sites) and row not in refused}
    siteless = {
        row: _NO_SITE if source in inputs.crystals else _NO_STRUCTURE
        for row, source in enumerate(hosts.source.tolist())
        if not (given.sites and given.sites[row]) and row not in small
    }
    errors = siteless | unmodelled_rows(hosts) | refused
    parts = [
        pd.DataFrame(
            {
                "row": np.array(list(errors), dtype=int),
                "error": list(errors.values()),
                "warnings": "",
                "in_domain": False,
            }
        )
    ]
    parts += [sites.assign(row=row, error="", warnings="", in_domain=True) for row, sites in small.items()]
    if len(valid := np.setdiff1d(np.arange(len(hosts)), [*errors, *small])):
        assessment = assess(ions[valid], settings, given.take(valid))
        assert assessment.modelled.sites is not None
        found = assessment.modelled.sites.sites
        parts.append(found.assign(row=valid[found.row], error="", **_site_columns(assessment)))
    frame = pd.concat([part for part in parts if len(part)] or parts).sort_values(
        "row", kind="stable", ignore_index=True
    )
    labels = np.array(inputs.labels, dtype=object)[hosts.source]
    frame = frame.assign(input=labels[frame.row], host=hosts.formulas[frame.row]).reindex(columns=_HEADER)
    return frame.astype({"multiplicity": "Int64", "coordination": "Int64"})
