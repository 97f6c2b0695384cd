"""All neutral compositions of some ions, up to a size.

Which amounts are neutral depends on the charges alone, so each pattern of charges is solved once and
then serves every set of ions that has it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, islice, product
from math import comb, prod

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER, element_property
from lumiscout.chemistry.species import Ion


@lru_cache(maxsize=8)
def _net_charges(charges: tuple[int, ...], max_amount: int) -> np.ndarray:
    """The net charge of every set of amounts. Neighbouring patterns share their leading charges."""
    steps = charges[-1] * np.arange(1, max_amount + 1, dtype=np.int16)
    if len(charges) == 1:
        return steps
    return np.add.outer(_net_charges(charges[:-1], max_amount), steps).ravel()


@lru_cache(maxsize=1024)
def neutral_amounts(charges: tuple[int, ...], max_amount: int) -> np.ndarray:
    """Every set of amounts from 1 to `max_amount`, in lowest terms, that cancels the charges."""
    net = _net_charges(charges[:-1], max_amount)
    last = net // -charges[-1]
    found = np.flatnonzero((last * -charges[-1] == net) & (last >= 1) & (last <= max_amount))
    leading = np.unravel_index(found, (max_amount,) * (len(charges) - 1))
    amounts = np.array([*leading, last[found] - 1], dtype=np.uint8) + 1
    return amounts.T[np.gcd.reduce(amounts) == 1]


def _patterns(ions: Sequence[Ion], sizes: range) -> Iterator[tuple[int, ...]]:
    """The patterns of charges, highest first, that the ions can fill and that have both signs."""
    available = Counter(charge for _, charge in ions)
    for size in sizes:
        for charges in combinations_with_replacement(sorted(available, reverse=True), size):
            if charges[0] > 0 > charges[-1] and all(charges.count(q) <= available[q] for q in charges):
                yield charges


def count_neutral(ions: Sequence[Ion], sizes: range, max_amount: int, limit: float = np.inf) -> int:
    """An upper bound on the number of `neutral_compositions`, and mostly the number itself.

    The count stops once it is past the limit.
    """
    available = Counter(charge for _, charge in ions)
    count = 0
    for charges in _patterns(ions, sizes):
        choices = prod(comb(available[charge], times) for charge, times in Counter(charges).items())
        count += len(neutral_amounts(charges, max_amount)) * choices
        if count > limit:
            break
    return count


def _element_sets(ions: Sequence[Ion], charges: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The sets that have each element once, and every anion more electronegative than every cation."""
    electronegativity = element_property("electronegativity").tolist()
    n_cations = sum(q > 0 for q in charges)
    choices = []
    for charge in dict.fromkeys(charges):
        elements = [NUMBER[symbol] for symbol, own in ions if own == charge]
        choices.append(combinations(elements, charges.count(charge)))
    for groups in product(*choices):
        z = sum(groups, ())
        if len(set(z)) < len(z):
            continue
        values = [electronegativity[element] for element in z]
        if max(values[:n_cations]) < min(values[n_cations:]):
            yield z


def _pieces(ions: Sequence[Ion], sizes: range, max_amount: int, rows: int) -> Iterator[np.ndarray]:
    """Elements and amounts, shape (hosts, 2, slots), about `rows` hosts at a time."""
    for charges in _patterns(ions, sizes):
        sets = _element_sets(ions, charges)
        for first in sets:
            if not len(amounts := neutral_amounts(charges, max_amount)):
                break
            z = np.array([first, *islice(sets, rows // len(amounts))], dtype=np.uint8)
            piece = np.zeros((len(z), len(amounts), 2, sizes[-1]), dtype=np.uint8)
            piece[:, :, 0, : len(charges)] = z[:, None]
            piece[:, :, 1, : len(charges)] = amounts
            yield piece.reshape(-1, 2, sizes[-1])


def neutral_compositions(
    ions: Sequence[Ion], sizes: range, max_amount: int, rows: int
) -> Iterator[Compositions]:
    """The neutral compositions with a number of elements in `sizes`, in batches of `rows`."""

    def batch(piece: np.ndarray) -> Compositions:
        return Compositions(piece[:, 0].astype(np.intp), piece[:, 1].astype(float))

    held = []
    count = 0
    for piece in _pieces(ions, sizes, max_amount, rows):
        held.append(piece)
        count += len(piece)
        if count >= rows:
            whole = np.concatenate(held)
            count = count % rows
            yield from map(batch, np.split(whole[: len(whole) - count], len(whole) // rows))
            held = [whole[len(whole) - count :]]
    if count:
        yield batch(np.concatenate(held))
