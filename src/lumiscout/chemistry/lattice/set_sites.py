"""The sites that a user's notation sets: by `@`, or by the room that its formula leaves for a dopant."""

from collections.abc import Collection, Mapping

from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.chemistry.notation.substitution import LIKE_RADIUS, MARGIN, cations_of, misfit, radius
from lumiscout.errors import InputError


def check_sites(dopants: tuple[Dopant, ...], cations: Collection[str]) -> None:
    """Raise `InputError` if a dopant is set to replace what is none of its host's cations."""
    for dopant in dopants:
        if dopant.site and dopant.site not in cations:
            choices = ", ".join(sorted(cations))
            raise InputError(f"{dopant} cannot replace {dopant.site}: this host's cations are {choices}")


def sites_set_by(
    dopants: tuple[Dopant, ...], written: Mapping[str, float], host: Mapping[str, float]
) -> dict[str, str]:
    """Return, by a dopant's element, the cation that the notation has it replace.

    Parameters
    ----------
    dopants
        The notation's dopants.
    written
        The amounts before the colon. In La2Mg0.98Cr0.02ZrO6 they leave room on the site of Mg.
    host
        The host with its sites full.

    Examples
    --------
    >>> sites_set_by((Dopant("Cr"),), {"Mg": 0.98, "Zr": 1, "O": 3}, {"Mg": 1, "Zr": 1, "O": 3})
    {'Cr': 'Mg'}
    """
    sites = {dopant.element: dopant.site for dopant in dopants if dopant.site}
    if not written or written == host:
        return sites
    short = [cation for cation in cations_of(dict(host)) if written.get(cation, 0) * MARGIN < host[cation]]
    elements = sorted({dopant.element for dopant in dopants} - set(host))
    behind_colon = [element for element in elements if not written.get(element)]
    deficit = sum(host[cation] - written.get(cation, 0) for cation in short)
    has_spare_room = deficit > MARGIN * sum(written.get(element, 0) for element in elements)
    for element in elements:
        own = short
        if element in behind_colon:
            # It takes only room that is left, and that suits no other dopant better.
            own = [cation for cation in short if has_spare_room and _suits_best(element, cation, elements)]
        if own:
            nearest = min(own, key=lambda cation: misfit(element, cation))
            sites.setdefault(element, _most_plentiful(nearest, own, written, host))
    return sites


def _suits_best(element: str, cation: str, elements: list[str]) -> bool:
    return element == min(elements, key=lambda other: misfit(other, cation))


def _most_plentiful(
    cation: str, short: list[str], written: Mapping[str, float], host: Mapping[str, float]
) -> str:
    """Of the cations that gave up the same share as this one, and so share its site, the commonest."""
    share = written.get(cation, 0) / host[cation]
    alike = [other for other in short if abs(written.get(other, 0) / host[other] - share) < MARGIN - 1]
    alike = [other for other in alike if abs(radius(other) - radius(cation)) < LIKE_RADIUS]
    return max(alike, key=lambda other: (round(host[other], 6), other == cation))
