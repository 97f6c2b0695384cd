"""`lumiscout recipe`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import (
    ColumnOption,
    Format,
    FormatOption,
    InputOption,
    OutputOption,
    emit,
    finish,
    report_of,
    say,
)

if TYPE_CHECKING:
    from lumiscout.report.blocks.view import View


def _percents(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="NAME=%", help=f"{help}; may be repeated.")


def recipe(
    notations: Annotated[
        list[str] | None,
        typer.Argument(metavar="NOTATION...", help="Such as Sr1.98Eu0.02SiO4, YAG:2%Ce or K2SiF6:Mn4+."),
    ] = None,
    input: InputOption = None,
    column: ColumnOption = None,
    grams: Annotated[float, typer.Option(metavar="G", help="The mass of product, for each sample.")] = 2.0,
    activator: Annotated[str | None, typer.Option(metavar="ION", help="For hosts that name none.")] = None,
    doping: Annotated[
        float, typer.Option(metavar="%", help="Per cent of its site, for a dopant with no amount.")
    ] = 1.0,
    compensate: Annotated[
        str | None, typer.Option(metavar="ELEMENT", help="Balance a dopant's charge: Na, Mg… or vacancies.")
    ] = None,
    use: Annotated[
        list[str] | None, typer.Option(metavar="FORMULA", help="A precursor to take; may be repeated.")
    ] = None,
    purity: Annotated[list[str] | None, _percents("Such as SrCO3=99.5, or one number for all")] = None,
    excess: Annotated[list[str] | None, _percents("Of a precursor or an element, such as Li=5")] = None,
    flux: Annotated[list[str] | None, _percents("Per cent of the product's mass, such as BaF2=3")] = None,
    routes: Annotated[int, typer.Option(metavar="N", help="Give the masses of the best 1 to 5 routes.")] = 1,
    format: FormatOption = Format.table,
    output: OutputOption = None,
) -> None:
    """What to weigh for a phosphor or a shortlist, and how to fire it. -o FILE.html is a sheet to print."""
    from lumiscout.planning.recipe import recipe as run

    frame = run(
        notations or None,
        input=input,
        column=column,
        grams=grams,
        activator=activator,
        doping=doping,
        compensate=compensate,
        use=use or (),
        purity=purity or (),
        excess=excess or (),
        flux=flux or (),
        routes=routes,
    )
    say(*frame.attrs["remarks"])

    def view() -> "View":
        from lumiscout.report.views.recipe import recipe_view

        return recipe_view(frame)

    emit(frame, format, output, view=view, html=report_of(frame))
    finish(frame)
