"""The values that a user has measured, each with the sample that it belongs to.

An address holds the values that have fields on the page as `u=7.09&ct=220nm`. They belong to the host in
`for`, or else to the first host. The values of every other host, and the bands of another ion, wait in
fields named `other_values`. Each of those is such an address itself. So nothing that was typed is lost
when the host, the polymorph or the activator changes, and nothing is used for the wrong one.
"""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, givable
from lumiscout.commands.given import BANDS, ENERGIES
from lumiscout.datasets.atlas.choosing import phase_names
from lumiscout.errors import LumiscoutError
from lumiscout.inputs.given import read_options
from lumiscout.web.forms import MAX_TEXT, Fields, Form
from lumiscout.web.links import only_sample, without_dopants

OTHER_VALUES = "other_values"
MAX_OWNERS = 24
"""The values of more hosts than this are forgotten, the oldest first."""
_BAND_FIELDS = [option.name for option in BANDS]
Texts = dict[str, str]
"""Values as they were typed, by the names of their quantities."""


@dataclass(frozen=True)
class Owner:
    """A host in one polymorph, or a structure. Two spellings of one host are equal."""

    name: str = field(compare=False)
    """Its notation without dopants, or its ticket."""
    identity: tuple[object, ...]

    @classmethod
    def named(cls, name: str) -> "Owner":
        sample = only_sample(name)
        if sample is None:
            return cls(name, (name,))
        amounts = sorted((symbol, round(amount, 6)) for symbol, amount in sample.composition.items())
        return cls(without_dopants(sample), (*amounts, *phase_names(sample.polymorph)))


def field_names(d3_ion: Activator | None) -> dict[str, str]:
    """The field of each quantity that can be given. Most go by the quantity's own name."""
    names = {name: name for name in givable()}
    names |= {f"{option.name}_ev": option.name for option in ENERGIES}
    if d3_ion and d3_ion.field:
        bands = (d3_ion.field.t2, d3_ion.field.t1, d3_ion.field.e)
        names |= dict(zip(bands, _BAND_FIELDS, strict=True))
    return names


def is_of_another_ion(quantity: str, d3_ion: Activator | None) -> bool:
    """Whether a quantity belongs to a d³ ion that the host is not being asked about."""
    ion = ACTIVATORS.get(QUANTITIES[quantity].activator)
    return bool(ion and ion.field and ion is not d3_ion)


def _texts_in(form: Form, d3_ion: Activator | None) -> Texts:
    """The values in a form's own fields. `of` names the ion whose bands they are."""
    bands_of = ACTIVATORS.get(form.text("of"), d3_ion)
    texts = {name: form.text(name) for name in givable() if form.has(name)}
    for quantity, name in field_names(bands_of).items():
        if form.has(name):
            texts[quantity] = form.text(name)
    if form.has(*_BAND_FIELDS) and not (bands_of and bands_of.field):
        ions = " or ".join(name for name, ion in ACTIVATORS.items() if ion.field)
        form.errors["given"] = f"the ⁴T₂, ⁴T₁ and ²E positions need a host with {ions}, such as Al2O3:Cr3+"
    return {quantity: text[:MAX_TEXT] for quantity, text in texts.items()}


@dataclass(eq=False)
class OwnValues:
    """All the values in an address, by their owners."""

    by_owner: dict[Owner, Texts]
    last_owner: Owner
    """The one whose values were in the fields."""
    last_texts: Texts

    @classmethod
    def read(cls, form: Form, d3_ions: dict[Owner, Activator | None]) -> "OwnValues":
        """`d3_ions` has the page's hosts in their order, each with the d³ ion that leads its dopants."""
        first_host = next(iter(d3_ions))
        by_owner: dict[Owner, Texts] = {}
        waiting = [Form(parse_qsl(text), form.uploads) for text in form.values(OTHER_VALUES)[-MAX_OWNERS:]]
        for group in [*waiting, form]:
            owner = Owner.named(group.text("for")) if group.has("for") else first_host
            texts = _texts_in(group, d3_ions.get(owner))
            if texts:
                by_owner[owner] = by_owner.pop(owner, {}) | texts
        return cls(by_owner, last_owner=owner, last_texts=texts)

    def texts_for(self, owner: Owner, d3_ion: Activator | None) -> Texts:
        """The values that apply to a host as it is asked about now."""
        texts = self.by_owner.get(owner, {})
        return {name: text for name, text in texts.items() if not is_of_another_ion(name, d3_ion)}

    def waiting_fields(self, shown_owner: Owner | None, shown: Texts) -> Fields:
        """The fields that keep every value but those that are `shown`."""
        fields = []
        for owner, texts in self.by_owner.items():
            rest = [pair for pair in texts.items() if owner != shown_owner or pair[0] not in shown]
            if rest:
                fields.append((OTHER_VALUES, urlencode([("for", owner.name), *rest])))
        return fields


def sent_values(form: Form) -> Fields:
    """The fields with values as they came, for a page that has no host to give them to."""
    names = {"for", "of", OTHER_VALUES, *_BAND_FIELDS, *givable(), *field_names(None).values()}
    return [(name, text) for name, text in form.texts() if name in names]


def as_numbers(texts: Texts, d3_ion: Activator | None) -> tuple[dict[str, float], dict[str, str]]:
    """The values that can be used, and the errors by field. A contradiction leaves out all values."""
    numbers: dict[str, float] = {}
    errors = {}
    for quantity, text in texts.items():
        try:
            numbers |= read_options({quantity: text})
        except LumiscoutError as error:
            errors[field_names(d3_ion)[quantity]] = str(error)
    try:
        read_options(numbers)
    except LumiscoutError as error:
        return {}, errors | {"given": str(error)}
    return numbers, errors
