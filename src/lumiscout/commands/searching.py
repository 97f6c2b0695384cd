"""What `screen` and `suggest` share: the sources of candidates, and the wish."""

from dataclasses import replace

from lumiscout.declarations import common
from lumiscout.declarations.command import Values
from lumiscout.declarations.numbers import MAX_AMOUNT, MAX_ELEMENTS
from lumiscout.declarations.option import Front, Option
from lumiscout.screening.criteria.registry import wish_options

CANDIDATES = "Candidates"
TYPED_CANDIDATES = replace(
    common.HOSTS,
    name="candidates",
    help="Formulas, CIF and POSCAR files, or folders of them.",
    web_name="hosts",
    web_limits=(1, 100_000),
    fronts=Front.COMMAND_LINE | Front.API,
)
_SOURCES = (
    common.INPUT,
    common.COLUMN,
    Option("known", bool, "Known compounds", "The compounds in the fetched public data."),
    Option(
        "family",
        list,
        "Family or template",
        "A family (garnet, spinel, analogues, all…), or a template: '(Ca,Sr,Ba)2SiO4'.",
        metavar="NAME",
        example="(Ca,Sr,Ba)2SiO4",
    ),
    Option("solid_solutions", bool, "Solid solutions", "Add a family's solid solutions."),
    Option("elements", list, "Build from", "All neutral compositions of these: Sr,Si,Al,O,N."),
    MAX_AMOUNT,
    MAX_ELEMENTS,
)
SOURCES = tuple(replace(option, group=CANDIDATES) for option in _SOURCES)
LITERATURE = replace(
    common.LITERATURE,
    label="Values or counts from Mine",
    help="From mine: its hosts count as reported, and its values as cited.",
    hint="Its hosts count as reported, and its values as cited.",
)


def criteria() -> list[Option]:
    """The options of a wish."""
    return [replace(option, group="Criteria") for option in wish_options().values()]


def _wished(values: Values) -> Values:
    return {name: values[name] for name in wish_options() if name in values}


def check_wish(values: Values) -> None:
    """Refuse a wish that contradicts itself."""
    from lumiscout.screening.wish import Wish

    if "preset" not in values:  # a preset adds to the wish
        Wish(**_wished(values))


def describe_search(values: Values) -> str:
    """The candidates and the wish, in a few words."""
    from lumiscout.screening.wish import Wish

    if "show" in values:
        return ""
    words = [*values.get("family", ()), *values.get("elements", ()), values.get("preset", "")]
    return ", ".join(filter(None, [*words, Wish(**_wished(values)).describe()]))
