"""What the user is looking for."""

from typing import Any

from lumiscout.errors import UsageError
from lumiscout.screening.criteria.criterion import Criterion
from lumiscout.screening.criteria.registry import CRITERIA, wish_options
from lumiscout.screening.criteria.requirements import Requirements

_IN_THE_TITLE = {"activator", "colour", "scintillator"}


class Wish(Requirements):
    """An attribute for each of `wish_options`. Lists may be given as one text: `ban="Lu, Sc"`.

    With no `activator`, the first option that implies one decides. Failing that, each host is judged for
    the activator that suits it best. `asked` has the values that differ from their defaults.
    """

    def __init__(self, activator: str | None = None, **values: Any) -> None:
        super().__init__(wish_options(), {"activator": activator, **values})
        for criterion in CRITERIA:
            if objection := criterion.objection(self):
                raise UsageError(objection)

    def __repr__(self) -> str:
        keywords = [f"{name}={value!r}" for name, value in self.asked.items()]
        return f"Wish({', '.join(keywords)})"

    @property
    def criteria(self) -> dict[str, Criterion]:
        """The criteria that the wish calls for, by their labels."""
        return {label: criterion for criterion in CRITERIA if (label := criterion.label(self))}

    def describe(self) -> str:
        """Give the wish in a line: "Green Eu2+ phosphor, oxide, not reported"."""
        parts = [self._title()]
        not_in_the_title = self.asked.keys() - _IN_THE_TITLE
        for label, criterion in self.criteria.items():
            if any(option.name in not_in_the_title for option in criterion.options):
                parts.append(label)
        if self.allow:
            parts.append(f"allowing {' and '.join(self.allow)}")
        line = ", ".join(parts)
        return line[0].upper() + line[1:]

    def _title(self) -> str:
        if self.scintillator:
            use = "scintillator"
        elif self.window or self.chip_nm:
            use = "phosphor"
        else:
            use = "host"
        ions = " or ".join(activator.name for activator in self.activators)
        return " ".join(filter(None, [self.colour, ions, use]))
