"""The grammar of an amount: a number, a fraction, or arithmetic on x, y, z, w and δ."""

import re
from collections.abc import Mapping

from lumiscout.chemistry.notation.mixtures import PERCENT, begins_member, ends_compound, follows_space
from lumiscout.errors import InputError

MAX_DEPTH = 8
VARIABLES = "xyzwδ"
NUMBER_PATTERN = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e-?[0-9]{1,2})?"
NUMERAL = re.compile(NUMBER_PATTERN)
_WATER = re.compile(rf"(?:{NUMBER_PATTERN}(?:/[0-9]+)?|[xn])? ?H ?2 ?O *$")
_WHOLE = re.compile(r"[0-9]+(?=\.)")
_BRACKETED = re.compile(rf"\([( ]*[0-9{VARIABLES}]")
_PARENTHESIS_OR_SYMBOL = re.compile(r"[()A-Z]")


class NotationError(InputError):
    """A notation that cannot be read. `position` counts characters from 0."""

    def __init__(self, problem: str, text: str = "", position: int | None = None) -> None:
        if position is not None:
            marked = f"{text[max(position - 20, 0) : position]}▸{text[position : position + 20]}"
            problem = f"{problem} at position {position + 1}: {marked.strip()}"
        super().__init__(problem)
        self.position = position


class AmountParser:
    """Reads amounts in `text[start:end]`. `unset` gathers the variables that had no value and count as 0."""

    def __init__(
        self, text: str, start: int = 0, end: int | None = None, values: Mapping[str, float] | None = None
    ) -> None:
        self.text = text
        self.at = start
        self.end = len(text) if end is None else end
        self.values = values or {}
        self.unset: set[str] = set()
        self.notes: list[str] = []
        self._variables_read = 0
        self._in_mixture = False
        """True once a member's amount has been read, after which a space or a slash may join members."""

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

    def _spaced_member_follows(self) -> bool:
        return self._in_mixture and follows_space(self.text, self.at, self.end)

    def _amount(self) -> float:
        return self._sum(0) if self._factor_follows() and not self._spaced_member_follows() else 1.0

    def _factor_follows(self) -> bool:
        found = self._peek()
        if found == ".":
            digit = self.at + 1 < self.end and "0" <= self.text[self.at + 1] <= "9"
            return digit and not self._water_follows(self.at + 1)
        if found == "(":
            return _BRACKETED.match(self.text, self.at, self.end) is not None and not self._holds_element()
        if found == "w" and PERCENT.match(self.text, self.at, self.end):
            return False
        return bool(found) and (found in "0123456789" or found in VARIABLES)

    def _holds_element(self) -> bool:
        """Whether the bracket that opens here is a group, as (3InAs) is, and no amount."""
        depth = 0
        for mark in _PARENTHESIS_OR_SYMBOL.findall(self.text, self.at, self.end):
            if mark.isalpha():
                return True
            depth += 1 if mark == "(" else -1
            if depth == 0:
                break
        return False

    def _sum(self, depth: int) -> float:
        total = self._product(depth)
        subscript_end = self.at
        while (sign := self._peek()) in ("+", "-", "±"):
            before = self.at
            variables = self._variables_read
            self.at += 1
            value = self._product(depth) if self._factor_follows() else None
            if value is None or (
                depth == 0 and (self._variables_read == variables or self._was_share(subscript_end, before))
            ):
                self.at = before  # a charge or a dash, not arithmetic
                break
            if sign == "±" and value:
                raise self.error("± leaves the amount open", before)
            total += value if sign == "+" else -value
        return total

    def _was_share(self, subscript_end: int, sign: int) -> bool:
        """Whether what was just read after a sign is the amount of the next member of a mixture."""
        return begins_member(self.text, subscript_end, slice(sign + 1, self.at), self.end)

    def _product(self, depth: int) -> float:
        value = self._factor(depth)
        while True:
            before = self.at
            variables = self._variables_read
            divide = self._peek() == "/"
            sign = self.at
            self.at += divide
            follows = self._factor_follows() and not self._spaced_member_follows()
            factor = self._factor(depth) if follows else None
            difference = "-" in self.text[before : self.at]  # 3(1-0.02), but not the uncertainty in 0.98(2)
            if (
                factor is None
                or not (divide or difference or self._variables_read > variables)
                or (divide and self._in_mixture and self._was_share(before, sign))
            ):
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
            if not self._factor_follows():
                raise self.error("an amount is missing")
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
        number = NUMERAL.match(self.text, self.at, self.end)
        assert number is not None
        if re.match(r"0[0-9]", number[0]):
            raise self.error("an amount starts with 0 (the digit for the letter O?)")
        whole = _WHOLE.match(self.text, self.at, self.end)
        if whole and whole[0] != "0" and self._water_follows(whole.end() + 1) and self._after_salt():
            number = whole
            self.notes.append("the dot before the water is read as a hydrate's")
        self.at = number.end()
        return float(number[0])

    def _after_salt(self) -> bool:
        last = self.text[self.at - 1 : self.at]
        return last in (")", "]") or (last.isalpha() and ends_compound(self.text, self.at))
