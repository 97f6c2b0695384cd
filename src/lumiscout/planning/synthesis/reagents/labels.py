"""Read a reagent's formula as a bottle or a catalogue spells it, or refuse it.

A label is a dry compound and its water: `Al(NO3)3·9H2O`, `Al(NO3)3 x 9 H2O`, `Al(NO3)3 nonahydrate`. An
assay in brackets may follow: `Eu(NO3)3·xH2O (34.1% Eu)`, or `⁶Li2CO3 (95 at%)`.
"""

import re
from dataclasses import dataclass, replace

from lumiscout.chemistry.compositions import format_amount
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.formula import FormulaParser, Term, composition, nuclides
from lumiscout.chemistry.notation.isotopes import (
    LABEL,
    SUPERSCRIPTS,
    Isotope,
    Isotopes,
    as_shares,
    isotope_masses,
    raised,
    with_labels,
)
from lumiscout.chemistry.notation.phosphors import normalise
from lumiscout.chemistry.notation.spelling import case_hint
from lumiscout.planning.synthesis.target import Amounts, molar_mass

MAX_LENGTH = 120
WATER_G_MOL = molar_mass({"H": 2, "O": 1})
_MOST_WATER = 12
"""Molecules for each atom that is not C, H, N or O. No solid hydrate has more."""
_MOST_ATOMS = 60
"""Of one element. More is a slip, such as Al203."""

_PREFIXES = {
    "hemi": 0.5,
    "mono": 1,
    "sesqui": 1.5,
    "di": 2,
    "hemipenta": 2.5,
    "tri": 3,
    "tetra": 4,
    "penta": 5,
    "hexa": 6,
    "hepta": 7,
    "octa": 8,
    "nona": 9,
    "ennea": 9,
    "deca": 10,
    "dodeca": 12,
    "octadeca": 18,
}
_LIGANDS = {
    r"\((?:OAc|Ac|AcO|ac)\)": "(CH3COO)",
    r"OAc|AcO|(?<=[a-z])Ac": "CH3COO",
    r"acac": "C5H7O2",
    r"O-?i-?Pr|OPr-?i|(?<=\()O-?n?-?Pr(?=\))": "OC3H7",
    r"O-?[nst]?-?Bu": "OC4H9",
    r"OEt": "OC2H5",
    r"OMe": "OCH3",
    r"^TEOS$": "Si(OC2H5)4",
    r"D(?![a-z])": "²H",
}
_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_JOINT = r"(?: ?[·.,+×-] ?| ?[xX] ?(?=[0-9(~]|[xn] ?H)| )"
_COUNTED = rf"\(?(?P<count>{_NUMBER}(?:/[1-9])?)\)?"
_UNCOUNTED = rf"\(?(?:[xXnNyzm]|~ ?{_NUMBER}|{_NUMBER} ?[-~] ?{_NUMBER})\)?"
_H2O = r"(?P<heavy>²)?H ?2 ?O"
_OPEN_HYDRATE = re.compile(
    rf"(?:(?:{_JOINT}{_UNCOUNTED}|(?<=[0-9)])[xn]|x) ?\(?H ?2 ?O\)?|{_JOINT}?\(H2O\)[xn]|[·. ] ?aq\.?"
    r"|,? ?[ (-](?:[xn]-)?(?i:hydrated?)\)?)$"
)
_HYDRATE = re.compile(rf"{_JOINT}(?:{_COUNTED})? ?(?:{_H2O}|\(H2O\)(?P<after>{_NUMBER})?)$")
_BRACKETED_WATER = re.compile(rf"(?<=.)\(H2O\)(?P<after>{_NUMBER})?$")
_NAMED_HYDRATE = re.compile(
    rf",? ?[ (-](?:(?P<prefix>{'|'.join(_PREFIXES)})|(?P<count>{_NUMBER})-)hydrate\)?$", re.IGNORECASE
)
_ANHYDROUS = re.compile(r",? ?[ (](?:anhydrous|anhyd\.?|dry)\)?$", re.IGNORECASE)
_MISSPELT_WATER = re.compile(r"(?:[Hh] ?20|H2o|h2[Oo]|H02|HO2)\)?$")
_NOT_QUITE_WATER = re.compile(r"·[0-9.]*[HO][HO0-9]*$")
_POLYMORPH = re.compile(r"^(?:[α-ω]|alpha|beta|gamma)-")
_ISOTOPE = re.compile(rf"[0-9{SUPERSCRIPTS}]+[A-Z][a-z]?")
_ASSAY = re.compile(
    rf" ?\((?P<percent>{_NUMBER}) ?(?P<atoms>at(?:om)?\.? ?)?(?:wt\.? ?)?% ?(?P<of>[^()]*)\)$"
)
_MASS_NUMBER = re.compile(r"(?P<number>[0-9]{2,3})(?P<symbol>[A-Z][a-z]?)")


