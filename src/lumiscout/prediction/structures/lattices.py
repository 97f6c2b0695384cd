"""Find out what is known of some hosts' lattices, from the best source down."""

from collections.abc import Sequence

import numpy as np

from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.lattices import Lattices, SiteSource, space_groups_of
from lumiscout.datasets.atlas.evidence import admitted
from lumiscout.datasets.atlas.table import CITED, LABELLED
from lumiscout.prediction.structures.atlas_types import atlas_types, solid_solution_types
from lumiscout.prediction.structures.coordination_guess import guess_coordination
from lumiscout.prediction.structures.fetched import fetched_crystals, has_fetched_crystals


def _add_own_structures(lattices: Lattices, crystals: Sequence[Crystal | None]) -> None:
    for row, crystal in enumerate(crystals):
        if crystal is not None:
            from lumiscout.chemistry.crystals.sites import site_rows

            sites = site_rows(crystal, framework=True)
            lattices.add_structure(row, sites, crystal.space_group, SiteSource.STRUCTURE)


def _add_fetched_structures(lattices: Lattices, rows: np.ndarray, of_atlas: np.ndarray) -> None:
    ions = lattices.ions[rows]
    expected = np.where(of_atlas[rows] == "", Lattices.from_formulas(ions).type_names, of_atlas[rows])
    for place, crystal in fetched_crystals(ions.compositions, expected).items():
        row = int(rows[place])
        lattices.add_structure(row, crystal.sites, crystal.space_group, SiteSource.FETCHED)
        # A crystal cannot show a type that is not declared, so the atlas's name for it stays.
        if of_atlas[row] and not lattices.type_names[row] and not space_groups_of(of_atlas[row]):
            lattices.type_names[row] = of_atlas[row]
            lattices.type_sources[row] = SiteSource.ATLAS


def find_lattices(
    ions: Ions,
    crystals: Sequence[Crystal | None] = (),
    polymorphs: Sequence[str] = (),
    evidence: str = "all",
) -> Lattices:
    """Return each host's structure type and the coordination of its cations.

    The sources are, in order: the user's structure, a fetched one, the atlas's type, a type recognised from
    the formula, and the learned guess.

    Parameters
    ----------
    ions
        The hosts.
    crystals
        For each host its structure or None. It may be empty.
    polymorphs
        For each host the polymorph that the user named, or "". It may be empty. A fetched structure and a
        recognised type are those of a formula's usual form, so they are not used for a named one.
    evidence
        With "cited" the atlas's types are left out, and with "none" the fetched structures too.

    Examples
    --------
    >>> from lumiscout.chemistry.batch import to_compositions
    >>> from lumiscout.chemistry.ions import balance
    >>> find_lattices(balance(to_compositions(["La2ZrMgO6"]))).type_names.tolist()
    ['perovskite']
    """
    lattices = Lattices.unknown(ions, guess_coordination)
    is_named = np.zeros(len(ions), dtype=bool)
    is_named[: len(polymorphs)] = [bool(polymorph) for polymorph in polymorphs]

    def unnamed_rows() -> np.ndarray:
        rows = lattices.open_rows
        return rows[~is_named[rows] & (lattices.type_names[rows] == "")]

    uses_atlas = LABELLED in admitted(evidence)
    of_atlas = atlas_types(ions.compositions, polymorphs) if uses_atlas else np.full(len(ions), "", object)
    _add_own_structures(lattices, crystals)
    if CITED in admitted(evidence) and has_fetched_crystals():
        _add_fetched_structures(lattices, unnamed_rows(), of_atlas)
    if uses_atlas:
        lattices.add_named_types(np.arange(len(ions)), of_atlas, SiteSource.ATLAS)
        if len(rows := unnamed_rows()):
            lattices.add_named_types(rows, solid_solution_types(ions[rows]), SiteSource.ATLAS)
    if len(rows := unnamed_rows()):
        lattices.add_recognised_types(rows)
    return lattices
