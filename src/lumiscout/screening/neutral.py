"""All neutral compositions of some ions, up to a size.

Which amounts are neutral depends on the charges alone, so each pattern of charges is solved once and
then serves every set of ions that has it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, combinations_with_replacement, islice, product
from math import comb, prod

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER, element_property
from lumiscout.screening.species import Ion


@lru_cache(maxsize=1024)
def neutral_amounts(charges: tuple[int, ...], max_amount: int) -> np.ndarray:
    """Every set of amounts from 1 to `max_amount`, in lowest terms, that cancels the charges."""
    net = np.zeros(1, dtype=np.int16)
    for charge in charges[:-1]:
        net = np.add.outer(net, charge * np.arange(1, max_amount + 1, dtype=np.int16)).ravel()
    last, left = np.divmod(-net, charges[-1])
    found = np.flatnonzero((left == 0) & (last >= 1) & (last <= max_amount))
    leading = np.array(np.unravel_index(found, (max_amount,) * (len(charges) - 1))) + 1
    amounts = np.vstack([leading, last[found]]).astype(np.uint8)
    return amounts.T[np.gcd.reduce(amounts) == 1]


def _patterns(ions: Sequence[Ion], sizes: range) -> Iterator[tuple[int, ...]]:
    """The patterns of charges, highest first, that the ions can fill and that have both signs."""
    available = Counter(charge for _, charge in ions)
    for size in sizes:
        for charges in combinations_with_replacement(sorted(available, reverse=True), size):
            if charges[0] > 0 > charges[-1] and all(charges.count(q) <= available[q] for q in charges):
                yield charges


def count_neutral(ions: Sequence[Ion], sizes: range, max_amount: int) -> int:
    """An upper bound on the number of `neutral_compositions`, and mostly the number itself."""
    available = Counter(charge for _, charge in ions)
    return sum(
        len(neutral_amounts(charges, max_amount))
        * prod(comb(available[charge], times) for charge, times in Counter(charges).items())
        for charges in _patterns(ions, sizes)
    )


def _possible(z: np.ndarray, n_cations: int) -> np.ndarray:
    """The sets that have each element once, and every anion more electronegative than every cation."""
    pull = element_property("electronegativity")[z]
    distinct = (np.diff(np.sort(z, axis=1), axis=1) != 0).all(axis=1)
    return z[distinct & (pull[:, :n_cations].max(axis=1) < pull[:, n_cations:].min(axis=1))]


def _pieces(ions: Sequence[Ion], sizes: range, max_amount: int, rows: int) -> Iterator[np.ndarray]:
    """Elements and amounts, shape (hosts, 2, slots), about `rows` hosts at a time."""
    for charges in _patterns(ions, sizes):
        choices = [
            combinations([NUMBER[symbol] for symbol, own in ions if own == charge], times)
            for charge, times in Counter(charges).items()
        ]
        sets, amounts = product(*choices), neutral_amounts(charges, max_amount)
        while len(amounts) and (some := list(islice(sets, max(rows // len(amounts), 1)))):
            z = np.array([list(chain(*groups)) for groups in some], dtype=np.uint8)
            z = _possible(z, sum(charge > 0 for charge in charges))
            piece = np.zeros((len(z), len(amounts), 2, sizes[-1]), dtype=np.uint8)
            piece[:, :, 0, : len(charges)], piece[:, :, 1, : len(charges)] = z[:, None], amounts
            yield piece.reshape(-1, 2, sizes[-1])


def neutral_compositions(
    ions: Sequence[Ion], sizes: range, max_amount: int, rows: int
) -> Iterator[Compositions]:
    """The neutral compositions with a number of elements in `sizes`, in batches of `rows`."""

    def batch(piece: np.ndarray) -> Compositions:
        return Compositions(piece[:, 0].astype(np.intp), piece[:, 1].astype(float))

    held = np.zeros((0, 2, sizes[-1]), dtype=np.uint8)
    for piece in _pieces(ions, sizes, max_amount, rows):
        held = np.concatenate([held, piece])
        while len(held) >= rows:
            yield batch(held[:rows])
            held = held[rows:]
    if len(held):
        yield batch(held)
