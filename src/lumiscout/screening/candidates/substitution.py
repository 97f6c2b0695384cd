"""The compositions that a substitution makes of known compounds, for all of them at once."""

from functools import cache

import numpy as np
import pandas as pd

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, NUMBER, SYMBOLS, ionic_radius
from lumiscout.chemistry.ions import NEUTRAL, Ions, balance
from lumiscout.chemistry.series import LIKE_ELEMENTS
from lumiscout.chemistry.species import Ion, similar_ions
from lumiscout.chemistry.states import species_mask, species_of

HOST_IONS = (
    "Li+ Na+ K+ Rb+ Cs+ Mg2+ Ca2+ Sr2+ Ba2+ Zn2+ B3+ Al3+ Ga3+ In3+ Sc3+ Y3+ La3+ Gd3+ Lu3+ Si4+ Ge4+ Sn4+ "
    "Ti4+ Zr4+ Hf4+ P5+ Nb5+ Ta5+ Sb5+ S6+ Mo6+ W6+ Te6+ O2- S2- Se2- N3- F- Cl- Br- I-"
)
"""What the colourless hosts of phosphors and scintillators are made of."""
LIKE_RATIO = 1.36
"""The largest ratio of radii between like elements that replace each other: K for Na, but not Cs."""
MAX_ELEMENTS = 5
"""Unless the prototype has more."""


@cache
def replacements(species: int) -> list[Ion]:
    """The host ions that may take an ion's place: those of its size, and like elements."""
    z, charge = species_of(species)
    symbol = SYMBOLS[z]
    radius = ionic_radius(symbol, charge)
    group = next((like.split() for like in LIKE_ELEMENTS if symbol in like.split()), [])
    candidates = list(similar_ions((symbol, charge)))
    for other in group:
        if 1 / LIKE_RATIO <= ionic_radius(other, charge) / radius <= LIKE_RATIO:
            candidates.append((other, charge))
    return [ion for ion in dict.fromkeys(candidates) if ion[0] != symbol and ion in _host_ions()]


@cache
def _host_ions() -> set[Ion]:
    species = np.flatnonzero(species_mask(HOST_IONS)).tolist()
    return {(SYMBOLS[z], charge) for z, charge in map(species_of, species)}


def _swaps(prototypes: Ions) -> pd.DataFrame:
    """Every replacement of one ion of one prototype. `step` is the change of charge."""
    row, slot = np.nonzero(prototypes.z)
    sites = pd.DataFrame(
        {
            "row": row,
            "old": prototypes.z[row, slot],
            "species": prototypes.species[row, slot],
            "amount": prototypes.compositions.amounts[row, slot],
        }
    )
    options = []
    for species in np.unique(sites.species).tolist():
        _, old_charge = species_of(species)
        for symbol, charge in replacements(species):
            options.append((species, NUMBER[symbol], charge - old_charge))
    swaps = sites.merge(pd.DataFrame(options, columns=["species", "new", "step"], dtype=int))
    return swaps.drop(columns="species")


def of_host_ions(ions: Ions) -> np.ndarray:
    """Whether each composition is neutral and has only `HOST_IONS`."""
    return (ions.are(HOST_IONS) | (ions.z == 0)).all(axis=1) & (ions.imbalance < NEUTRAL)


def _moves(prototypes: Ions) -> pd.DataFrame:
    """`amount` of `new` for `old`, and as much of `new2` for `old2`, which are 0 for a single swap."""
    swaps = _swaps(prototypes)
    pairs = swaps[swaps.step > 0].merge(swaps[swaps.step < 0], on="row", suffixes=("", "2"))
    amount = np.where(pairs.old == pairs.old2, pairs.amount // 2, np.minimum(pairs.amount, pairs.amount2))
    moves = pd.concat([swaps[swaps.step == 0].assign(old2=0, new2=0), pairs.assign(amount=amount)])
    return moves[moves.amount > 0]


def _checksums(prototypes: Ions, moves: pd.DataFrame) -> np.ndarray:
    """A number that moves with the same result share. Most are repeats, and need not be carried out."""
    code = np.random.default_rng(0).integers(2**48, size=N_ELEMENTS)
    before = (code[prototypes.z] * prototypes.compositions.amounts.astype(int)).sum(axis=1)
    change = code[moves.new] - code[moves.old] + code[moves.new2] - code[moves.old2]
    return before[moves.row] + change * moves.amount.to_numpy(int)


def substitutions(prototypes: Ions) -> tuple[Compositions, np.ndarray]:
    """The compositions of `HOST_IONS` that one substitution gives, each once, and their prototypes' rows.

    An ion gives way to one of its charge. Or two swaps cancel each other's charge, atom for atom, until
    one of the old ions is used up: Ca2MgSi2O7 gives Ca2Al2SiO7, and Sr2SiO4 gives NaLaSiO4.
    """
    moves = _moves(prototypes)
    moves = moves[~pd.Index(_checksums(prototypes, moves)).duplicated()]
    rows = moves.row.to_numpy()
    swapped = moves[["old", "new", "old2", "new2"]].to_numpy()
    z = np.hstack([prototypes.z[rows], swapped])
    amounts = np.hstack([prototypes.compositions.amounts[rows], np.outer(moves.amount, [-1, 1, -1, 1])])
    host, slot = np.nonzero(z)
    summed = Compositions.from_terms(len(rows), host, z[host, slot], amounts[host, slot])
    host, slot = np.nonzero(summed.amounts)
    results = Compositions.from_terms(len(rows), host, summed.z[host, slot], summed.amounts[host, slot])
    most = np.maximum((prototypes.z > 0).sum(axis=1), MAX_ELEMENTS)[rows]
    simple = np.flatnonzero((results.z > 0).sum(axis=1) <= most)
    first = simple[~pd.Index(results.keys()[simple]).duplicated()]
    kept = first[of_host_ions(balance(results[first]))]
    return results[kept], rows[kept]
