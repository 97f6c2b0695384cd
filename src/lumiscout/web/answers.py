"""Host queries, which the page and the API answer alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

import pandas as pd

from lumiscout.chemistry.crystals.structures import Crystal, read_crystals
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.errors import InputError
from lumiscout.inputs.literature import Literature
from lumiscout.io.files import Upload
from lumiscout.physics.stopping import DEFAULT_KEV
from lumiscout.prediction.known import known
from lumiscout.prediction.levels import Levels, levels
from lumiscout.prediction.model import Model
from lumiscout.prediction.predict import predict
from lumiscout.report.blocks.view import View
from lumiscout.report.views.predict import MAX_COMPARED, hosts_view
from lumiscout.web.links import notation
from lumiscout.web.queries import GIVABLE, MAX_HOSTS, KnownQuery

Structures = Sequence[Crystal | Upload]


def _check(counts: Iterable[int], limit: int, noun: str) -> None:
    """Stops counting at the limit."""
    if any(total > limit for total in accumulate(counts)):
        raise InputError(f"that is more than the limit here of {limit:,} {noun}: use a screen")


def _members(text: str) -> int:
    try:
        return len(parse(text))
    except NotationError:
        return 1


@dataclass(frozen=True)
class _Typed:
    """The library reads this as a formula, where it would first try a plain text as the name of a file."""

    text: str

    def __str__(self) -> str:
        return self.text


def _typed(texts: Sequence[str]) -> list[_Typed]:
    _check(map(_members, texts), MAX_HOSTS, "hosts")
    return list(map(_Typed, texts))


def look_up(query: KnownQuery) -> pd.DataFrame:
    _check(map(_members, query.host), MAX_HOSTS, "hosts")
    return known(query.host or None, **query.model_dump(exclude={"host", "format"}))


def _by_quantity(given: Mapping[str, Any] | None) -> dict[str, Any]:
    return {
        GIVABLE[keyword].name if keyword in GIVABLE else keyword: value
        for keyword, value in (given or {}).items()
    }


def check_structures(files: Sequence[Upload]) -> None:
    cells = (len(re.findall(rb"(?i)_cell[._]length_a", file.data)) or 1 for file in files)
    _check(cells, MAX_COMPARED, "structures")


def read_structures(files: Sequence[Upload]) -> list[Crystal | Upload]:
    """Each structure, read once. A file that fails stays as it is, for `predict` to give the reason."""
    check_structures(files)
    crystals: list[Crystal | Upload] = []
    for file in files:
        results = [result for _, result in read_crystals(file)]
        read = [result for result in results if isinstance(result, Crystal)]
        crystals += read if len(read) == len(results) else [file]
    return crystals


@dataclass(frozen=True)
class Answers:
    """`models` are those that the server was started with."""

    models: Sequence[Model] = ()
    evidence: str = "all"
    literature: Literature = field(default_factory=Literature)
    activator: str | None = None
    """For the hosts that name none."""

    def using(self, evidence: str, activator: str | None = None) -> "Answers":
        return replace(self, evidence=evidence, activator=activator)

    @property
    def _settings(self) -> dict[str, Any]:
        return {
            "model": self.models,
            "evidence": self.evidence,
            "literature": self.literature,
            "activator": self.activator,
        }

    def predict(
        self, texts: Sequence[str], given: Mapping[str, Any] | None = None, energy: float = DEFAULT_KEV
    ) -> pd.DataFrame:
        return predict(_typed(texts), given=_by_quantity(given), energy=energy, **self._settings)

    def levels(self, texts: Sequence[str], given: Mapping[str, Any]) -> Levels:
        return levels(_typed(texts), **self._settings, **given)

    def structure_levels(self, crystals: Structures, given: Mapping[str, Any]) -> Levels:
        return levels(list(crystals), **self._settings, **given)

    def structures(
        self, crystals: Structures, given: Mapping[str, Any] | None = None, sites: bool = False
    ) -> pd.DataFrame:
        return predict(list(crystals), given=_by_quantity(given), sites=sites, **self._settings)

    def scheme(self, frame: pd.DataFrame, given: Mapping[str, Any], crystal: Crystal | None) -> Levels:
        """The levels for rows of `predict` that have an answer: of formulas, or the one of a structure."""
        if crystal:
            result = self.structure_levels([crystal], given)
        else:
            rows = zip(frame.host, frame.activators, frame.input, strict=True)
            result = levels([_Typed(notation(*row)) for row in rows], **self._settings, **given)
        if error := next(filter(None, result.hosts.error), ""):
            raise InputError(error)
        return result

    def view(self, frame: pd.DataFrame, given: Mapping[str, Any], crystals: Structures = ()) -> View:
        """One host with its whole level diagram, or several side by side."""
        read = [crystal for crystal in crystals if isinstance(crystal, Crystal)]
        scheme = None
        own = [crystal for crystal in read if crystal.name in set(frame.input)]
        if len(frame) == 1 and not frame.error.iloc[0] and len(own) == min(len(crystals), 1):
            scheme = self.scheme(frame, given, own[0] if own else None)
        return hosts_view(
            frame, lambda: scheme, lambda: self.structures(read, given, sites=True) if read else None
        )
