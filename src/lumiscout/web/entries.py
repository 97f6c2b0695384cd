"""What was entered on the host page, as rows of `predict`: formulas, structures and measured values."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.crystals.structures import Crystal, read_crystals
from lumiscout.datasets.atlas.evidence import MODES
from lumiscout.errors import LumiscoutError
from lumiscout.inputs.literature import read_literature
from lumiscout.prediction.asked import asked
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.table import noting
from lumiscout.report.blocks.view import View
from lumiscout.report.views.predict import MAX_COMPARED, hosts_view
from lumiscout.report.words.as_asked import activators_in
from lumiscout.web.answers import Answers, check_structures
from lumiscout.web.links import formula_address, structure_address, with_evidence
from lumiscout.web.queries import Given, HostQuery
from lumiscout.web.rendering import Form
from lumiscout.web.typed import with_offers
from lumiscout.web.uploads import label, narrowed
from lumiscout.web.wording import plain_view


def _failures(frame: pd.DataFrame) -> list[tuple[str, str]]:
    return [(input, error) for input, error in zip(frame.input, frame.error, strict=True) if error]


def _rows(frame: pd.DataFrame, wanted: Any) -> pd.DataFrame:
    """Choosing rows of so wide a table is slow, and mostly all are wanted."""
    return frame if all(wanted) else frame[wanted]


@dataclass(eq=False)
class Entries:
    """What cannot be used leaves its reason in the form's errors, and the rest is answered.

    Measured values belong to one host, their `owner`: a formula, or the ticket of a structure.
    """

    answers: Answers
    form: Form
    crystals: dict[str, Crystal] = field(default_factory=dict)
    """By ticket. Their names differ from each other and from all that was typed."""
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    owner: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    scheme: Levels | None = None
    """The levels of the owner."""
    is_left_out: bool = False
    """Whether there are measured values of a host or an ion that is no longer asked about."""

    def __post_init__(self) -> None:
        if self.form.text("evidence") in MODES:
            self.answers = self.answers.using(self.form.text("evidence"))
        if self.form.text("activator") in ACTIVATORS:
            self.answers = replace(self.answers, activator=self.form.text("activator"))
        if ticket := self.form.text("literature"):
            try:
                self.answers = replace(
                    self.answers, literature=read_literature(self.form.uploads.get(ticket)[0])
                )
            except LumiscoutError as error:
                self.form.add_error("literature", str(error))
        parts = []
        for name, predict in (("structure", self._structures), ("host", self._formulas)):
            try:
                parts += [predict()] if self.form.has(name) else []
            except LumiscoutError as error:
                self.form.add_error(name, str(error))
        if parts := [part for part in parts if len(part)]:
            self.frame = (
                pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0].reset_index(drop=True)
            )
            self._measure()
            self.frame.attrs = {}
            self.answers.literature.note_on(noting(self.answers.evidence, self.frame))

    def _formulas(self) -> pd.DataFrame:
        texts = self.form.values("host")
        if not self.form.read(HostQuery, **dict.fromkeys(Given.model_fields)):
            return pd.DataFrame()
        frame = self.answers.predict(texts)
        for text, error in _failures(frame):
            if text in texts:
                self.form.errors.setdefault(f"host-{texts.index(text)}", with_offers(text, error))
            else:
                self.form.add_error("host", error)
        return _rows(frame, frame.error == "")

    def _structures(self) -> pd.DataFrame:
        files = []
        for ticket in dict.fromkeys(self.form.values("structure")):
            try:
                files += [(ticket, file) for file in self.form.uploads.get(ticket)]
            except LumiscoutError as error:
                self.form.add_error("structure", str(error))
        check_structures([file for _, file in files])
        for ticket, file in files:
            blocks = list(read_crystals(file))
            for name, crystal in [block for block in blocks if block[0] == label(ticket)] or blocks:
                if isinstance(crystal, Crystal):
                    self.crystals[narrowed(ticket, name)] = self._as_entered(crystal)
                else:
                    self.form.add_error("structure", str(crystal))
        frame = self.answers.structures(list(self.crystals.values()))
        for name, reason in _failures(frame):
            self.form.add_error("structure", f"{name}: {reason}")
        return _rows(frame, frame.error == "")

    def _as_entered(self, crystal: Crystal) -> Crystal:
        """Under a name of its own, and with the activator that the address names."""
        name = crystal.name
        activator = self.answers.activator
        while name in self.form.values("host") or self._ticket(name):
            name += "′"
        formula = f"{crystal.formula}:{activator}" if activator else crystal.formula
        return replace(crystal, name=name, formula=formula)

    def _ticket(self, input: str) -> str:
        return next((ticket for ticket, crystal in self.crystals.items() if crystal.name == input), "")

    def _has_the_ion(self, place: int) -> bool:
        """Whether a host is still asked about the ion whose bands were measured, if the form names one."""
        return self.form.text("of") in ("", *asked(self.frame.activators.iloc[place]).modelled[:1])

    def _measure(self) -> None:
        """Apply the measured values to their owner, and place the levels of a host that is alone."""
        keys = [
            self._ticket(input) or host for input, host in zip(self.frame.input, self.frame.host, strict=True)
        ]
        named = self.form.text("for") or keys[0]
        has_values = self.form.has(*Given.model_fields)
        self.is_left_out = has_values and not (named in keys and self._has_the_ion(keys.index(named)))
        has_values &= not self.is_left_out
        if not has_values and len(keys) > 1:
            return
        self.owner = named if has_values else keys[0]
        if has_values:
            self.form.read(Given)
            query = self.form.read(Given, **dict.fromkeys(self.form.errors))
            self.given = query.values() if query else {}
        own = _rows(self.frame, [key == self.owner for key in keys])
        crystal = self.crystals.get(self.owner)
        try:
            self.scheme = self.answers.scheme(own, self.given, crystal)
        except LumiscoutError as error:
            self.form.errors["given"] = str(error)
            self.given = {}
            self.scheme = self.answers.scheme(own, self.given, crystal)
        if not self.given:
            return
        if crystal:
            measured = self.answers.structures([crystal], self.given)
        else:
            measured = self.answers.predict(self.form.values("host"), self.given)
        measured = measured[measured.host == own.host.iloc[0]].set_axis(own.index)
        self.frame = pd.concat([measured, self.frame.drop(index=own.index)]).sort_index()

    def sites(self) -> pd.DataFrame | None:
        parts = [
            self.answers.structures([crystal], self.given if ticket == self.owner else None, sites=True)
            for ticket, crystal in self.crystals.items()
            if crystal.name in set(self.frame.input)
        ]
        return pd.concat(parts, ignore_index=True) if parts else None

    def _levels(self) -> Levels | None:
        """Of every host, where a diagram needs them: of one host, or of a d³ ion in a few typed ones."""
        if len(self.frame) == 1:
            return self.scheme
        if self.crystals or self.given or len(self.frame) > MAX_COMPARED:
            return None
        has_field = any(ion.field for ion in activators_in(self.frame))
        return self.answers.scheme(self.frame, {}, None) if has_field else None

    def view(self) -> View:
        view = hosts_view(self.frame, self._levels, self.sites, self.answers.models)
        return plain_view(replace(view, remarks=self.answers.literature.remarks))

    def link(self, host: str, activators: str, input: str) -> str:
        """The page of one host, with all that was entered about it."""
        ticket = self._ticket(input)
        address = (
            structure_address(ticket, activators) if ticket else formula_address(host, activators, input)
        )
        address = with_evidence(address, self.answers.evidence, self.form.text("literature"))
        return (
            f"{address}&{urlencode(self.given)}" if self.given and (ticket or host) == self.owner else address
        )
