"""What cards and weighing sheets say of a dopant's site."""

import re

from lumiscout.chemistry.lattice.lattices import SOURCE_NAMES, SiteSource

_BASES = {
    SiteSource.GIVEN: "as you set it",
    SiteSource.STRUCTURE: "by your structure",
    SiteSource.FETCHED: "by the fetched structure",
    SiteSource.ATLAS: "by the atlas's structure type (model-labelled)",
    SiteSource.FORMULA: "by the structure type recognised from the formula",
    SiteSource.GUESS: "a guess, as the host's sites are not known",
}
_ELEMENT = re.compile(r"[A-Z][a-z]?")


def site_basis(source_name: str) -> str:
    """Return what a site rests on, from the text of its `_from` column."""
    return _BASES[SiteSource(SOURCE_NAMES.tolist().index(source_name))]


def site_element(site: str) -> str:
    """Return the element of a site such as "Ga3+" or "Ga1 (O6)"."""
    return _ELEMENT.findall(site)[0]


def how_to_set(ion: str, site: str) -> str:
    """Return the notation that puts an ion on a site: "Cr3+@Ga"."""
    return f"{ion}@{site_element(site)}"


def site_remark(ion: str, site: str, source_name: str, other_site: str) -> str:
    """Return a site with what it rests on, and its alternative.

    >>> site_remark("Cr3+", "Zr4+", "structure", "Mg2+")
    'Zr4+, by your structure; it may take Mg2+ instead (write Cr3+@Mg)'
    """
    remark = f"{site or 'none'}, {site_basis(source_name)}"
    if other_site:
        alternative = f"{other_site} instead" if site else other_site
        return f"{remark}; it may take {alternative} (write {how_to_set(ion, other_site)})"
    if site and source_name == SOURCE_NAMES[SiteSource.GUESS]:
        return f"{remark}; no other cation is near its size"
    return remark
