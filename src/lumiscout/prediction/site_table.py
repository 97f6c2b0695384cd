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
from lumiscout.prediction.asked import asked, unmodelled_rows
from lumiscout.prediction.assessment import Assessment, assess
from lumiscout.prediction.energies.known_edges import uncertain
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.stages.words import Columns, domain_columns
from lumiscout.prediction.structures.octahedral_sites import octahedral_sites
from lumiscout.prediction.structures.sites import SiteEstimates
from lumiscout.prediction.table import host_errors

_NO_STRUCTURE = "sites need a crystal structure: give a CIF or POSCAR file"
_NO_SITE = "no cation here is large enough for Eu2+ or Ce3+ to replace"
_QUANTITIES = ("ce3_5d1_ev", "u_ev", "eu2_emission_nm", "centroid_shift_ev", "crystal_field_ev")
_ENDS = ("", "_low", "_high")
_HEADER = (
    *("input", "host", "error", "warnings", "in_domain", *COLUMNS, "site_weight", "eu2_probability"),
    *(name + end for name in _QUANTITIES for end in _ENDS),
)


def _site_columns(assessment: Assessment, sites: SiteEstimates) -> Columns:
    """Return the predicted columns, with a row per site."""
    host = sites.sites.row.to_numpy()
    by_site = {}
    for name, estimate in sites.estimates.items():
        # The sites keep their distances from each other, around the host's value.
        of_host = assessment.estimates[name].value
        offset = of_host - sites.mean_of(estimate.value, otherwise=of_host)
        by_site[name] = estimate.with_ends(estimate.ends + offset[host])

    # The host's peak is shared out by the sites' Ce3+ redshifts, of which Eu2+ has a fixed part.
    redshift = CE3_FREE_5D1 - by_site["ce3_5d1_ev"].value
    redshift_of_host = CE3_FREE_5D1 - assessment.estimates["ce3_5d1_ev"].value[host]
    shift = energy_5d("Eu2+", redshift) - energy_5d("Eu2+", redshift_of_host)
    peak = assessment.estimates["eu2_emission_nm"].take(host)
    by_site["eu2_emission_nm"] = peak.with_ends(HC_EV_NM / (HC_EV_NM / peak.ends + shift))

    # The redshift is the shift of the five bands' mean plus the depth of the lowest band below that mean.
    centroid_shift = uncertain("u", by_site["u_ev"]).apply(centroid_shift_from_u)
    centroid = centroid_shift.apply(lambda lowering: CE3_FREE_CENTROID - lowering)
    crystal_field = centroid - uncertain("level", by_site["ce3_5d1_ev"])

    columns = Columns()
    for name, estimate in by_site.items():
        columns |= estimate.columns(name)
    columns |= centroid_shift.columns("centroid_shift_ev")
    columns |= crystal_field.columns("crystal_field_ev")
    for name, values in domain_columns(assessment.settled, by_site).items():
        columns[name] = values[host]
    columns["eu2_probability"] = assessment.estimates["eu2_probability"].value[host]
    columns["site_weight"] = sites.weights
    return columns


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
    octahedral = {}
    for row, sites in _of_small_ions(inputs).items():
        if len(sites) and row not in refused:
            octahedral[row] = sites

    errors = {}
    for row, source in enumerate(hosts.source.tolist()):
        has_large_site = given.sites and given.sites[row]
        if not has_large_site and row not in octahedral:
            errors[row] = _NO_SITE if source in inputs.crystals else _NO_STRUCTURE
    errors |= unmodelled_rows(hosts)
    errors |= refused

    failed = pd.DataFrame({"row": np.array(list(errors), dtype=int), "error": list(errors.values())})
    parts = [failed.assign(warnings="", in_domain=False)]
    for row, sites in octahedral.items():
        parts.append(sites.assign(row=row, error="", warnings="", in_domain=True))
    valid = np.setdiff1d(np.arange(len(hosts)), [*errors, *octahedral])
    if len(valid):
        assessment = assess(ions[valid], settings, given.take(valid))
        large = assessment.modelled.sites
        assert large is not None
        parts.append(
            large.sites.assign(row=valid[large.sites.row], error="", **_site_columns(assessment, large))
        )

    filled = [part for part in parts if len(part)]
    frame = pd.concat(filled or parts).sort_values("row", kind="stable", ignore_index=True)
    labels = np.array(inputs.labels, dtype=object)[hosts.source]
    frame = frame.assign(input=labels[frame.row], host=hosts.formulas[frame.row]).reindex(columns=_HEADER)
    return frame.astype({"multiplicity": "Int64", "coordination": "Int64"})
