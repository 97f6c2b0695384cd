"""The structure types of a question's hosts, and the site of each activator in them."""

from dataclasses import dataclass, field
from functools import cached_property

from lumiscout.activators.activator import Activator
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.choice import DopantSites
from lumiscout.chemistry.lattice.lattices import Lattices
from lumiscout.inputs.dopant_sites import sites_of_element
from lumiscout.inputs.given import Given
from lumiscout.prediction.structures.lattices import find_lattices


@dataclass(frozen=True, eq=False)
class HostSites:
    """Nothing is worked out until it is read, since a screen for Eu2+ needs it for its shortlist only."""

    ions: Ions
    given: Given
    evidence: str
    """The mode of evidence: "all", "cited" or "none"."""
    _chosen: dict[str, DopantSites] = field(default_factory=dict)

    @cached_property
    def lattices(self) -> Lattices:
        return find_lattices(self.ions, self.given.crystals, self.given.polymorphs, self.evidence)

    def of(self, activator: Activator) -> DopantSites:
        """Return where an activator goes in each host."""
        if activator.name not in self._chosen:
            set_sites = sites_of_element(self.given.set_sites, activator.element)
            self._chosen[activator.name] = DopantSites(self.lattices, activator.dopant, set_sites)
        return self._chosen[activator.name]
