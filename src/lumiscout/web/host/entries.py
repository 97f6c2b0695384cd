"""What was entered on the host page: formulas, structures, measured values and the context."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from urllib.parse import parse_qsl, urlencode

import numpy as np

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.crystals.structures import Crystal, read_crystals
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.datasets.atlas.evidence import Evidence
from lumiscout.declarations import common
from lumiscout.declarations.registry import command_named
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.inputs.activators import read_activators
from lumiscout.inputs.hosts import Inputs
from lumiscout.inputs.literature import read_literature
from lumiscout.io.files import Upload
from lumiscout.prediction.asked import asked
from lumiscout.prediction.model import Model
from lumiscout.prediction.table import host_errors
from lumiscout.web.forms import Form, TypedNotation
from lumiscout.web.host.answers import Entry, HostAnswers, PageContext, with_own_values
from lumiscout.web.host.own_values import Owner, OwnValues, as_numbers
from lumiscout.web.links import context_of
from lumiscout.web.running import check_members, models_to_use, read_values
from lumiscout.web.typed_hosts import with_offers
from lumiscout.web.uploads import Uploads, label, narrowed

MAX_STRUCTURES = 12
MAX_HOSTS = 1000
_CACHED_SWEEPS = 4


def check_structures(files: Sequence[Upload]) -> None:
    """Refuse too many structures before any is read. One CIF file may hold several."""
    count = sum(len(re.findall(rb"(?i)_cell[._]length_a", file.data)) or 1 for file in files)
    if count > MAX_STRUCTURES:
        raise InputError(f"that is more than the limit here of {MAX_STRUCTURES} structures: use a screen")


@lru_cache(maxsize=_CACHED_SWEEPS)
def _series_evidence(query: str, uploads: Uploads, server_models: tuple[Model, ...]) -> Evidence:
    """The evidence of the sweep with this address."""
    command = command_named("sweep")
    form = Form(parse_qsl(query), uploads)
    values = read_values(command, form, server_models)
    if values is None:
        raise InputError("; ".join(form.errors.values()))
    return command.run(values).settings.evidence


def _chosen_activators(dopants: str) -> tuple[str, ...]:
    return asked(",".join(str(dopant) for dopant in read_activators(dopants))).modelled


@contextmanager
def _error_beside(form: Form, name: str) -> Iterator[None]:
    """Show what goes wrong beside a field, and carry on without that field."""
    try:
        yield
    except LumiscoutError as error:
        form.add_error(name, str(error))


def read_context(form: Form, server_models: Sequence[Model]) -> PageContext:
    """A part that cannot be used is left out, and has its reason in the form's errors."""
    values = form.read([common.EVIDENCE, common.LITERATURE, common.MODEL])
    context = PageContext(models=server_models, evidence=values.get("evidence", "all"))
    with _error_beside(form, "model"):
        context = replace(context, models=models_to_use(server_models, values.get("model", ())))
    with _error_beside(form, "literature"):
        context = replace(context, literature=read_literature(values.get("literature")))
    if form.has("activator"):
        with _error_beside(form, "activator"):
            context = replace(context, activators=_chosen_activators(form.text("activator")))
    if form.has("sweep"):
        query = f"{form.text('sweep')}&{urlencode(context_of(form.texts()))}"
        with _error_beside(form, "sweep"):
            evidence = _series_evidence(query, form.uploads, tuple(server_models))
            context = replace(context, series_evidence=evidence)
    return context


def _members(text: str) -> list[str]:
    """The notation of each sample that a text stands for, so that each can have values of its own."""
    try:
        samples = parse(text)
    except NotationError:
        return [text]
    return [text] if len(samples) == 1 else [sample.notation for sample in samples]


@dataclass(eq=False)
class PageSample:
    """One host of the page."""

    entry: Entry
    field: str
    """Where its error is shown."""
    ticket: str = ""
    """That of its structure, if it has one."""
    d3_ion: Activator | None = None

    @cached_property
    def owner(self) -> Owner:
        return Owner.named(self.ticket or str(self.entry))