@dataclass(frozen=True)
class ReagentLabel:
    """What a label says. `dry` is the formula without water or isotopes, and `amounts` are its elements'.

    `water` is None for an open hydrate, whose label does not say how much it holds.
    """

    dry: str
    amounts: Amounts
    water: float | None = 0.0
    isotopes: Isotopes = ()

    def __str__(self) -> str:
        dry = with_labels(self.dry, self.isotopes)
        if self.water is None:
            return f"{dry}·xH2O"
        return f"{dry}·{format_amount(self.water, 3)}H2O" if self.water else dry


def _number(text: str) -> float:
    numerator, _, denominator = text.replace(",", ".").partition("/")
    return float(numerator) / float(denominator or 1)


def _take_water(text: str) -> tuple[str, float | None]:
    """Split a label into its dry formula and its water."""
    if match := _ANHYDROUS.search(text):
        return text[: match.start()], 0.0
    if match := _NAMED_HYDRATE.search(text):
        water = _PREFIXES[match["prefix"].lower()] if match["prefix"] else _number(match["count"])
        return text[: match.start()], water
    if match := _OPEN_HYDRATE.search(text):
        return text[: match.start()], None
    if match := _HYDRATE.search(text):
        if match["heavy"]:
            raise NotationError("heavy water is not supported")
        return text[: match.start()], _number(match["count"] or match["after"] or "1")
    if match := _BRACKETED_WATER.search(text):
        return text[: match.start()], _number(match["after"] or "1")
    return text, 0.0


def _has_list(terms: list[Term]) -> bool:
    return any(len(term.options) > 1 or any(map(_has_list, term.options)) for term in terms)


def _with_leading_isotope(dry: str) -> str:
    """A number before a lone compound is a mass number, as in 157Gd2O3, if such an isotope exists."""
    match = _MASS_NUMBER.match(dry)
    if match and "·" not in dry and int(match["number"]) in isotope_masses(match["symbol"]):
        return raised(int(match["number"])) + dry[match.end("number") :]
    return dry


def _terms(dry: str) -> list[Term]:
    parser = FormulaParser(dry)
    try:
        terms = parser.parse()
    except NotationError as error:
        hint = case_hint(dry)
        raise NotationError(f"{error}; {hint}" if hint else str(error)) from None
    if parser.unset:
        raise NotationError(f"{min(parser.unset)} has no value: give the formula that is on the label")
    if _has_list(terms):
        raise NotationError("a reagent is one compound: give each element's amount")
    return terms


def _slip(dry: str) -> str:
    """Guess why a formula has far too many atoms of an element."""
    if match := re.search(r"1[01]B(?![a-z])|[67]Li", dry):
        return f"write an isotope with a caret, as in {dry[: match.start()]}^{dry[match.start() :]}"
    if dry.endswith("H2O"):
        return "put a dot before the water, as in Al(NO3)3·9H2O"
    return "is there a digit 0 for the letter O?"


def _enriched_to(label: ReagentLabel, percent: float) -> ReagentLabel:
    """Give the label's one isotope this share. The rest is the commonest other isotope."""
    if len(label.isotopes) != 1 or not 0 < percent <= 100:
        raise NotationError("at% is the share of one isotope, as in ⁶Li2CO3 (95 at%)")
    (own,) = label.isotopes
    others = [number for number in isotope_masses(own.element) if number != own.mass_number]
    if percent == 100 or not others:
        return label
    rest = Isotope(own.element, others[0], round(1 - percent / 100, 9))
    isotopes = sorted([replace(own, share=round(percent / 100, 9)), rest], key=lambda one: one.mass_number)
    return replace(label, isotopes=tuple(isotopes))


