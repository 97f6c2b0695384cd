"""The grammar of a formula: symbols, amounts, brackets, lists and adducts.

formula := part (dot part)*          part   := amount? term+
term    := (symbol | group) amount?  group  := "(" term+ ("," term+)* ")"
amount  := a number, a fraction, or arithmetic on x, y, z, w and δ
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lumiscout.chemistry.compositions import format_amount
from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER
from lumiscout.errors import InputError

MAX_DEPTH = 8
MAX_AMOUNT = 1e6
VARIABLES = "xyzwδ"
NUMBER_PATTERN = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e-?[0-9]{1,2})?"
_NUMBER = re.compile(NUMBER_PATTERN)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WATER = re.compile(rf"(?:{NUMBER_PATTERN}(?:/[0-9]+)?|[xn])? ?H ?2 ?O *$")
_WHOLE = re.compile(r"[0-9]+(?=\.)")


class NotationError(InputError):
    """A notation that cannot be read. `position` counts characters from 0."""

    def __init__(self, problem: str, text: str = "", position: int | None = None) -> None:
        if position is not None:
            marked = f"{text[max(position - 20, 0) : position]}▸{text[position : position + 20]}"
            problem = f"{problem} at position {position + 1}: {marked.strip()}"
        super().__init__(problem)
        self.position = position


@dataclass
class Term:
    """An element or a bracket, times an amount. A bracket with several `options` is a list."""

    symbol: str = ""
    amount: float = 1.0
    options: list[list["Term"]] = field(default_factory=list)


def is_whole(amount: float) -> bool:
    return abs(amount - round(amount)) < 1e-6


def composition(terms: list[Term], scale: float = 1.0) -> dict[str, float]:
    """Element amounts of terms that hold no list."""
    total: dict[str, float] = {}
    for term in terms:
        amount = term.amount * scale
        for symbol, n in (
            composition(term.options[0], amount) if term.options else {term.symbol: amount}
        ).items():
            total[symbol] = total.get(symbol, 0) + n
    return total


def render(terms: list[Term]) -> str:
    return "".join(
        (f"({render(term.options[0])})" if term.options else term.symbol) + format_amount(term.amount)
        for term in terms
    )


class FormulaParser:
    """Reads `text[start:end]`, given the variables' values and the placeholders' meanings.

    After `parse`, `unset` holds the variables that had no value and were taken as 0.
    """

    def __init__(
        self,
        text: str,
        start: int = 0,
        end: int | None = None,
        values: Mapping[str, float] | None = None,
        placeholders: Mapping[str, str] | None = None,
    ) -> None:
        self.text, self.at, self.end = text, start, len(text) if end is None else end
        self.values, self.placeholders = values or {}, placeholders or {}
        self.unset: set[str] = set()
        self.notes: list[str] = []
        self._variables_read = 0

    def parse(self) -> list[Term]:
        parts = [self._part()]
        while self._peek() in ("·", ".") or (self._peek() and self._water_follows(self.at)):
            self.at += self._peek() in ("·", ".")
            parts.append(self._part())
        if found := self._peek():
            raise self.error(f"unmatched {found!r}" if found in ")]}" else f"unexpected {found!r}")
        return _join(parts)

    def parse_amount(self) -> float:
        amount = self._amount()
        if self._peek():
            raise self.error(f"unexpected {self._peek()!r}")
        return amount

    def error(self, problem: str, position: int | None = None) -> NotationError:
        return NotationError(problem, self.text, self.at if position is None else position)

    def _peek(self) -> str:
        while self.at < self.end and self.text[self.at] == " ":
            self.at += 1
        return self.text[self.at] if self.at < self.end else ""

    def _water_follows(self, position: int) -> bool:
        return _WATER.match(self.text, position, self.end) is not None

    def _part(self) -> Term:
        amount = self._amount()
        return Term(amount=amount, options=[self._terms(0)])

    def _terms(self, depth: int) -> list[Term]:
        terms = []
        while (found := self._peek()) in _CLOSERS or "A" <= found <= "Z":
            start = self.at
            term = self._group(depth) if found in _CLOSERS else self._symbol()
            self._refuse_dotted_adduct(term)
            term.amount = self._amount()
            if not -1e-9 <= term.amount <= MAX_AMOUNT:
                raise self.error(f"the amount {term.amount:g} is outside 0 to {MAX_AMOUNT:g}", start)
            terms.append(term)
        if not terms:
            raise self.error(f"unexpected {found!r}" if found else "an element is missing")
        return terms

    def _symbol(self) -> Term:
        rest = self.text[self.at : min(self.at + 4, self.end)]
        element = rest[:2] if rest[:2] in NUMBER else rest[0] if rest[0] in NUMBER else ""
        for name in sorted(self.placeholders, key=len, reverse=True) if self.placeholders else ():
            if rest.startswith(name) and len(name) >= len(element):
                self.at += len(name)
                meaning = FormulaParser(self.placeholders[name]).parse()
                return meaning[0] if len(meaning) == 1 and meaning[0].amount == 1 else Term(options=[meaning])
        tail = rest[len(element) or 1 :][:1]
        misspelt = len(element) < 2 and "a" <= tail <= "z" and tail not in VARIABLES
        if misspelt or not (element or rest[0] == "D"):
            raise self.error(f"unknown symbol {rest[0] + tail * ('a' <= tail <= 'z')!r}")
        self.at += len(element) or 1
        return Term(element or "H")  # D is deuterium

    def _group(self, depth: int) -> Term:
        opened = self.at
        if depth >= MAX_DEPTH:
            raise self.error(f"brackets are nested more than {MAX_DEPTH} deep")
        self.at += 1
        options = [self._terms(depth + 1)]
        while self._peek() in (",", "/"):
            self.at += 1
            options.append(self._terms(depth + 1))
        if self._peek() != _CLOSERS[self.text[opened]]:
            found = self._peek()
            raise self.error(f"unexpected {found!r}") if found else self.error("unclosed bracket", opened)
        self.at += 1
        if any(
            len(option) == 1 and not (option[0].amount >= 1 and is_whole(option[0].amount))
            for option in options
        ):
            options = [[term for option in options for term in option]]  # (Ba0.5,Sr0.5) states its shares
        return Term(options=options)

    def _refuse_dotted_adduct(self, term: Term) -> None:
        """Al2O3.2SiO2 may be an adduct or hold O3.2, and nothing in the text tells which."""
        if term.symbol not in ANION_FORMERS or not (number := _NUMBER.match(self.text, self.at, self.end)):
            return
        dot = self.text.find(".", self.at, number.end())
        if dot < 0 or number[0].startswith("0") or self._water_follows(dot + 1):
            return
        if re.match(rf"[A-Z][A-Za-z0-9.]*?{term.symbol}(?![a-z])", self.text[number.end() : self.end]):
            raise self.error(
                "ambiguous dot (write an adduct with · or *, and each element once otherwise)", dot
            )

    def _amount(self) -> float:
        return self._sum(0) if self._factor_follows() else 1.0

    def _factor_follows(self) -> bool:
        found = self._peek()
        if found == ".":
            digit = self.at + 1 < self.end and "0" <= self.text[self.at + 1] <= "9"
            return digit and not self._water_follows(self.at + 1)
        if found == "(":
            found = self.text[self.at : self.end].lstrip("( ")[:1]
        return bool(found) and (found in "0123456789" or found in VARIABLES)

    def _sum(self, depth: int) -> float:
        total = self._product(depth)
        while (sign := self._peek()) in ("+", "-"):
            before, variables = self.at, self._variables_read
            self.at += 1
            value = self._product(depth) if self._factor_follows() else None
            if value is None or (depth == 0 and self._variables_read == variables):
                self.at = before  # a charge or a dash, not arithmetic
                break
            total += value if sign == "+" else -value
        return total

    def _product(self, depth: int) -> float:
        value = self._factor(depth)
        while True:
            before, variables = self.at, self._variables_read
            divide = self._peek() == "/"
            self.at += divide
            factor = self._factor(depth) if self._factor_follows() else None
            difference = "-" in self.text[before : self.at]  # 3(1-0.02), but not the uncertainty in 0.98(2)
            if factor is None or not (divide or difference or self._variables_read > variables):
                self.at = before  # two numbers in a row never multiply
                return value
            if divide and factor == 0:
                raise self.error("division by zero", before)
            value = value / factor if divide else value * factor

    def _factor(self, depth: int) -> float:
        found = self._peek()
        if found == "(":
            if depth >= MAX_DEPTH:
                raise self.error(f"brackets are nested more than {MAX_DEPTH} deep")
            self.at += 1
            value = self._sum(depth + 1)
            if self._peek() != ")":
                raise self.error("')' is missing")
            self.at += 1
            return value
        if found in VARIABLES:
            self.at += 1
            self._variables_read += 1
            if found not in self.values:
                self.unset.add(found)
            return self.values.get(found, 0.0)
        number = _NUMBER.match(self.text, self.at, self.end)
        assert number is not None
        if re.match(r"0[0-9]", number[0]):
            raise self.error("an amount starts with 0 (the digit for the letter O?)")
        whole = _WHOLE.match(self.text, self.at, self.end)
        if (
            whole
            and whole[0] != "0"
            and self.text[self.at - 1 : self.at] not in "·. "
            and self._water_follows(whole.end() + 1)
        ):
            number = whole
            self.notes.append("the dot before the water is read as a hydrate's")
        self.at = number.end()
        return float(number[0])


def _join(parts: list[Term]) -> list[Term]:
    """One list of terms from an adduct's parts. Water stays a group of its own."""
    if len(parts) == 1 and parts[0].amount == 1:
        return parts[0].options[0]
    water = [part for part in parts if render(part.options[0]) == "H2O"]
    solids = [part for part in parts if part not in water]
    terms = [Term(t.symbol, t.amount * part.amount, t.options) for part in solids for t in part.options[0]]
    if len(solids) > 1:
        merged = composition([term for term in terms if term.symbol])
        atoms = [Term(symbol, merged[symbol]) for symbol in sorted(merged, key=ANION_FORMERS.__contains__)]
        cations = [term for term in atoms if term.symbol not in ANION_FORMERS]
        terms = cations + [term for term in terms if term.options] + atoms[len(cations) :]
    return terms + water
