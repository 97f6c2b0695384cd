"""From a phosphor as chemists write it to hosts and activators."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod

from lumiscout.chemistry.acronyms import ACRONYMS, FAMILY_NAME
from lumiscout.chemistry.compositions import MAX_ELEMENTS
from lumiscout.chemistry.definitions import Definitions, take_definitions
from lumiscout.chemistry.dopants import parse_dopants
from lumiscout.chemistry.elements import ANION_FORMERS
from lumiscout.chemistry.folding import ACTIVATOR_ELEMENTS, Activator, fold_dopants, fold_written
from lumiscout.chemistry.formula import (
    MAX_AMOUNT,
    FormulaParser,
    NotationError,
    Term,
    composition,
    is_whole,
    render,
)
from lumiscout.chemistry.spelling import case_hint

MAX_LENGTH = 500
MAX_MEMBERS = 256

GLYPHS = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("•∙⋅・*", "·")
    | dict.fromkeys("′’ʹ", "'")
    | dict.fromkeys("\t\r\n", " ")
    | dict.fromkeys("\u200b\ufeff\u00ad_^$", "")
    | {"⁄": "/", "∕": "/", "∶": ":", "þ": "+"}
)
_LATEX = re.compile(r"[_^]\{([^{}]*)\}")
_VULGAR = re.compile(r"([0-9]*)([¼½¾⅓⅔])")
_POLYMORPH = re.compile(
    r" *((?:[α-ω]|(?i:alpha|beta|gamma|delta)|[achmot]|HT|LT|HP|[2-6][HCR]|X[12]"
    r"|cubic|hexagonal|monoclinic)'*[HL]?) ?- ?"
)
_DOPED = re.compile(r"[- ](?:co-?)?(?:doped|activated) ")
_BRACKETED_DOPANT = re.compile(  # NaI(Tl), as scintillators are written
    r"(?:[OFSI]|Cl|Br|Se|[A-Z]{2})[0-9]* ?"
    rf"\(((?:{'|'.join(sorted(ACTIVATOR_ELEMENTS))}|Na)(?:[1-6]?\+)?)\)$"
)
_REMARK = re.compile(r"(?: +\((?=[^()]*[A-Z][A-Z])([A-Za-z]{3,8})(?::[^()]*)?\)| (?i:phosphors?))+ *$")
_TWO_FORMULAS = re.compile(r"[A-Z][a-z]?[0-9.]*(O|N|S|F|Cl|Br|I)[0-9.]* +(?:[A-Z][a-z]?[0-9.]*)+\1[0-9.]* *$")


@dataclass(frozen=True)
class Phosphor:
    """A host, as a plain formula with the dopants folded back, and its activators."""

    host: str
    composition: dict[str, float] = field(compare=False)
    activators: tuple[Activator, ...] = ()
    polymorph: str = ""
    mixture: bool = False
    """True for the row of equal shares that a list such as (Ba,Sr) adds."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.host + ":" * bool(self.activators) + ",".join(map(str, self.activators))


def normalise(text: str) -> str:
    """Plain characters for Unicode subscripts, fractions, dashes and dots."""
    if not text.isascii():
        text = _VULGAR.sub(lambda m: f"({int(m[1] or 0) + unicodedata.numeric(m[2]):.9f})", text)
        text = unicodedata.normalize("NFKC", text)
    return _LATEX.sub(r"\1", text).translate(GLYPHS).strip()


def parse(text: str) -> list[Phosphor]:
    """Read a notation. Lists and definitions give one `Phosphor` per member.

    >>> [str(phosphor) for phosphor in parse("M2Si5N8:Eu2+ (M = Ca, Sr)")]
    ['Ca2Si5N8:Eu2+', 'Sr2Si5N8:Eu2+']

    Raises `NotationError`, which points at the place.
    """
    if len(text) > MAX_LENGTH:
        raise NotationError(f"a notation may have {MAX_LENGTH} characters, not {len(text):,}")
    text = normalise(text)
    if not text:
        raise NotationError("the formula is empty")
    try:
        return expand(*take_definitions(text))
    except NotationError as error:
        if hint := case_hint(text):
            error.args = (f"{error}; {hint}",)
        raise


def expand(text: str, definitions: Definitions) -> list[Phosphor]:
    """The members of a normalised notation whose definitions have been taken out."""
    text = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
    if (remark := _REMARK.search(text)) and (":" in text[: remark.start()] or remark[1] in (None, *ACRONYMS)):
        text = text[: remark.start()]
    (start, end), dopant_span = _sides(text)
    if two := _TWO_FORMULAS.search(text, start, end):
        raise NotationError("this looks like two formulas: give them one by one", text, two.end(1))
    dopants = _spell_out(text, dopant_span, definitions) if dopant_span else None
    return read_host(
        text, (start, end), definitions, lambda values: parse_dopants(*dopants, values) if dopants else []
    )


