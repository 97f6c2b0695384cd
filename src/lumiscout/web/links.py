"""How a sample travels from one page to the next.

A sample travels as its full notation, or as the ticket of its structure. The user's own values for it go
along, and so does the context: the fields that say which evidence, literature and models to use.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from lumiscout.activators.registry import modelled_among
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import Phosphor, parse
from lumiscout.datasets.atlas.choosing import USUAL, phase_names
from lumiscout.inputs.activators import could_be
from lumiscout.web.forms import Fields

CONTEXT = ("evidence", "literature", "model")
"""The fields that go along from every page to every other."""
Row = Mapping[str, Any]
_PREFIX_OF_PHASE = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "theta": "θ",
    "triclinic": "a",
    "orthorhombic": "o",
    "tetragonal": "t",
    "high-pressure": "HP",
}
"""How a notation writes the atlas's names of polymorphs."""


def context_of(fields: Iterable[tuple[str, str]]) -> Fields:
    return [(name, text) for name, text in fields if name in CONTEXT]


def address(path: str, fields: Fields) -> str:
    return f"{path}?{urlencode(fields)}" if fields else path


def only_sample(notation: str) -> Phosphor | None:
    """The one sample that a notation stands for; None if it stands for several, or cannot be read."""
    try:
        samples = parse(notation)
    except NotationError:
        return None
    return samples[0] if len(samples) == 1 else None


def without_dopants(sample: Phosphor) -> str:
    """The notation of a sample's host, in its polymorph."""
    return f"{sample.polymorph}-{sample.host}" if sample.polymorph else sample.host


def _cell(row: Row, name: str) -> str:
    value = row.get(name)
    return value if isinstance(value, str) else ""


def _in_phase(host: str, phase: str) -> str | None:
    """The notation of a host's polymorph on record. None if no notation can name it."""
    if not phase or phase.endswith(USUAL):
        return host
    name = phase.rstrip("'HL")
    notation = f"{_PREFIX_OF_PHASE.get(name, name)}{phase.removeprefix(name)}-{host}"
    sample = only_sample(notation)
    return notation if sample and phase_names(sample.polymorph) == phase_names(phase) else None


def _typed_sample(row: Row) -> str:
    """The notation of the member of a row's `input` that is its host; "" if its input is no notation."""
    try:
        members = parse(_cell(row, "input"))
    except NotationError:
        return ""
    fitting = [member for member in members if len(members) == 1 or row["host"].endswith(member.host)]
    return fitting[0].notation if fitting else ""


def notation_of(row: Row) -> str | None:
    """The full notation of a row's sample, with the activator that the row is about.

    A row of `known`, of `mine` or of a stored run has no `notation`, which is then put together.
    The result is None for a polymorph that no notation can name.
    """
    dopants = _cell(row, "activator") or _cell(row, "activators")
    notation = _cell(row, "notation") or _typed_sample(row) or _in_phase(row["host"], _cell(row, "phase"))
    sample = only_sample(notation or "")
    if notation is None or sample is None:
        return notation
    if not sample.activators:
        return f"{notation}:{dopants}" if only_sample(f"{notation}:{dopants}") and dopants else notation
    ion = _cell(row, "activator")
    if not ion.endswith("+") or any(could_be(own, ion) for own in sample.activators):
        return notation
    if modelled_among(str(own) for own in sample.activators):
        return f"{notation},{ion}" if ":" in notation else f"{notation}:{ion}"
    return f"{without_dopants(sample)}:{ion}"  # in place of an ion that is not modelled


def _no_values(row: Row) -> Fields:
    return []


@dataclass(frozen=True, eq=False)
class SampleLinks:
    """Gives the address of the host page for a row of a result, such that the page agrees with the row."""

    context: Sequence[tuple[str, str]] = ()
    own_values: Callable[[Row], Fields] = _no_values
    """What the user has measured on a row's sample, by the names of the quantities."""
    structures: Mapping[str, str] = field(default_factory=dict)
    """The ticket of each structure, by the name that rows have as their `input`."""

    def __call__(self, row: Row) -> str:
        if ticket := self.structures.get(_cell(row, "input")):
            dopants = (
                _cell(row, "activator")
                or _cell(row, "notation").partition(":")[2]
                or _cell(row, "activators")
            )
            sample = [("structure", ticket), ("activator", dopants)] if dopants else [("structure", ticket)]
        elif notation := notation_of(row):
            sample = [("host", notation), ("open", "record")] if "phase" in row else [("host", notation)]
        else:  # the host page would be about another form, so only the record can be shown
            return address("/known", [("host", row["host"]), ("activator", row["activator"]), *self.context])
        return address("/", [*sample, *self.own_values(row), *self.context])
