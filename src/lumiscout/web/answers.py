"""Host queries, which the page and the API answer alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lumiscout.chemistry.structures import Crystal, read_crystals
from lumiscout.errors import InputError
from lumiscout.io.files import Upload
from lumiscout.physics.stopping import DEFAULT_KEV
from lumiscout.prediction.levels import Levels, levels
from lumiscout.prediction.model import Model
from lumiscout.prediction.predict import predict
from lumiscout.report.document import View
from lumiscout.report.host_sections import MAX_COMPARED, hosts_view
from lumiscout.web.queries import MAX_HOSTS, formula_table

Structures = Sequence[Crystal | Upload]
_PLACED = r"^(?:[vc]bm_|edges_from|given$)|_(?:level|verdict|reason|promising|below|above)"


def with_levels(frame: pd.DataFrame, result: Levels) -> pd.DataFrame:
    """Rows of `predict` with the levels and verdicts that measured values gave the same hosts."""
    return frame.assign(**result.hosts.filter(regex=_PLACED).filter(list(frame)))


def _few(count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"that is {count:,} hosts, and the limit here is {limit:,}: use a screen")


def read_structures(files: Sequence[Upload]) -> list[Crystal | Upload]:
    """Each structure, read once. A file that fails stays as it is, for `predict` to give the reason."""
    _few(sum(len(re.findall(rb"(?i)_cell[._]length_a", file.data)) or 1 for file in files), MAX_COMPARED)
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

    def predict(
        self, texts: Sequence[str], given: Mapping[str, Any] | None = None, energy: float = DEFAULT_KEV
    ) -> pd.DataFrame:
        table = formula_table(texts).assign(**{f"given_{n}_ev": v for n, v in (given or {}).items()})
        frame = predict(input=table, column="host", model=self.models, energy=energy)
        _few(len(frame), MAX_HOSTS)
        return frame

    def levels(self, texts: Sequence[str], given: Mapping[str, Any]) -> Levels:
        result = levels(input=formula_table(texts), column="host", model=self.models, **given)
        _few(len(result.hosts), MAX_HOSTS)
        return result

    def structure_levels(self, crystals: Structures, given: Mapping[str, Any]) -> Levels:
        return levels(list(crystals), model=self.models, **given)

    def structures(self, crystals: Structures) -> pd.DataFrame:
        return predict(list(crystals), model=self.models)

    def sites(self, crystals: Structures) -> pd.DataFrame:
        return predict(list(crystals), model=self.models, sites=True)

    def view(
        self, frame: pd.DataFrame, given: Mapping[str, Any], crystals: Structures = (), details: bool = False
    ) -> View:
        """One host with its whole level diagram, or several side by side."""
        read, scheme = [crystal for crystal in crystals if isinstance(crystal, Crystal)], None
        own = [crystal for crystal in read if crystal.name in set(frame.input)]
        if len(frame) == 1 and not frame.error.iloc[0] and len(own) == bool(crystals):
            scheme = self.structure_levels(own, given) if own else self.levels(frame.host, given)
            if error := scheme.hosts.error.iloc[0]:
                raise InputError(error)
            frame = with_levels(frame, scheme)
        return hosts_view(frame, scheme, self.sites(read) if read else None, details)
