"""The functional of a run of pw.x, with all else that keeps it from being compared with another."""

import re

from ase.units import Bohr

from lumiscout.abinitio.runs import UNKNOWN_U, Functional, charge_of_cell

REAL = r"-?\d+\.\d+"
# The indices of exchange, correlation and their gradient corrections, as pw.x prints them.
_BASES: dict[tuple[int, ...], str] = {
    (1, 4, 3, 4): "PBE",
    (1, 4, 12, 4): "PBE",
    (6, 4, 8, 4): "PBE",
    (1, 4, 10, 8): "PBEsol",
    (1, 1, 0, 0): "LDA",
}
_SCREENED_EXCHANGE = 12
_USUAL_SCREENING = "0.106"  # 1/bohr
_ADDITIONS = {
    "with spin-orbit": "SOC",
    "Adding external electric field": "field",
    "Using Berry phase electric field": "field",
    "External magnetic field": "magnetic field",
}
_HUBBARD = re.compile(
    r"Hubbard (?:projectors|parameters|energy)|lda_plus_u *= *T|(?:LDA|DFT)\+U\S* calculation"
)
_OLD_COLUMNS = ("U", "alpha", "J0", "beta")


def _hubbard_terms(text: str, symbols: list[str]) -> list[tuple[str, str, str]]:
    """The name, subject and value of each parameter, in any of the ways that pw.x prints them."""
    terms = re.findall(rf"\b(U|J0?|B|E[23]|[Aa]lpha|[Bb]eta)\( *(\S+)\) *= *({REAL})", text)
    for shell, values in re.findall(r"\bU\((\S+)\)\n((?: *spin-channel.*\n)+)", text):  # one U per orbital
        terms += [("U", f"{shell}/{n}", value) for n, value in enumerate(re.findall(REAL, values), 1)]
    for table in re.findall(r"atomic species +L +U +alpha.*\n((?:.+\n)+)", text):  # up to version 7.0
        for label, _, *values in map(str.split, table.splitlines()):
            terms += [(name, label, value) for name, value in zip(_OLD_COLUMNS, values, strict=False)]
    # DFT+U+V numbers the atoms of 27 cells, and calls U the V of an atom with itself.
    for first, second, value in re.findall(rf"\n *(\d+) +(\d+) +{REAL} +V = +({REAL})", text):
        pair = sorted(symbols[(int(index) - 1) % len(symbols)] for index in (first, second))
        terms.append(("U", pair[0], value) if first == second else ("V", "-".join(pair), value))
    return terms


def _hubbard(text: str, symbols: list[str]) -> list[str]:
    if not _HUBBARD.search(text):
        return []
    terms = _hubbard_terms(text, symbols)
    named = {f"{name}({subject} {float(value):g})" for name, subject, value in terms if float(value)}
    return sorted(named) if terms else [UNKNOWN_U]


def _charge(text: str, symbols: list[str]) -> list[str]:
    table = re.findall(r"atomic species +valence.*\n((?:.+\n)+)", text)[-1]
    valences = {label: float(valence) for label, valence, *_ in map(str.split, table.splitlines())}
    labels = re.findall(r"\d +(\S+) +tau\(", text)[: len(symbols)]
    electrons = float(re.findall(rf"number of electrons *= *({REAL})", text)[-1])
    return charge_of_cell(sum(valences[label] for label in labels), electrons)


def read_functional(text: str, symbols: list[str]) -> Functional:
    """`symbols` are the elements of the run's atoms, in its order."""
    name, indices = re.findall(r"Exchange-correlation *= *([^(\n]*)\s*\(([-\d ]+)\)", text)[-1]
    numbers = tuple(map(int, indices.split()))
    base = _BASES.get(numbers[:4]) if not any(numbers[4:]) else None
    share = re.findall(rf"EXX-fraction *= *({REAL})", text)
    # pw.x prints two decimals of the share, and all of it only where the input changed it.
    share = re.findall(rf"EXX fraction changed: *({REAL})", text) or share
    screening = re.findall(rf"EXX Screening parameter changed: *({REAL})", text) or [_USUAL_SCREENING]
    switches = [addition for words, addition in _ADDITIONS.items() if words in text]
    is_screened = bool(share) and numbers[2] == _SCREENED_EXCHANGE
    return Functional(
        base=base or " ".join(name.split()),
        exact_exchange=round(float(share[-1]), 3) if share else 0,
        screening=round(float(screening[-1]) / Bohr, 3) if is_screened else 0,
        additions=(*_hubbard(text, symbols), *switches, *_charge(text, symbols)),
    )
