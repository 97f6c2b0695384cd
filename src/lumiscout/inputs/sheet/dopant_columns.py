"""Which columns of a sheet name dopants, and which give their amounts.

Three kinds of column are known, in any mixture:

- ions: `Activator`, `2nd dopant`, `Co-dopant`
- the amounts of those: `Doping (%)`, `Co-dopant (%)`
- the amounts of one element: `Eu (mol%)`
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, BY_WEIGHT, OF_SITE, PER_FORMULA, Dopant
from lumiscout.chemistry.notation.phosphors import normalise
from lumiscout.chemistry.states import ORDINARY_STATES
from lumiscout.inputs.activators import read_activators, take_activator
from lumiscout.io.cells import MISSING, fold
from lumiscout.io.headers import LONGEST_HEADER, squeezed
from lumiscout.io.tables import Table

SITE_FRACTION = "fraction of the site"
"""The unit of a column that has 0.02 for 2%."""
PER_MILLE = "per mille of the site"

_ORDINALS = {"1st": 1, "first": 1, "main": 1, "primary": 1, "2nd": 2, "second": 2, "3rd": 3, "third": 3}
_ORDINAL = re.compile(r"(?<![a-z0-9])(?:1st|2nd|3rd|[4-8]th|first|main|primary|second|third)", re.I)
_VOCABULARY = {
    "co_dopant": r"co(?:dopant|doping|dopedwith|activator)|sensiti[sz]er|(?:charge)?compensator",
    "dopant": r"activator|activating|dopant|doping|dopedwith|emitter|luminescentcent(?:re|er)",
    "content": r"concentration|conc|content",
    "fraction": r"(?:molar|mole|mol|site)fraction",
    "per_formula": r"performulaunit|pfu|[xyz]",
    "percent": r"percent|pct",
    "per_mille": r"permille",
    "weight": r"weight|mass|wt|ppm",
    "molar": r"molar|mole|mol|atomic|atom|at",
    "amount": r"amount|level|fraction|ratio",
    "ordinal": r"[1-8]",
    "filler": r"ions?|elements?|species|type|nominal|of|in|s",
}
_WORD = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _VOCABULARY.items()))
_UNITS = {"content", "fraction", "per_formula", "percent", "per_mille", "weight", "molar", "amount"}
_SYMBOL = re.compile(r"(?<![A-Za-z])([A-Z][a-z]?)(?:[1-6]?\+)?(?![a-z\d]|-?[Dd]op(?:ant|ing)|-?[Aa]ctiv)")
_CO_PREFIX = re.compile(r"\bco[ -]?(?=dop(?:ant|ing|ed)|activator)", re.I)
_OTHER_ROLE = re.compile(r"site|flux|impurit|replac|substitut")
_AMOUNT_CELL = re.compile(r"(?:[xyz] ?= ?)?[+-]?[\d.,]+(?:e[+-]?\d+)?[^a-z]*(?:(?:mol|at|wt|ppm)[^a-z]*)*")
VALENCE_HEADERS = ("valency", "valence", "oxidation state", "charge")
_ROWS_LOOKED_AT = 30


@dataclass(frozen=True)
class IonColumn:
    header: str
    rank: int
    """1 for the activator, 2 for the first co-dopant, and so on."""
    unit: str = ""
    """Of a bare number beside an ion, if the header says."""
    charges: str | None = None
    """The column with the ions' valences."""


@dataclass(frozen=True)
class AmountColumn:
    """It is about the `ion` that its header names, or else about each row's dopant of this `rank`."""

    header: str
    unit: str
    """"" if the header does not say."""
    ion: Dopant | None = None
    rank: int = 0


@dataclass(frozen=True)
class _HeaderWords:
    """What the words of a header are, by the kinds of `_VOCABULARY`."""

    kinds: frozenset[str]
    ordinal: int
    ion: Dopant | None

    @property
    def rank(self) -> int:
        """0 if the header does not say."""
        if "co_dopant" in self.kinds:
            return 1 + (self.ordinal or 1)
        return self.ordinal or int("dopant" in self.kinds)

    @property
    def unit(self) -> str:
        units = {
            "weight": BY_WEIGHT,
            "percent": OF_SITE,
            "per_mille": PER_MILLE,
            "fraction": SITE_FRACTION,
            "per_formula": PER_FORMULA,
        }
        return next((unit for kind, unit in units.items() if kind in self.kinds), "")


