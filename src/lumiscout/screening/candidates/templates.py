"""A structure type as a formula with sites, and the ions that fill it by charge balance and size."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import gcd, prod

import numpy as np

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import MAX_ELEMENTS, format_amount
from lumiscout.chemistry.elements import NUMBER, ionic_radius
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.species import Ion, read_ions, similar_ions, split_names
from lumiscout.errors import InputError, UsageError

MAX_TEMPLATE_LENGTH = 2000
MAX_FILLINGS = 200_000_000
MIXING_SHARES = (0.25, 0.5, 0.75)
MIXING_RATIO = 1.21
"""The largest ratio of radii in a solid solution: Sr and Ca mix, Ba and Ca do not."""
_AMOUNT = r"((?:\d{1,3}(?:\.\d{1,6})?)?)"
_LIST = re.compile(r"\{([^{}]*)\}|[(\[]([^()\[\]]*[,~][^()\[\]]*)[)\]]")
_TERM = re.compile(rf"([A-Z][a-z]?'*|#\d+;|[(\[]|[)\]]){_AMOUNT}")


@dataclass(frozen=True)
class Site:
    """`amount` is per group, and `group` is the bracket's number (0 outside) and multiplier."""

    name: str
    ions: tuple[Ion, ...]
    amount: float
    group: tuple[int, float] = (0, 1)

    @property
    def total(self) -> float:
        return self.amount * self.group[1]

    @property
    def kind(self) -> str:
        """A, A' and A'' are parts of one kind of site."""
        return self.name.rstrip("'")


@dataclass(frozen=True, eq=False)
class Fillings:
    """`picks` says which of its ions each site has, shape (fillings, sites)."""

    sites: tuple[Site, ...]
    picks: np.ndarray

    def values(self, of: Callable[[Ion], float], kind: str | None = None) -> np.ndarray:
        """A property of the ion on each site, or on those of one kind, shape (fillings, sites)."""
        columns = []
        for site, picks in zip(self.sites, self.picks.T, strict=True):
            if kind in (None, site.kind):
                by_ion = np.array([of(ion) for ion in site.ions])
                columns.append(by_ion[picks])
        return np.column_stack(columns)

    def radii(self, kind: str | None, coordination: int = 6) -> np.ndarray:
        return self.values(lambda ion: ionic_radius(*ion, coordination), kind)

    def radius(self, kind: str, coordination: int = 6) -> np.ndarray:
        """The mean Shannon radius on one kind of site, in Å."""
        weights = [site.total for site in self.sites if site.kind == kind]
        return np.average(self.radii(kind, coordination), axis=1, weights=weights)

    def spread(self, kind: str) -> np.ndarray:
        """The standard deviation of the six-fold radii on one kind of site, over their mean."""
        weights = [site.total for site in self.sites if site.kind == kind]
        mean = self.radius(kind)
        return np.sqrt(np.average((self.radii(kind) - mean[:, None]) ** 2, axis=1, weights=weights)) / mean

    def charges(self, kind: str | None = None) -> np.ndarray:
        return self.values(lambda ion: ion[1], kind)

    def __getitem__(self, rows: np.ndarray) -> "Fillings":
        return Fillings(self.sites, self.picks[rows])


@dataclass(frozen=True)
class SizeWindow:
    """A measure of size that members keep within limits."""

    measure: Callable[[Fillings], np.ndarray]
    low: float
    high: float

    def holds(self, fillings: Fillings) -> np.ndarray:
        size = self.measure(fillings)
        return (size >= self.low - 1e-9) & (size <= self.high + 1e-9)


