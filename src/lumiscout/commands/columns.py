"""The options that say which column of a table has the values, where its header does not tell."""

from lumiscout.declarations.command import Values
from lumiscout.declarations.option import Front, Option


def _quantities() -> dict[str, str]:
    from lumiscout.activators.registry import learnable
    from lumiscout.report.words.wording import capital

    labels = {name: capital(quantity.label) for name, quantity in learnable().items()}
    return {"": "As its header says"} | labels


def target_options(help: str) -> tuple[Option, Option]:
    """The command line and the API take COLUMN=QUANTITY as one text. The page has a field for each."""
    return (
        Option("target", str, "Column of values", help, example="found by itself"),
        Option("holds", str, "It holds", "Its quantity.", choices=_quantities, fronts=Front.PAGE),
    )


def join_target(values: Values) -> None:
    """Put what the page's two fields say into `target`."""
    if quantity := values.pop("holds", None):
        values["target"] = f"{values['target']}={quantity}" if "target" in values else quantity
