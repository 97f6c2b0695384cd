"""What the user is looking for."""

from typing import Any

import numpy as np

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import ACTIVATORS, default_activators
from lumiscout.declarations.typed import Window
from lumiscout.errors import UsageError
from lumiscout.screening.criteria.criterion import Criterion
from lumiscout.screening.criteria.registry import CRITERIA, wish_options

_IN_THE_TITLE = {"activator", "colour", "scintillator"}


class Wish:
    """An attribute for each of `wish_options`. Lists may be given as one text: `ban="Lu, Sc"`.

    With no `activator`, the first option that implies one decides. Failing that, each host is judged for
    the activator that suits it best. `asked` has the values that differ from their defaults.
    """

    def __init__(self, activator: str | None = None, **values: Any) -> None:
        options = wish_options()
        values = {"activator": activator, **values}
        if unknown := values.keys() - options.keys():
            raise UsageError(f"screen has no keyword {min(unknown)!r}")
        self.asked: dict[str, Any] = {}
        for name, option in options.items():
            value = option.default if values.get(name) in (None, "") else option.clean(values[name])
            setattr(self, name, value)
            if value != option.default:
                self.asked[name] = value
        self.scintillator: bool = self.scintillator or self.min_yield is not None
        for criterion in CRITERIA:
            if objection := criterion.objection(self):
                raise UsageError(objection)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a wish has no option {name!r}")

    def __repr__(self) -> str:
        return f"Wish({', '.join(f'{name}={value!r}' for name, value in self.asked.items())})"

    @property
    def activators(self) -> tuple[Activator, ...]:
        implied = [option.implies for name, option in wish_options().items() if name in self.asked]
        name = self.activator or next(filter(None, implied), None)
        return (ACTIVATORS[name],) if name else tuple(ACTIVATORS[name] for name in default_activators())

    @property
    def criteria(self) -> dict[str, Criterion]:
        """Those that it calls for, by their labels."""
        return {label: criterion for criterion in CRITERIA if (label := criterion.label(self))}

    @property
    def window(self) -> Window | None:
        """The emission peaks that are wanted, in nm. Those of a colour are for a band of the usual shape."""
        if not self.colour:
            return self.peak_nm
        low, high = self.activators[0].band(np.nan).window(self.colour)
        return Window(round(float(low)), round(float(high)))

    @property
    def must_shine(self) -> bool:
        """Whether hosts go in which the activator is not expected to emit; otherwise they only rank low."""
        return not self.verdict and len(self.activators) == 1

    def allows(self, safeguard: str) -> bool:
        return safeguard in self.allow or "all" in self.allow

    def describe(self) -> str:
        """The wish in a line: "Green Eu2+ phosphor, oxide, not reported"."""
        use = "scintillator" if self.scintillator else "phosphor" if self.window or self.chip_nm else "host"
        title = " ".join(filter(None, [self.colour, " or ".join(a.name for a in self.activators), use]))
        more = self.asked.keys() - _IN_THE_TITLE
        labels = [label for label, c in self.criteria.items() if any(o.name in more for o in c.options)]
        lifted = [f"allowing {' and '.join(self.allow)}"] if self.allow else []
        line = ", ".join([title, *labels, *lifted])
        return line[0].upper() + line[1:]