def _take_element(text: str) -> tuple[Dopant | None, str]:
    """The dopant that a header names, and the rest of it. Only an activator may be in any letter case."""
    ion, rest = take_activator(text)
    if ion:
        return ion, rest
    text = normalise(text.replace("_", " "))
    symbols = [match for match in _SYMBOL.finditer(text) if match[1] in NUMBER]
    if len(symbols) != 1:
        return None, text
    (match,) = symbols
    if match[1] in (*ANION_FORMERS, "C", "U", "At", "No") or max(ORDINARY_STATES.get(match[1], [0])) <= 0:
        return None, text
    return read_activators(match[0])[0], f"{text[: match.start()]} {text[match.end() :]}"


def _read_header(text: str) -> _HeaderWords | None:
    """None if it has a word that is not about dopants, as `Eu IQE (%)` has."""
    text = _CO_PREFIX.sub("co", text[:LONGEST_HEADER])
    ordinal = _ORDINAL.search(text)
    ion, rest = _take_element(_ORDINAL.sub(" ", text))
    key = squeezed(rest.replace("%", " percent ").replace("‰", " permille "))
    words = list(_WORD.finditer(key))
    if "".join(word[0] for word in words) != key:
        return None
    number = next((int(word[0]) for word in words if word.lastgroup == "ordinal"), 0)
    if ordinal:
        number = _ORDINALS.get(ordinal[0].lower()) or int(ordinal[0][0])
    return _HeaderWords(frozenset(word.lastgroup or "" for word in words), number, ion)


def ions_in(cell: str, formula: str) -> tuple[Dopant, ...]:
    """The ions in a cell, which may repeat the row's formula as a name does. Raises NotationError."""
    return read_activators(cell.removeprefix(f"{formula}:"))


def _names_ions(cell: str, formula: str, is_expected: bool) -> bool:
    """Unless ions are expected, a symbol with no charge may be a word such as `nd`, or a part of the host."""
    try:
        ions = ions_in(cell, formula)
    except NotationError:
        return False
    if is_expected:
        return bool(ions)
    if re.fullmatch(r"[A-Za-z]+[ -]?\d+", cell):  # Eu1, Eu2 and Eu3 are the names of samples
        return False
    activators = [ion for ion in ions if ion.element in ACTIVATOR_ELEMENTS]
    return any(ion.charge or (ion.element in cell and ion.element not in formula) for ion in activators)


@dataclass(frozen=True)
class _Cells:
    """The first filled cells of a column, each with its row's formula."""

    pairs: list[tuple[str, str]]

    def mostly(self, count: int) -> bool:
        return 2 * count > len(self.pairs)

    @property
    def are_amounts(self) -> bool:
        return self.mostly(sum(bool(_AMOUNT_CELL.fullmatch(fold(cell))) for cell, _ in self.pairs))

    @property
    def are_percents(self) -> bool:
        return self.mostly(sum("%" in cell for cell, _ in self.pairs))

    def are_ions(self, is_expected: bool) -> bool:
        return self.mostly(sum(_names_ions(cell, formula, is_expected) for cell, formula in self.pairs))


def _first_cells(table: Table, header: str, formulas: list[str]) -> _Cells:
    cells = table.frame[header]
    filled = (cells.notna() & (cells != "")).to_numpy(bool).nonzero()[0][:_ROWS_LOOKED_AT]
    pairs = [(str(cell), formulas[row]) for row, cell in zip(filled, cells.iloc[filled], strict=True)]
    return _Cells([(cell, formula) for cell, formula in pairs if fold(cell) not in MISSING])