def _assayed(label: ReagentLabel, percent: float, assayed_as: str) -> ReagentLabel:
    """Work out an open hydrate's water from its per cent by mass of an element, an oxide or water."""
    if label.water is not None or not assayed_as or not 0 < percent < 100:
        raise NotationError(
            "an assay in brackets is for an open hydrate, as in Eu(NO3)3·xH2O (34.1% Eu). "
            "Write an enrichment as (95 at%), and give a purity under purity"
        )
    dry_mass = molar_mass(label.amounts, label.isotopes)
    if assayed_as in ("H2O", "water"):
        full_mass = dry_mass / (1 - percent / 100)
    else:
        found = composition(_terms(assayed_as))
        element = next((symbol for symbol in found if symbol != "O"), "O")
        if element not in label.amounts:
            raise NotationError(f"the assay is of {element}, which {label.dry} does not hold")
        full_mass = (
            molar_mass(found, label.isotopes) * label.amounts[element] / found[element] * 100 / percent
        )
    if full_mass < dry_mass:
        raise NotationError(f"even dry {label.dry} holds less than {percent:g}% {assayed_as}")
    return replace(label, water=round((full_mass - dry_mass) / WATER_G_MOL, 3))


def _check_water(label: ReagentLabel) -> None:
    heavy_atoms = sum(n for symbol, n in label.amounts.items() if symbol not in ("C", "H", "N", "O"))
    if label.water and label.water > _MOST_WATER * max(heavy_atoms, 1):
        raise NotationError(f"no hydrate of {label.dry} holds {label.water:g} H2O")


def read_label(text: str) -> ReagentLabel:
    """Read a label. Raises `NotationError` if it is misspelt or could mean two things."""
    if len(text) > MAX_LENGTH:
        raise NotationError(f"a reagent may have {MAX_LENGTH} characters, not {len(text):,}")
    text = " ".join(normalise(text).split())
    for short, written_out in _LIGANDS.items():
        text = re.sub(short, written_out, text)
    assay = _ASSAY.search(text)
    if assay:
        text = text[: assay.start()]
    if _MISSPELT_WATER.search(text):
        raise NotationError("water is written H2O, with the capital letter O")
    dry, water = _take_water(_POLYMORPH.sub("", text))
    if _NOT_QUITE_WATER.search(dry):
        raise NotationError("water is written H2O, once and at the end")
    dry = _with_leading_isotope(dry.strip())
    if re.search(r"[0-9)] +[0-9]", dry):
        raise NotationError("two numbers follow each other: put a dot between the parts")
    dry = dry.replace(" ", "")
    terms = _terms(dry)
    amounts = {symbol: n for symbol, n in composition(terms).items() if n > 0}
    if not amounts or max(amounts.values()) > _MOST_ATOMS or re.search(r"[0-9)][0-9]{2}H2O$", dry):
        raise NotationError(f"this is no reagent's formula: {_slip(dry)}")
    isotopes = as_shares(nuclides(terms))
    label = ReagentLabel(_without_isotopes(dry), amounts, water, isotopes)
    if assay and (assay["atoms"] or _ISOTOPE.fullmatch(assay["of"])):
        label = _enriched_to(label, _number(assay["percent"]))
    elif assay:
        label = _assayed(label, _number(assay["percent"]), assay["of"].strip())
    _check_water(label)
    return label


def _without_isotopes(dry: str) -> str:
    """Drop the mass numbers, and turn a mixture such as (⁶Li0.95⁷Li0.05) back into its element."""
    plain = LABEL.sub("", dry)
    return plain if plain == dry else re.sub(r"\(([A-Z][a-z]?)0\.[0-9]+(?:\1[0-9.]+)+\)", r"\1", plain)


_GLUE = "\0"
_CONTINUATIONS = (
    r" ?[·•∙⋅・*∗×=] ?",
    r"(?<=[0-9A-Za-z)\]]) ?[.+-] (?=[0-9xn½(H])| [.+-](?=[0-9xnH])",
    r" [xX] (?=[0-9½(])",
    r",? (?=[xXn~]? ?[0-9½.,/-]* ?[Hh] ?[2₂] ?[Oo0](?![0-9]))",
    r"(?<=[0-9xn½]) (?=H[2₂][O0](?![0-9]))",
    r",? (?=\(?(?i:[a-z0-9-]*hydrated?|anhydrous|anhyd|dry|aq)\b)",
    r" ?\([0-9.,]+ ?[a-z.]* ?%[^()]*\)",
    r" (?=%)",
)


def split_labels(text: str) -> list[str]:
    """Split a list of reagents at spaces, semicolons and commas, but never inside a label or a number."""
    text = " ".join(text.split())
    for pattern in _CONTINUATIONS:
        text = re.sub(pattern, lambda part: part[0].replace(" ", _GLUE), text)
    entries = re.split(rf"[ ;]|(?<![0-9]),(?!{_GLUE})(?![0-9.]*H2O)|,(?![0-9{_GLUE}])", text)
    return [entry.replace(_GLUE, " ") for entry in entries if entry]
