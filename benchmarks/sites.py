"""How well are structure types and sites told from the formula alone? Needs the public data and structures.

    python benchmarks/sites.py [ARCHIVE]

The guess at a cation's coordination is fitted again in each of ten folds of chemical systems, which takes
about ten minutes. Neither the atlas's types nor fetched structures are used. The declared types are fitted
to nothing, but they were drawn up with four fifths of the systems in view, so the last fifth is their test.
Every system has one vote.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.descriptors import in_families
from lumiscout.chemistry.features import element_statistics
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.chemistry.lattice.choice import NO_SLOT, DopantSites
from lumiscout.chemistry.lattice.dopant_fit import LARGE_RADIUS, DopantIon
from lumiscout.chemistry.lattice.lattices import SIX_FOLD, Lattices, space_groups_of
from lumiscout.datasets.atlas.table import CITED, DARK
from lumiscout.datasets.on_record import on_record
from lumiscout.datasets.structures import load_structures
from lumiscout.learning.validation import group_folds, in_last_fifth, votes_of
from lumiscout.prediction.structures.coordination_guess import CoordinationGuess
from rebuilding.coordination.fitting import KnownCrystals, fit_guess, known_crystals

DOPANTS = {"Cr3+": DopantIon("Cr", 3), "Mn4+": DopantIon("Mn", 4)}
OCTAHEDRAL_RATIOS = (0.414, 0.732)
"""Pauling's range of a six-fold cation's radius over its anion's."""


def report(label: str, is_so: np.ndarray, systems: np.ndarray) -> None:
    """Print a share with its standard error, over all systems, the first four fifths and the last fifth."""
    last = in_last_fifth(systems)
    cells = []
    for rows in (np.ones(len(systems), dtype=bool), ~last, last):
        votes = votes_of(systems[rows])
        share = np.average(is_so[rows], weights=votes)
        error = np.sqrt(share * (1 - share) / votes.sum())
        cells.append(f"{100 * share:5.1f} ± {100 * error:3.1f}%")
    print(f"  {label:<58}{'   '.join(cells)}   {is_so.sum()} of {len(is_so)}")


def cited_emitters(ion: str) -> Ions:
    rows = on_record()
    rows = rows[(rows.activator == ion) & (rows.evidence == CITED) & (rows.finding != DARK)]
    return balance(to_compositions(rows.drop_duplicates("key").host))


def folds_by_system(*batches: Ions) -> pd.Series:
    systems = np.concatenate([ions.compositions.systems() for ions in batches])
    folds = np.empty(len(systems), dtype=int)
    for fold, (_, test) in enumerate(group_folds(systems)):
        folds[test] = fold
    return pd.Series(folds).groupby(systems).first()


def held_out_guess(guesses: list[CoordinationGuess], folds: pd.Series, ions: Ions) -> np.ndarray:
    """Each host's probabilities by the model that never saw its system."""
    own_fold = folds[ions.compositions.systems()].to_numpy()
    chances = np.zeros((*ions.z.shape, 3))
    for fold in np.unique(own_fold):
        chances[own_fold == fold] = guesses[fold](ions[own_fold == fold])
    return chances


def by_radius_ratio(ions: Ions) -> np.ndarray:
    anion = (ions.anions * ions.get("radius")).sum(axis=1) / ions.anions.sum(axis=1)
    ratio = ions.get("radius") / anion[:, None]
    return (ratio >= OCTAHEDRAL_RATIOS[0]) & (ratio <= OCTAHEDRAL_RATIOS[1])


def by_extra_trees(known: KnownCrystals, own_fold: np.ndarray) -> np.ndarray:
    """Untuned extra trees on the host's element statistics and the cation's number, charge and radius."""
    ions = known.ions
    host, slot = np.nonzero(ions.charges > 0)
    of_cation = [values[host, slot] for values in (ions.z, ions.charges, ions.get("radius"))]
    features = np.column_stack([element_statistics(ions.compositions)[host], *of_cation])
    truth = known.presence[host, slot, SIX_FOLD]
    called = np.zeros(ions.z.shape, dtype=bool)
    for fold in np.unique(own_fold):
        test = own_fold[host] == fold
        forest = ExtraTreesClassifier(random_state=0).fit(features[~test], truth[~test])
        called[host[test], slot[test]] = forest.predict(features[test])
    return called


