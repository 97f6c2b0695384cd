"""From the terms of a formula as it was written to those of the host as it is printed."""

from lumiscout.chemistry.elements import ANION_FORMERS, LANTHANIDES
from lumiscout.chemistry.notation.formula import Term, composition, is_whole, render
from lumiscout.chemistry.notation.substitution import anions_of, is_large

SMALLEST_AMOUNT = 5e-7
"""What is less would be printed as 0."""


def flatten(terms: list[Term], choice: dict[int, int]) -> list[Term]:
    """Fresh terms without lists or members. `choice` picks each list's option, by the term's `id`.

    The members of a mixture are added up, cations first. Water stays a group of its own.
    """
    water = [term for term in terms if term.member and render(term.options[0]) == "H2O"]
    solids = [term for term in terms if term not in water]
    mixture = _is_mixture(solids)
    flat = _expand(solids, choice, mixture)
    if mixture and flat:
        flat = _in_order(_merged(flat))
    flat += _expand(water, choice, True)
    return [term if term.amount > SMALLEST_AMOUNT else Term(term.symbol, 0, term.options) for term in flat]


def _is_mixture(terms: list[Term]) -> bool:
    """3CaO·Al2O3 and (Y2O3)0.9(Al2O3)0.1 are mixtures; (NH4)2(SO4) is not."""
    if len(terms) < 2 or any(term.symbol for term in terms):
        return False
    if any(term.member for term in terms):
        return True
    parts = [*terms, *(part for term in terms for part in term.options[0])]
    return not all(part.amount and is_whole(part.amount) for part in parts) and all(map(_is_compound, terms))


def _are_compounds(member: list[Term]) -> bool:
    """Whether a member's own brackets only wrap compounds, as in 0.9(BaTiO3)."""
    return len(member) == 1 or _is_mixture(member)


def _is_compound(bracket: Term) -> bool:
    last = bracket.options[0][-1]
    return last.member or bool(last.options) or (len(bracket.options[0]) > 1 and last.symbol in ANION_FORMERS)


def _expand(terms: list[Term], choice: dict[int, int], compounds: bool) -> list[Term]:
    """Only brackets around whole amounts stay, as in (PO4)3, and not if they hold a mixture's `compounds`."""
    flat = []
    for term in terms:
        if term.symbol:
            flat.append(Term(term.symbol, term.amount))
            continue
        compound = compounds or term.member
        options = [term.options[choice[id(term)]]] if id(term) in choice else term.options
        for option in options:
            inner = _expand(option, choice, compound and _are_compounds(option))
            amount = term.amount / len(options)
            present = [part for part in inner if part.amount > SMALLEST_AMOUNT]
            if compound and not amount:  # an absent member names no activator, but for xEu2O3
                flat += [Term(s, 0) for s in composition(inner) if s in LANTHANIDES or s in ANION_FORMERS]
            elif _stays_bracketed(present, compound):
                flat += [Term("", amount, [present]), *(part for part in inner if not part.amount)]
            else:
                flat += [Term(part.symbol, part.amount * amount, part.options) for part in inner]
    return flat


def _stays_bracketed(terms: list[Term], compound: bool) -> bool:
    if compound:
        return render(terms) == "H2O"
    return len(terms) > 1 and all(is_whole(term.amount) for term in terms)


def _in_order(terms: list[Term]) -> list[Term]:
    """Large cations, small cations, brackets, anions."""
    anions = anions_of(composition(terms))
    cations = [term for term in terms if term.symbol and term.symbol not in anions]
    cations.sort(key=lambda term: not is_large(term.symbol))
    return (
        cations + [term for term in terms if term.options] + [term for term in terms if term.symbol in anions]
    )


def _merged(terms: list[Term]) -> list[Term]:
    """Each element, and each kind of bracket, once."""
    merged: dict[str, Term] = {}
    for term in terms:
        name = term.symbol or f"({render(term.options[0])})"
        merged.setdefault(name, Term(term.symbol, 0, term.options)).amount += term.amount
    return list(merged.values())


def rewrite(terms: list[Term], host: dict[str, float]) -> list[Term]:
    """Flat terms with the amounts of `host`, in their order, and with the brackets that did not change.

    Among decimals each element stands once, because O1.5SiO2 would read as an adduct.
    """
    written = composition(terms)
    changed = {symbol for symbol, amount in written.items() if host.get(symbol, 0) != amount}
    opened = []
    for term in terms:
        if term.options and term.amount and not changed.isdisjoint(composition([term])):
            opened += [Term(symbol, amount) for symbol, amount in composition([term]).items()]
        elif term.amount:
            opened.append(term)
    if changed or not all(is_whole(term.amount) for term in opened):
        opened = _merged(opened)
    result = [
        Term(term.symbol, round(host[term.symbol], 13)) if term.symbol in changed else term
        for term in opened
        if term.symbol in host or term.options
    ]
    return flatten(result, {}) if _is_mixture(result) else result