def read_host(
    text: str,
    span: tuple[int, int],
    definitions: Definitions,
    dopants_for: Callable[[dict[str, float]], list[Activator]],
) -> list[Phosphor]:
    """The members of the host in `text[span]`. `dopants_for` gives the dopants for the variables' values."""
    start, end = span
    polymorph = _POLYMORPH.match(text, start, end)
    start = polymorph.end() if polymorph else start
    if family := FAMILY_NAME.search(text, start, end):
        raise NotationError(
            f"{family[0]} names a family, not a formula: give the amounts", text, family.start()
        )
    name = text[start:end].strip()
    source: tuple[str, int, int | None] = (
        (ACRONYMS[name], 0, None) if name in ACRONYMS else (text, start, end)
    )
    placeholders = {key: members for key, members in definitions.placeholders.items() if key in name}
    _limit(prod(map(len, placeholders.values())) * prod(map(len, definitions.variables.values())))

    members: dict[str, Phosphor] = {}
    for meanings, numbers in product(
        product(*placeholders.values()), product(*definitions.variables.values())
    ):
        values = dict(zip(definitions.variables, numbers, strict=True))
        parser = FormulaParser(*source, values, dict(zip(placeholders, meanings, strict=True)))
        terms = parser.parse()
        dopants = dopants_for(values)
        notes = [f"{name} is {source[0]}"] * (name in ACRONYMS) + parser.notes
        notes += [f"{variable} is taken as 0" for variable in sorted(parser.unset)]
        if parser.unset and not any(t.amount for t in terms if t.options or t.symbol in ANION_FORMERS):
            raise NotationError(f"{min(parser.unset)} needs a value: add ({min(parser.unset)} = …)")
        for member in _members(terms, dopants, notes, polymorph[1] if polymorph else ""):
            members.setdefault(member.host, member)
            _limit(len(members))
    return list(members.values())


def _limit(members: int) -> None:
    if members > MAX_MEMBERS:
        raise NotationError(f"a notation may stand for {MAX_MEMBERS} hosts: split its lists")


def _sides(text: str) -> tuple[tuple[int, int], tuple[int, int] | None]:
    """Where the host and the dopants stand."""
    end = len(text.rstrip())
    if doped := _DOPED.search(text):
        return (doped.end(), end), (0, doped.start())
    first, last = text.find(":"), text.rfind(":")
    if first < 0:
        bracketed = _BRACKETED_DOPANT.search(text, 0, end) if text[end - 1 : end] == ")" else None
        return ((0, bracketed.start(1) - 1), bracketed.span(1)) if bracketed else ((0, end), None)
    if not _are_dopants(text, first + 1, end) and _are_dopants(text, 0, last):
        return (last + 1, end), (0, last)
    return (0, first), (first + 1, end)


def _are_dopants(text: str, start: int, end: int) -> bool:
    try:
        return bool(parse_dopants(text, start, end, {}))
    except NotationError:
        return False


def _spell_out(text: str, span: tuple[int, int], definitions: Definitions) -> tuple[str, int, int]:
    """The dopants' text with a placeholder such as RE replaced by all that it stands for."""
    start, end = span
    dopants = text[start:end]
    for name, ions in definitions.ions.items():
        spelled = ",".join(ion if "+" in ion else ion + r"\g<1>" for ion in ions)
        dopants = re.sub(rf"{name}(?![a-v])([1-6]?\+)?", spelled, dopants)
    return text[:start] + dopants, start, start + len(dopants)


def _lists(terms: list[Term]) -> Iterator[Term]:
    for term in terms:
        if len(term.options) > 1:
            yield term
        for option in term.options:
            yield from _lists(option)


def _members(
    terms: list[Term], dopants: list[Activator], notes: list[str], polymorph: str
) -> Iterator[Phosphor]:
    """One phosphor for each choice from the lists, and one with equal shares."""
    listed = []
    for term in _lists(terms):
        # Eu in (Ca,Eu)WO4 is the activator, and no end member.
        active = {"Eu", "Ce"} if dopants else ACTIVATOR_ELEMENTS
        hosts = [option for option in term.options if len(option) > 1 or option[0].symbol not in active]
        if hosts and len(hosts) < len(term.options):
            listed += [Activator(option[0].symbol) for option in term.options if option not in hosts]
            term.options = hosts
    lists = list(_lists(terms))
    _limit(prod(len(term.options) for term in lists))
    choices: list[dict[int, int]] = [
        dict(zip(map(id, lists), choice, strict=True))
        for choice in product(*(range(len(t.options)) for t in lists))
    ]
    for choice in choices + [{}] * bool(lists):
        own, mixture = list(notes), bool(lists) and not choice
        if mixture:
            own.append(
                "50:50 mixture" if all(len(t.options) == 2 for t in lists) else "mixture in equal shares"
            )
        written = list(listed)
        flat = _flatten(terms, choice, written, own)
        written += fold_written(flat, own)
        named = {dopant.element for dopant in written}
        fold_dopants(flat, [dopant for dopant in dopants if dopant.element not in named], own)
        flat = [term for term in flat if term.amount > 5e-7]
        elements = composition(flat)
        if not 0 < len(elements) <= MAX_ELEMENTS or max(elements.values()) > MAX_AMOUNT:
            raise NotationError(
                f"a host needs 1 to {MAX_ELEMENTS} elements, with amounts up to {MAX_AMOUNT:g}"
            )
        activators = [d for d in written if all(d.element != other.element for other in dopants)] + dopants
        yield Phosphor(render(flat), elements, tuple(activators), polymorph, mixture, tuple(own))


def _flatten(
    terms: list[Term], choice: dict[int, int], found: list[Activator], notes: list[str]
) -> list[Term]:
    """Fresh terms without lists. Only brackets around whole amounts, as in (PO4)3, stay."""
    flat = []
    for term in terms:
        if term.symbol:
            flat.append(Term(term.symbol, term.amount))
            continue
        options = [term.options[choice[id(term)]]] if id(term) in choice else term.options
        for option in options:
            inner, amount = _flatten(option, choice, found, notes), term.amount / len(options)
            if is_whole(sum(part.amount for part in inner)):
                found += fold_written(inner, notes, amount)
            inner = [part for part in inner if part.amount > 0]
            if len(inner) > 1 and all(is_whole(part.amount) for part in inner):
                flat.append(Term(amount=amount, options=[inner]))
            else:
                flat += [Term(part.symbol, part.amount * amount, part.options) for part in inner]
    return flat