def _is_of_element(header: _HeaderWords, cells: _Cells, is_analysis: bool) -> bool:
    """Whether a header that names an element has its amounts as a dopant."""
    assert header.ion is not None
    says_amount = bool(header.kinds & (_UNITS | {"dopant", "co_dopant"})) or cells.are_percents
    if header.ion.element in ACTIVATOR_ELEMENTS:
        return says_amount or (cells.are_amounts and not is_analysis)
    if len(header.ion.element) == 1:  # `Y (%)` may be a yield, and `W` a width
        return bool(header.kinds & {"molar", "content", "dopant", "co_dopant"}) or bool(header.ion.charge)
    return says_amount and not is_analysis


def _is_of_rank(header: _HeaderWords, follows_ions: bool, has_y: bool) -> bool:
    """Whether a header that names no element has the amounts of a row's dopant."""
    if header.kinds & {"dopant", "co_dopant", "content"} or header.kinds >= {"molar", "percent"}:
        return True
    if header.kinds == {"per_formula"} and has_y:  # the two are colour coordinates
        return False
    return follows_ions and bool(header.kinds & {"percent", "per_formula", "fraction", "molar"})


def _with_ranks(columns: list[AmountColumn]) -> list[AmountColumn]:
    """A column whose header does not say whose amounts it has takes the first rank that has none."""
    taken = {column.rank for column in columns}
    free = (rank for rank in range(1, len(columns) + 2) if rank not in taken)
    return [
        column if column.ion or column.rank else AmountColumn(column.header, column.unit, rank=next(free))
        for column in columns
    ]


def _charge_column(table: Table, header: str, rank: int) -> str | None:
    own = [f"{header} {word}" for word in VALENCE_HEADERS]
    return table.find(*own, *(VALENCE_HEADERS if rank == 1 else ()))


def dopant_columns(
    table: Table, formulas: list[str], other_uses: Collection[str]
) -> tuple[list[IonColumn], list[AmountColumn]]:
    """The columns of ions and those of amounts, among the columns that have no `other_uses`."""
    names = [name for name in table.frame if name not in other_uses]
    is_analysis = bool({"O", "F", "N"} & set(names))  # a column for each element of the host
    has_y = "y" in map(str.lower, names)
    ions: list[IonColumn] = []
    amounts: list[AmountColumn] = []
    unknown = []
    previous = ""
    for name in names:
        group = table.groups.get(name, "")
        header = _read_header(name if name.startswith(group) else f"{group} {name}") or _read_header(name)
        follows_ions = bool(ions) and ions[-1].header == previous
        previous = name
        if header is None:
            unknown.append(name)
            continue
        cells = _first_cells(table, name, formulas)
        is_about_dopants = bool(header.kinds & {"dopant", "co_dopant"})
        has_ions = cells.are_ions(is_expected=True) or not (cells.are_amounts or header.kinds & _UNITS)
        if header.ion:
            if _is_of_element(header, cells, is_analysis):
                amounts.append(AmountColumn(name, header.unit, ion=header.ion))
        elif is_about_dopants and has_ions:
            ions.append(IonColumn(name, header.rank, header.unit, _charge_column(table, name, header.rank)))
        elif _is_of_rank(header, follows_ions, has_y):
            # Beside the only column of ions, amounts are of those ions.
            rank = header.rank or (ions[0].rank if follows_ions and len(ions) == 1 else 0)
            amounts.append(AmountColumn(name, header.unit, rank=rank))
        else:
            unknown.append(name)
    is_levels = "level_4f_ev" in table.frame  # a table of levels has a row for every ion
    if not is_levels and not any(column.rank == 1 for column in ions):
        ions = [*_unheaded_ion_columns(table, unknown, formulas), *ions]
    return sorted(ions, key=lambda column: column.rank), _with_ranks(amounts)


def _unheaded_ion_columns(table: Table, headers: list[str], formulas: list[str]) -> list[IonColumn]:
    """The columns that are mostly activators, whatever their header, unless that gives them another role."""
    return [
        IonColumn(header, rank=1, charges=_charge_column(table, header, 1))
        for header in headers
        if not _OTHER_ROLE.search(squeezed(header))
        and _first_cells(table, header, formulas).are_ions(is_expected=False)
    ]
