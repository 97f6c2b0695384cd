"""The activators that a table names: in its formulas, a column, a header, a title or a sheet's name."""

import re
from dataclasses import replace
from functools import lru_cache

from lumiscout.activators.registry import ACTIVATORS, modelled_among
from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.host_table import ION_MENTION
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.dopants import parse_dopants
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor, normalise
from lumiscout.io.cells import MISSING, fold, is_number
from lumiscout.io.headers import header_key, squeezed
from lumiscout.io.tables import Table

_HEADER = re.compile(
    r"(?:1st|first|main)?(?:activator|activating|dopant|doping|dopedwith|emitter|luminescentcent(?:re|er))"
    r"(?:s|ions?|elements?|species|type|[12])?"
)
_OTHER_ROLE = re.compile(r"codop|sensiti[sz]|site|flux|compensat|impurit|replac|substitut")
_AMOUNT = re.compile(r"(?:x|conc|concentration|content|doping|amount|mol|at|wt|percent|ppm)*")
_VALENCE_HEADERS = ("valency", "valence", "oxidation state", "charge")
_CHARGE_CELL = re.compile(r"\+?([1-6])(?:\+|\.0)?|\(?(I{2,3}|IV)\)?")
_NO_ACTIVATOR = MISSING | {"undoped", "pure"}
_ROMAN = re.compile(r"(?<=[a-z]{2}) ?\(?(I{2,3}|IV)\b\)?", re.I)
_SAMPLE = 30  # rows
_LONGEST_CELL = 100


@lru_cache(maxsize=4096)
def read_activators(cell: str) -> tuple[Dopant, ...]:
    """The ions in a cell, by the notation's grammar but in any letter case. Raises `NotationError`."""
    if fold(cell) in _NO_ACTIVATOR and cell != "Na":
        return ()
    names = {name: ion.element for ion in ACTIVATORS.values() for name in ion.spellings}
    text = re.sub(
        r"[A-Za-z]{4,}|(?<![A-Za-z(])(?!at\b|wt\b)[A-Za-z]{2}(?![A-Za-z])",
        lambda word: names.get(word[0].lower(), word[0].capitalize()),
        _ROMAN.sub(lambda match: f"({match[1].upper()})", normalise(cell[:_LONGEST_CELL])),
    )
    return tuple(parse_dopants(text, 0, len(text), {}))


def _mentions(text: str) -> list[re.Match[str]]:
    for ion in ACTIVATORS.values():
        text = re.sub("|".join(ion.spellings) or ion.element, ion.element, text, flags=re.IGNORECASE)
    return list(ION_MENTION.finditer(normalise(re.sub("_|(?<=[a-z+])(?=[Dd]oped)", " ", text))))


def _ion(mention: re.Match[str]) -> Dopant:
    return read_activators(re.sub(r"[ ()]", "", mention[0]))[0]


def take_activator(text: str) -> tuple[Dopant | None, str]:
    """The one activator that a header mentions, and the text without it."""
    mentions = _mentions(text)
    if len(mentions) != 1:
        return None, text
    (mention,) = mentions
    return _ion(mention), f"{mention.string[: mention.start()]} {mention.string[mention.end() :]}"


def _ions_over(headings: tuple[str, ...]) -> tuple[Dopant, ...]:
    """The ions of the nearest heading that has any. Letter case tells samarium from the initials SM."""
    for heading in reversed(headings):
        found = {_ion(mention): mention[0] for mention in _mentions(heading[:_LONGEST_CELL])}
        if ions := [i for i, text in found.items() if i.charge or may_be_measured((i,)) or text == i.element]:
            return tuple(ions)
    return ()


def could_be(activator: Dopant, ion: str) -> bool:
    """Whether an activator as written, with or without its charge, is this ion."""
    return str(activator) == ion or (activator.charge is None and ion.rstrip("123456+") == activator.element)


def may_be_measured(ions: tuple[Dopant, ...]) -> list[str]:
    """The activators whose light a sample with these ions may show, if one of them is a modelled one."""
    names = modelled_among(map(str, ions))
    valences = {ACTIVATORS[name].other_valence for name in names}
    return [*names, *(str(ion) for ion in ions if str(ion) in valences)]


def _ions_in(cell: str, host: str) -> tuple[Dopant, ...]:
    """A cell may repeat the host, as a sample's name does."""
    return read_activators(cell.removeprefix(f"{host}:"))


def _names_activator(cell: str, host: str) -> bool:
    """A symbol with no charge may be a word, such as `nd`, or a part of the host."""
    try:
        ions = [ion for ion in _ions_in(cell, host) if ion.element in ACTIVATOR_ELEMENTS]
    except NotationError:
        return False
    return any(ion.charge or (ion.element in cell and ion.element not in host) for ion in ions)


def _dosed_ion(header: str) -> Dopant | None:
    """The modelled ion whose amounts a column such as `Eu (mol%)` holds."""
    ion, rest = take_activator(header[:_LONGEST_CELL])
    is_amount = (squeezed(rest) or "%" in rest) and _AMOUNT.fullmatch(squeezed(rest))
    return ion if ion and is_amount and may_be_measured((ion,)) else None


