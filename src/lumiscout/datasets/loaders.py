"""Each data set's loader, by name."""

from collections.abc import Callable
from functools import partial

from lumiscout.datasets import ipop, materials, spectra, valence
from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.registry import entry

LOADERS: dict[str, Callable[[], Dataset]] = {
    "ipop": ipop.load_ipop_spectra,
    "ce-5d1": spectra.load_ce_5d1,
    "ce-5d1-paper": spectra.load_ce_5d1_paper,
    "ce-centroid": spectra.load_ce_centroid,
    "cr-emission": spectra.load_cr_emission,
    "cr-fwhm": spectra.load_cr_fwhm,
    "cr-dqb": spectra.load_cr_dqb,
    "known-cod": materials.load_known_cod,
    "mp-hull-by-formula": materials.load_hull_by_formula,
    "permittivity": materials.load_permittivity,
    "scintillators": spectra.load_scintillators,
    "recipes-solid-state": partial(valence.load_recipes, "recipes-solid-state"),
    "recipes-sol-gel": partial(valence.load_recipes, "recipes-sol-gel"),
    "mp-gaps": materials.load_mp_gaps,
    "mp-hull": materials.load_mp_hull,
    "mp-known": materials.load_mp_known,
    **{name: partial(materials.load_matbench, name) for name in ("mp-shear", "mp-bulk", "mp-formation")},
    "gap-benchmark": materials.load_gap_benchmark,
    "gaps-hse": materials.load_gaps_hse,
    "gaps-measured": materials.load_gaps_measured,
}


def load(name: str) -> Dataset:
    """A fetched data set, cleaned, with what each rule dropped."""
    return LOADERS[entry(name).name]()
