"""The grammar of a formula: symbols, amounts, brackets, lists, adducts and mixtures.

mixture := member (sign member)*     member := amount? term+
term    := (symbol | group) amount?  group  := "(" mixture ("," mixture)* ")"
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lumiscout.chemistry.compositions import DECIMALS, format_amount
from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER
from lumiscout.chemistry.notation.amounts import MAX_DEPTH, NUMERAL, VARIABLES, AmountParser, NotationError
from lumiscout.chemistry.notation.isotopes import LABEL, NATURAL, SUPERSCRIPTS, isotope_masses, lowered
from lumiscout.chemistry.notation.mixtures import PERCENT, Share, molar_amounts, unknown_share

__all__ = [
    "MAX_AMOUNT",
    "FormulaParser",
    "NotationError",
    "Term",
    "composition",
    "is_whole",
    "nuclides",
    "render",
]

MAX_AMOUNT = 1e6
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MEMBER_AHEAD = re.compile(r"[^A-Z,)\]]*(?:\)[^A-Z,]*)?[A-Z]")
_BY_MOLE = (None, "mol", "at")


@dataclass
class Term:
    """An element or a bracket, times an amount. A bracket with several `options` is a list.

    A `member` is a bracket that holds one compound of a mixture or adduct.
    """

    symbol: str = ""
    amount: float = 1.0
    options: list[list["Term"]] = field(default_factory=list)
    member: bool = False
    mass_number: int = NATURAL


def is_whole(amount: float) -> bool:
    return abs(amount - round(amount)) < 1e-6


def composition(terms: list[Term], scale: float = 1.0) -> dict[str, float]:
    """Element amounts of terms that hold no list."""
    total: dict[str, float] = {}
    for term in terms:
        amount = term.amount * scale
        inside = composition(term.options[0], amount) if term.options else {term.symbol: amount}
        for symbol, n in inside.items():
            total[symbol] = total.get(symbol, 0) + n
    return total


def nuclides(terms: list[Term], scale: float = 1.0) -> dict[tuple[str, int], float]:
    """The amounts by element and mass number, with every option of a list."""
    total: dict[tuple[str, int], float] = {}
    for term in terms:
        amount = term.amount * scale
        parts = [nuclides(option, amount) for option in term.options]
        for part in parts or [{(term.symbol, term.mass_number): amount}]:
            for nuclide, n in part.items():
                total[nuclide] = total.get(nuclide, 0) + n
    return total


def render(terms: list[Term], decimals: int = DECIMALS) -> str:
    return "".join(
        (term.symbol or f"({render(term.options[0], decimals)})") + format_amount(term.amount, decimals)
        for term in terms
    )


class FormulaParser(AmountParser):
    """Reads `text[start:end]`, given the variables' values and the placeholders' meanings."""

    def __init__(
        self,
        text: str,
        start: int = 0,
        end: int | None = None,
        values: Mapping[str, float] | None = None,
        placeholders: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(text, start, end, values)
        self.placeholders = placeholders or {}

    def parse(self) -> list[Term]:
        terms = self._mixture(0)
        if found := self._peek():
            raise self.error(f"unmatched {found!r}" if found in ")]}" else f"unexpected {found!r}")
        return terms

    def _check(self, amount: float, position: int) -> None:
        if not -1e-9 <= amount <= MAX_AMOUNT:
            raise self.error(f"the amount {amount:g} is outside 0 to {MAX_AMOUNT:g}", position)

    def _mixture(self, depth: int) -> list[Term]:
        """One compound's terms, or a term for each member."""
        shares = list[Share]()
        members = list[list[Term]]()
        sign = ""
        while not members or (sign := self._sign(members[-1], depth)):
            shares.append(self._share(sign))
            members.append(self._terms(depth))
        if len(members) == 1 and shares[0].amount is None:
            return members[0]
        if len(members) == 1 and not depth:
            self._refuse_run_together(members[0], shares[0].position)
        for share, terms in zip(shares, members, strict=True):
            if share.amount is None and len(terms) == 1 and terms[0].options and terms[0].amount != 1:
                # In (BaTiO3)0.9-(BiFeO3)0.1 the share stands behind its member.
                share.amount = terms[0].amount
                terms[0].amount = 1
        if bare := unknown_share(shares):
            raise self.error("give each member's amount, as in 0.9A-0.1B; one is missing", bare.position)
        amounts = molar_amounts(shares)
        for amount, share in zip(amounts, shares, strict=True):
            self._check(amount, share.position)
        return [
            Term("", amount, [terms], member=True) for amount, terms in zip(amounts, members, strict=True)
        ]

    def _sign(self, last: list[Term], depth: int) -> str:
        """Pass over what joins the next member to the last; "" if none follows."""
        found = self._peek()
        if not found or found in ",)]}":
            return ""
        if (self._water_follows(self.at) and found != ".") or self._spaced_member_follows():
            return " "
        # A lone element is no member: this is a charge (Eu2+), or a decimal point (Y2·9Ce).
        compound = len(last) > 1 or bool(last[0].options) or self._in_mixture
        slash = found == "/" and self._in_mixture and not depth
        if compound and (found in "·.-+" or slash) and _MEMBER_AHEAD.match(self.text, self.at + 1, self.end):
            self.at += 1
            return found
        return ""

    def _share(self, sign: str) -> Share:
        self._peek()
        share = Share(sign, self.at, self._sum(0) if self._factor_follows() else None)
        if share.amount is None:
            return share
        self._in_mixture = True
        if percent := PERCENT.match(self.text, self.at, self.end):
            if (percent[1] or percent[2]) not in _BY_MOLE:
                raise self.error("give the members' amounts in moles, not by weight or volume")
            share.percent = True
            self.at = percent.end()
        self.at += self._peek() in ("·", ".")  # 0.9·BaTiO3
        return share

    def _refuse_run_together(self, terms: list[Term], start: int) -> None:
        """An amount before a lone member would multiply all of 40Li2O(1-x)B2O3."""
        anions = [term.symbol for term in terms if term.symbol in ANION_FORMERS]
        if len(set(anions)) < len(anions) or re.match(rf"[^A-Z]*[{VARIABLES}]", self.text[start : self.end]):
            raise self.error("a mixture needs - or · before each further member", start)

    def _terms(self, depth: int) -> list[Term]:
        terms: list[Term] = []
        while (found := self._peek()) in _CLOSERS or "A" <= found <= "Z" or (found and found in SUPERSCRIPTS):
            if terms and self._spaced_member_follows():
                break
            start = self.at
            term = self._group(depth) if found in _CLOSERS else self._symbol()
            self._refuse_dotted_adduct(term)
            term.amount = self._amount()
            self._check(term.amount, start)
            terms.append(term)
        if not terms:
            raise self.error(f"unexpected {found!r}" if found else "an element is missing")
        return terms

    def _isotope(self, label: re.Match[str]) -> Term:
        self.at = label.end()
        term = self._symbol()
        term.mass_number = lowered(label[1])
        if term.mass_number not in isotope_masses(term.symbol):
            raise self.error(f"{label[1]}{term.symbol} is no natural isotope", label.start())
        return term

    def _symbol(self) -> Term:
        if self.text[self.at] in SUPERSCRIPTS and (label := LABEL.match(self.text, self.at, self.end)):
            return self._isotope(label)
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
        if self._factor_follows():  # the uncertainty in 0.98(2)
            raise self.error(f"unexpected {self.text[opened + 1]!r}", opened + 1)
        self.at += 1
        options = [self._mixture(depth + 1)]
        while self._peek() in (",", "/"):
            self.at += 1
            options.append(self._mixture(depth + 1))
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
        if term.symbol not in ANION_FORMERS or not (number := NUMERAL.match(self.text, self.at, self.end)):
            return
        dot = self.text.find(".", self.at, number.end())
        if dot < 0 or number[0].startswith("0") or self._water_follows(dot + 1):
            return
        if re.match(
            rf"\.[0-9]|[A-Z][A-Za-z0-9.]*?{term.symbol}(?![a-z])", self.text[number.end() : self.end]
        ):
            raise self.error(
                "ambiguous dot (write an adduct with · or *, and each element once otherwise)", dot
            )