def score_six_fold(known: KnownCrystals, calls: dict[str, np.ndarray]) -> None:
    ions = known.ions
    rows = in_families(ions, ("oxide", "fluoride"))
    is_small = (ions.get("radius") < LARGE_RADIUS) & (ions.charges > 1)
    for title, counted in (("all cations", ions.charges > 0), ("small cations only", is_small)):
        print(f"Oxides and fluorides whose set of six-fold cations is right, {title}")
        for label, called in calls.items():
            is_right = ~((called != known.presence[:, :, SIX_FOLD]) & counted).any(axis=1)
            report(label, is_right[rows], known.table.system.to_numpy()[rows])


def score_types(known: KnownCrystals, lattices: Lattices) -> None:
    """A type is right if the crystal has one of its space groups."""
    is_named = lattices.type_names != ""
    table = known.table.assign(name=lattices.type_names)[is_named]
    systems = table.system.to_numpy()
    print("Structure types")
    report("crystals with a recognised type", is_named, known.table.system.to_numpy())
    of_stablest = [row.space_group in space_groups_of(row.name) for row in table.itertuples()]
    report("right for the form of lowest computed energy", np.array(of_stablest), systems)
    of_any = [not space_groups_of(row.name).isdisjoint(row.space_groups) for row in table.itertuples()]
    report("right for one of the known forms", np.array(of_any), systems)


def score_offers(known: KnownCrystals, lattices: Lattices) -> None:
    """A choice that never refuses would meet the aim for emitters, so its false offers are scored too."""
    rows = in_families(known.ions, ("oxide", "fluoride"))
    systems = known.table.system.to_numpy()
    print("Sites offered in the known oxides and fluorides")
    for name, dopant in DOPANTS.items():
        slots = DopantSites(lattices, dopant, {}).slots
        offered = rows & (slots != NO_SLOT)
        is_six_fold = known.presence[np.arange(len(slots)), slots, SIX_FOLD]
        report(
            f"{name}: the cation offered is six-fold in the crystal", is_six_fold[offered], systems[offered]
        )


def score_refusals(emitters: dict[str, Ions], guess: Callable[[Ions], np.ndarray]) -> None:
    print("Cited emitters that are refused a site")
    for name, ions in emitters.items():
        is_refused = DopantSites(Lattices.from_formulas(ions, guess), DOPANTS[name], {}).slots == NO_SLOT
        report(name, is_refused, ions.compositions.systems())
        print("   ", " ".join(ions.compositions[is_refused].formulas()))


def main(archive: str | None = None) -> None:
    known = known_crystals(*load_structures(archive))
    emitters = {name: cited_emitters(name) for name in DOPANTS}
    folds = folds_by_system(known.ions, *emitters.values())
    own_fold = folds[known.table.system].to_numpy()
    guesses = []
    for fold in range(folds.max() + 1):
        guesses.append(fit_guess(known.ions[own_fold != fold], known.presence[own_fold != fold]))
    guess = partial(held_out_guess, guesses, folds)
    lattices = Lattices.from_formulas(known.ions, guess)

    print(f"{'all':>68}{'four fifths':>20}{'last fifth':>15}")
    calls = {
        "lumiscout: a recognised type, or else the guess": lattices.expected_presence[:, :, SIX_FOLD] > 0.5,
        "the guess alone": guess(known.ions)[:, :, SIX_FOLD] > 0.5,
        "extra trees on element statistics": by_extra_trees(known, own_fold),
        "Pauling's radius ratio": by_radius_ratio(known.ions),
    }
    score_six_fold(known, calls)
    score_types(known, lattices)
    score_offers(known, lattices)
    score_refusals(emitters, guess)


if __name__ == "__main__":
    main(*sys.argv[1:])