def activator_columns(table: Table, formulas: str) -> list[str]:
    """Those with such a header, unless they hold amounts; else those of ions, or of an ion's amounts."""
    head = Table(table.frame.head(_SAMPLE))
    hosts = head.texts(formulas)
    cells = {
        name: [(cell, host) for cell, host in zip(head.texts(name), hosts, strict=True) if cell]
        for name in table.frame
        if name != formulas
    }
    named = [
        name
        for name, own in cells.items()
        if _HEADER.fullmatch(header_key(name)) and not (own and all(is_number(cell) for cell, _ in own))
    ]
    if named or "level_4f_ev" in cells:  # a table of levels has a row for every ion
        return named
    return [
        name
        for name, own in cells.items()
        if not _OTHER_ROLE.search(squeezed(name))
        and (2 * sum(_names_activator(*pair) for pair in own) > len(own) or _dosed_ion(name))
    ]


def _cells_of(table: Table, column: str) -> list[str]:
    """A column's activators as text, with the charge that another column gives."""
    if ion := _dosed_ion(column):
        return [
            str(ion) if re.search("[1-9]", fold(cell)) else cell and "none" for cell in table.texts(column)
        ]
    valence = table.find(*(f"{column} {word}" for word in _VALENCE_HEADERS), *_VALENCE_HEADERS)
    if valence is None:
        return table.texts(column)
    charges = map(_CHARGE_CELL.fullmatch, table.texts(valence))
    return [
        cell
        if not (charge and cell.isalpha())
        else f"{cell}{charge[1]}+"
        if charge[1]
        else f"{cell}({charge[2]})"
        for cell, charge in zip(table.texts(column), charges, strict=True)
    ]


def stated_activators(
    table: Table, columns: list[str], hosts: list[str]
) -> tuple[dict[int, tuple[Dopant, ...]], dict[int, str]]:
    """By row: what these columns say, which may be that there is none, and why a cell cannot be read."""
    stated = dict[int, tuple[Dopant, ...]]()
    problems = dict[int, str]()
    for column in columns:
        for row, cell in enumerate(_cells_of(table, column)):
            try:
                if cell:
                    stated[row] = stated.get(row, ()) + _ions_in(cell, hosts[row])
            except NotationError:
                problems[row] = f"{column}: {cell[:_LONGEST_CELL]!r} is no activator ion"
    return stated, problems


def headed_activators(table: Table, formulas: str) -> dict[int, tuple[Dopant, ...]]:
    """By row: those in its section's heading, a title, the sheet's name or the formula column's header."""
    headings = table.headings or [()] * len(table)
    ions = {own: _ions_over((formulas, *own)) for own in set(headings)}
    return {row: ions[own] for row, own in enumerate(headings) if ions[own]} if any(ions.values()) else {}


def _with_amount(ion: Dopant, others: tuple[Dopant, ...]) -> Dopant:
    """An ion with no amount has that of its element elsewhere in its row."""
    dosed = [own for own in (ion, *others) if own.element == ion.element and (own.amount or own.unit)]
    return replace(dosed[0], charge=ion.charge) if dosed else ion


def with_activators(
    hosts: Hosts,
    stated: dict[int, tuple[Dopant, ...]],
    problems: dict[int, str],
    headed: dict[int, tuple[Dopant, ...]],
) -> Hosts:
    """The hosts with the stated activators before those in their formulas, and a note for each problem.

    The `headed` ones are for rows that name none, and give their charge to a row's bare symbol.
    """
    if not (stated or problems or headed):
        return hosts
    phosphors = dict(hosts.phosphors)
    for row, source in enumerate(hosts.source.tolist()):
        if row in hosts.errors or not (source in stated or source in problems or source in headed):
            continue
        phosphor = phosphors.get(row) or Phosphor(hosts.formulas[row], hosts.compositions.as_dict(row))
        elements = {ion.element for ion in (*stated.get(source, ()), *phosphor.activators) if not ion.charge}
        is_silent = not (source in stated or source in problems or phosphor.activators)
        over = [ion for ion in headed.get(source, ()) if is_silent or ion.element in elements]
        ions = (*over, *stated.get(source, ()))
        charged = {ion.element for ion in (*ions, *phosphor.activators) if ion.charge}
        ions = tuple(ion for ion in dict.fromkeys(ions) if ion.charge or ion.element not in charged)
        written = [
            own
            for own in phosphor.activators
            if not any(could_be(own, str(ion)) or str(own) == str(ion) for ion in ions)
        ]
        ions = tuple(_with_amount(ion, (*stated.get(source, ()), *phosphor.activators)) for ion in ions)
        notes = (*phosphor.notes, problems[source]) if source in problems else phosphor.notes
        phosphors[row] = replace(phosphor, activators=(*ions, *written), notes=notes)
    return replace(hosts, phosphors=phosphors)


def doped(hosts: Hosts, activators: tuple[str, ...]) -> Hosts:
    """With these activators in each host that names none."""
    return replace(hosts, doping=read_activators(",".join(activators))) if activators else hosts