@dataclass(frozen=True)
class Template:
    """`text` is a formula and its sites, as in "A2TO4; A=Ca,Sr,Ba; T=Si,Ge"."""

    name: str
    text: str
    windows: tuple[SizeWindow, ...] = ()
    max_elements: int = MAX_ELEMENTS
    reduced: bool = False
    """Whether to write members in lowest terms, as for a template that doubles its formula."""
    structure: str = ""
    """The structure type as the atlas names it, if that is not `name`."""

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        return read_template(self.text)

    @cached_property
    def _choices(self) -> dict[str, int]:
        """A site that is written twice holds the same ion both times."""
        return {site.name: len(site.ions) for site in self.sites}

    @property
    def n_fillings(self) -> int:
        return prod(self._choices.values())

    def max_members(self, mixed: bool) -> int:
        return self.n_fillings * (1 + mixed * len(MIXING_SHARES) * sum(self._choices.values()) // 2)

    def fits(self, fillings: Fillings) -> np.ndarray:
        """Whether each filling is inside every window, and has few enough elements."""
        z = np.sort(fillings.values(lambda ion: NUMBER[ion[0]]), axis=1)
        simple = (np.diff(z, axis=1) != 0).sum(axis=1) < self.max_elements
        return np.all([simple, *(window.holds(fillings) for window in self.windows)], axis=0)

    def neutral(self, start: int, stop: int) -> Fillings:
        """Those of a range of the fillings whose charges cancel."""
        numbers = np.arange(start, min(stop, self.n_fillings))
        picks = dict(zip(self._choices, np.unravel_index(numbers, [*self._choices.values()]), strict=True))
        fillings = Fillings(self.sites, np.column_stack([picks[site.name] for site in self.sites]))
        return fillings[np.abs(fillings.charges() @ [site.total for site in self.sites]) < NEUTRAL]

    def members(self, start: int, stop: int, mixed: bool = False) -> list[str]:
        """The members among a range of the fillings, each formula once."""
        fillings = self.neutral(start, stop)
        fillings = fillings[self.fits(fillings)]
        formulas = list(map(self._formula, fillings.picks.tolist()))
        if mixed:
            formulas += self._solid_solutions(fillings)
        return list(dict.fromkeys(formulas))

    def _solid_solutions(self, members: Fillings) -> Iterator[str]:
        """Mixtures of two members that differ on one site, by ions of equal charge and similar size."""
        charges = members.charges()
        radii = members.radii(None)
        for index, site in enumerate(self.sites):
            for pick, ion in enumerate(site.ions):
                ratio = radii[:, index] / ionic_radius(*ion)
                mixes = (charges[:, index] == ion[1]) & (np.maximum(ratio, 1 / ratio) <= MIXING_RATIO)
                rows = np.flatnonzero(mixes & (members.picks[:, index] < pick))
                partners = members[rows]
                partners.picks[:, index] = pick
                for row in rows[self.fits(partners)]:
                    for share in MIXING_SHARES:
                        yield self._formula(members.picks[row].tolist(), (index, ion, share))

    def _formula(self, picks: list[int], mixture: tuple[int, Ion, float] | None = None) -> str:
        """Sites in the template's order; on one kind of site, by rising charge and falling size."""
        terms = [(site, site.ions[pick], site.amount) for site, pick in zip(self.sites, picks, strict=True)]
        if mixture:
            index, other, share = mixture
            site, ion, amount = terms[index]
            terms[index : index + 1] = (site, ion, amount * (1 - share)), (site, other, amount * share)
        kinds = [site.kind for site in self.sites]
        terms.sort(key=lambda term: (kinds.index(term[0].kind), abs(term[1][1]), -ionic_radius(*term[1])))
        groups: dict[tuple[int, float], dict[str, float]] = {}
        outside = count(-1, -1)
        run = (next(outside), 1.0)
        last = 0
        for site, (symbol, _), amount in terms:
            if last and not site.group[0]:
                run = (next(outside), 1.0)
            last = site.group[0]
            group = groups.setdefault(site.group if last else run, {})
            group[symbol] = group.get(symbol, 0) + amount
        return _write(groups, self.reduced)


def _write(groups: dict[tuple[int, float], dict[str, float]], reduced: bool) -> str:
    """A formula from its bracketed groups (positive numbers) and the runs between."""
    outer: list[float] = []
    for (number, times), group in groups.items():
        outer += [times] if number > 0 else group.values()
    can_reduce = reduced and all(amount % 1 == 0 for amount in outer)
    divisor = gcd(*map(int, outer)) if can_reduce else 1

    def flat(group: dict[str, float], by: int = 1) -> str:
        return "".join(symbol + format_amount(amount / by) for symbol, amount in group.items())

    formula = ""
    for (number, times), group in groups.items():
        if number > 0:
            formula += f"({flat(group)}){format_amount(times / divisor)}"
        else:
            formula += flat(group, divisor)
    return formula


def _ions(names: str) -> tuple[Ion, ...]:
    ions = tuple(dict.fromkeys(ion for name in split_names(names) for ion in read_ions(name)))
    if not ions:
        raise UsageError("a site of the template has no ions")
    return ions


def _prototype(formula: str) -> dict[str, tuple[Ion, ...]]:
    """For each element of a real compound, the ions that are like it there."""
    try:
        ions = balance(to_compositions([formula]))
    except InputError as error:
        raise UsageError(f"the template {error}") from error
    charges = dict(
        zip(ions.compositions.as_dict(0), np.rint(ions.charges[0]).astype(int).tolist(), strict=True)
    )
    if ions.imbalance[0] > NEUTRAL or not all(charges.values()):
        raise UsageError(f"the prototype {formula} is not a neutral ionic compound")
    return {symbol: tuple(similar_ions((symbol, charge))) for symbol, charge in charges.items()}


def read_template(text: str) -> tuple[Site, ...]:
    """The sites of "A2TO4; A=Ca,Sr; T=Si", of "(Ca,Sr)2SiO4", or of a prototype such as "Sr2SiO4"."""
    if len(text) > MAX_TEMPLATE_LENGTH:
        raise UsageError(f"a template has at most {MAX_TEMPLATE_LENGTH} characters")
    formula, *parts = re.split(r"[\s;:,]+([A-Z][a-z]?'*)\s*=", text.strip().replace("′", "'"))
    named = {name: _ions(names) for name, names in zip(parts[::2], parts[1::2], strict=True)}

    def name_list(match: re.Match[str]) -> str:
        name = f"#{len(named)};"
        named[name] = _ions(match[1] or match[2] or "")
        return name

    formula = "".join(_LIST.sub(name_list, formula).split())
    terms = _TERM.findall(formula)
    if "".join(map("".join, terms)) != formula or not terms:
        raise UsageError(f"cannot read the template {text!r}: write it like '(Ca,Sr,Ba)2SiO4'")
    if unused := named.keys() - {name for name, _ in terms}:
        raise UsageError(f"the template {text!r} does not use its site {min(unused)}")
    sites = _sites(terms, named or _prototype(formula), text)
    if len(sites) > MAX_ELEMENTS or prod({s.name: len(s.ions) for s in sites}.values()) > MAX_FILLINGS:
        raise UsageError(
            f"a template has at most {MAX_ELEMENTS} sites and {MAX_FILLINGS:,} ways to fill them"
        )
    return sites


def _sites(terms: list[tuple[str, str]], named: dict[str, tuple[Ion, ...]], text: str) -> tuple[Site, ...]:
    sites = list[Site]()
    opened = None
    for number, (name, written) in enumerate(terms, 1):
        amount = float(written or 1)
        if name in "([" and opened is None and not written:
            opened = len(sites)
        elif name in ")]" and opened is not None and amount:
            sites[opened:] = [Site(s.name, s.ions, s.amount, (number, amount)) for s in sites[opened:]]
            opened = None
        elif name in "([)]" or not amount:
            raise UsageError(f"the template {text!r} has a zero amount, or nested or unmatched brackets")
        elif name in named or name in NUMBER:
            sites.append(Site(name, named.get(name) or _ions(name), amount))
        else:
            raise UsageError(f"the template {text!r} does not say what {name} is: add '; {name}=Ca,Sr'")
    if opened is not None or not sites:
        raise UsageError(f"the template {text!r} has an empty or unmatched bracket")
    return tuple(sites)
