"""The sites that a user sets for the dopants of a batch of hosts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.elements import NUMBER, SYMBOLS
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.choice import DopantSites
from lumiscout.chemistry.lattice.dopant_fit import DopantIon
from lumiscout.chemistry.lattice.lattices import Lattices
from lumiscout.chemistry.lattice.set_sites import check_sites, sites_set_by
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.chemistry.notation.phosphors import normalise
from lumiscout.chemistry.sample import Sample
from lumiscout.errors import InputError, UsageError

_NO_DOPANT = "site needs a dopant: name one behind the colon, or as the activator"
_SITE = re.compile(r"@? ?([A-Za-z]{1,2}) ?(?:[1-6]?\+)?(?:[ -]site)?")


def site_in(text: str) -> str:
    """Return the element in a text such as "Ga", "ga3+" or "Ga site", or "" if it names none."""
    match = _SITE.fullmatch(normalise(text[:100]))
    symbol = match[1].capitalize() if match else ""
    return symbol if symbol in NUMBER else ""


def read_site(text: str) -> str:
    """Return the element that a `site` option names. Raises `UsageError`."""
    if not (site := site_in(text)):
        raise UsageError(f"site is the element that the dopant replaces, such as Ga, and not {text[:100]!r}")
    return site


def on_site(dopants: tuple[Dopant, ...], site: str) -> tuple[Dopant, ...]:
    """Return the dopants with the first one on a site, unless its notation has set one."""
    if not (site and dopants) or dopants[0].site:
        return dopants
    return replace(dopants[0], site=site), *dopants[1:]


def with_site(hosts: Hosts, text: str | None) -> Hosts:
    """Return the hosts with the first dopant of each on the site that a `site` option names."""
    if not text:
        return hosts
    site = read_site(text)
    phosphors = {}
    for row, phosphor in hosts.phosphors.items():
        phosphors[row] = replace(phosphor, activators=on_site(phosphor.activators, site))
    if not (hosts.doping or hosts.errors or any(phosphor.activators for phosphor in phosphors.values())):
        raise UsageError(_NO_DOPANT)
    return replace(hosts, phosphors=phosphors, doping=on_site(hosts.doping, site))


def samples_with_site(samples: list[Sample], text: str | None) -> list[Sample]:
    """Return the samples with the first dopant of each on the site that a `site` option names."""
    if not text:
        return samples
    site = read_site(text)
    if not any(sample.phosphor is None or sample.phosphor.activators for sample in samples):
        raise UsageError(_NO_DOPANT)
    placed = []
    for sample in samples:
        phosphor = sample.phosphor
        if phosphor:
            phosphor = replace(phosphor, activators=on_site(phosphor.activators, site))
        placed.append(replace(sample, phosphor=phosphor))
    return placed


def set_sites(hosts: Hosts) -> list[dict[str, str]]:
    """Return for each host, by a dopant's element, the cation that it is set to replace; or [] if none is."""
    by_row = {}
    for row, phosphor in hosts.phosphors.items():
        by_row[row] = sites_set_by(hosts.dopants(row), phosphor.written, phosphor.composition)
    otherwise = sites_set_by(hosts.doping, {}, {})
    if not otherwise and not any(by_row.values()):
        return []
    return [by_row.get(row, otherwise) for row in range(len(hosts))]


def sites_of_element(by_host: Sequence[Mapping[str, str]], element: str) -> dict[int, str]:
    """Return by row the cation that `set_sites` has one dopant replace."""
    return {row: own[element] for row, own in enumerate(by_host) if element in own}


def site_amounts(hosts: Hosts, ions: Ions, dopant: DopantIon) -> np.ndarray:
    """Return the amount per formula unit that a dopant's per cent refers to, as far as the formula tells.

    It is that of the cations on the dopant's site or, as in a recipe, that of all cations if it has none.
    """
    sites = DopantSites(
        Lattices.from_formulas(ions), dopant, sites_of_element(set_sites(hosts), dopant.element)
    )
    counted = np.where(sites.replaced.any(axis=1, keepdims=True), sites.replaced, ions.charges > 0)
    return (ions.compositions.amounts * counted).sum(axis=1)


def site_errors(hosts: Hosts, ions: Ions) -> dict[int, str]:
    """Return the reason for each row whose dopant is set to replace what is none of its cations."""
    is_set_for_all = any(dopant.site for dopant in hosts.doping)
    errors = {}
    for row in range(len(hosts)) if is_set_for_all else hosts.phosphors:
        dopants = hosts.dopants(row)
        if any(dopant.site for dopant in dopants):
            try:
                check_sites(dopants, [SYMBOLS[z] for z in ions.z[row, ions.charges[row] > 0]])
            except InputError as error:
                errors[row] = str(error)
    return errors