@dataclass(eq=False)
class Entries:
    """The samples of a form that can be answered. What cannot be used leaves its reason in the form."""

    form: Form
    context: PageContext
    samples: list[PageSample] = field(default_factory=list)
    own_values: OwnValues | None = None
    answers: HostAnswers | None = None
    """None if there is no sample to answer for."""

    @classmethod
    def read(cls, form: Form, server_models: Sequence[Model]) -> "Entries":
        entries = cls(form, read_context(form, server_models))
        with _error_beside(form, "structure"):
            entries._add_structures()
        with _error_beside(form, "host"):
            entries._add_notations()
        if entries.samples:
            entries._answer()
        return entries

    def _add_notations(self) -> None:
        texts = self.form.values("host")
        check_members(texts, MAX_HOSTS)
        for place, text in enumerate(texts):
            self.samples += [PageSample(TypedNotation(member), f"host-{place}") for member in _members(text)]

    def _add_structures(self) -> None:
        files = []
        for ticket in dict.fromkeys(self.form.values("structure")):
            with _error_beside(self.form, "structure"):
                files += [(ticket, file) for file in self.form.uploads.get(ticket)]
        check_structures([file for _, file in files])
        for ticket, file in files:
            blocks = list(read_crystals(file))
            named = [(name, crystal) for name, crystal in blocks if name == label(ticket)]
            for name, crystal in named or blocks:
                if isinstance(crystal, Crystal):
                    sample = PageSample(self._as_entered(crystal), "structure", narrowed(ticket, name))
                    self.samples.append(sample)
                else:
                    self.form.add_error("structure", str(crystal))

    def _as_entered(self, crystal: Crystal) -> Crystal:
        """The structure under a name that no other entry has, and with the page's dopants."""
        taken = [sample.entry.name for sample in self.samples if isinstance(sample.entry, Crystal)]
        name = crystal.name
        while name in taken or name in self.form.values("host"):
            name += "′"
        dopants = "" if "activator" in self.form.errors else self.form.text("activator")
        return replace(
            crystal, name=name, formula=f"{crystal.formula}:{dopants}" if dopants else crystal.formula
        )

    def _report(self, sample: PageSample, error: str) -> None:
        if isinstance(sample.entry, Crystal):
            self.form.add_error(sample.field, f"{sample.entry.name}: {error}")
        else:
            self.form.errors.setdefault(sample.field, with_offers(str(sample.entry), error))

    def _own_numbers(self) -> list[dict[str, float]]:
        """The measured values of each sample."""
        d3_ions: dict[Owner, Activator | None] = {}
        for sample in self.samples:
            d3_ions.setdefault(sample.owner, sample.d3_ion)
        self.own_values = OwnValues.read(self.form, d3_ions)
        own_numbers = []
        for sample in self.samples:
            texts = self.own_values.texts_for(sample.owner, sample.d3_ion)
            numbers, errors = as_numbers(texts, sample.d3_ion) if texts else ({}, {})
            own_numbers.append(numbers)
            if sample is self.sample_with_fields():
                self.form.errors |= errors
            elif errors:
                self.form.add_error("", f"{label(sample.owner.name)}: {'; '.join(errors.values())}")
        return own_numbers

    def _read_valid_samples(self) -> Inputs | None:
        """Drop the samples that no model can answer for, and read the others."""
        inputs = self.context.read([sample.entry for sample in self.samples])
        errors = host_errors(inputs.hosts, balance(inputs.hosts.compositions))
        for row, error in errors.items():
            self._report(self.samples[inputs.hosts.source[row]], error)
        if not errors:
            return inputs
        failed = set(inputs.hosts.source[np.array(list(errors))].tolist())
        self.samples = [sample for place, sample in enumerate(self.samples) if place not in failed]
        return self.context.read([sample.entry for sample in self.samples]) if self.samples else None

    def _answer(self) -> None:
        inputs = self._read_valid_samples()
        if inputs is None:
            return
        for place, dopants in zip(inputs.hosts.source, inputs.hosts.activators, strict=True):
            leading = [ACTIVATORS[name] for name in asked(dopants).modelled[:1]]
            self.samples[place].d3_ion = leading[0] if leading and leading[0].field else None
        own_numbers = self._own_numbers()
        given_names = list(dict.fromkeys(name for numbers in own_numbers for name in numbers))
        self.answers = HostAnswers(with_own_values(inputs, own_numbers), self.context, given_names)

    def sample_with_fields(self) -> PageSample | None:
        """The one whose measured values have fields: the only host, or else one that has values."""
        if len(self.samples) == 1 or self.own_values is None:
            return self.samples[0] if self.samples else None
        own_values = self.own_values
        measured = [sample for sample in self.samples if own_values.texts_for(sample.owner, sample.d3_ion)]
        last_shown = [sample for sample in measured if sample.owner == own_values.last_owner]
        return next(iter(last_shown + measured), None)
