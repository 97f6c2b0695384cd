"""The readable answer of `suggest` in a terminal."""

from rich.table import Column, Table

from lumiscout.planning.suggest import Suggestions
from lumiscout.report.terminal.screening import print_failed, print_shortlist
from lumiscout.report.terminal.tables import new_console, plain
from lumiscout.report.words.columns import capital
from lumiscout.report.words.recipe import CAVEAT


def print_suggestions(result: Suggestions, details: bool = False) -> None:
    """The batch as a table, then each sample's recipe, and each hazard once with the samples that have it."""
    print_shortlist(result.shortlist, details, is_batch=True)
    if len(result.shortlist):
        console = new_console()
        recipes = Table.grid("", Column(overflow="fold"), padding=(0, 2))
        for row in result.shortlist.itertuples():
            recipes.add_row(f"{row.rank:>2}", plain(row.recipe))
        console.print("\nRecipes", style="bold")
        console.print(recipes)
        samples = result.recipes.drop_duplicates("sample")
        hazards = samples.assign(hazards=samples.hazards.str.split(" | ", regex=False)).explode("hazards")
        for hazard, own in hazards[hazards.hazards != ""].groupby("hazards", sort=False):
            numbers = ", ".join(map(str, own["sample"]))
            console.print(plain(f"Hazard in {numbers}. {capital(str(hazard))}.", "yellow"))
        console.print(plain(f"{CAVEAT} --output batch.html gives a sheet for each sample.", "dim"))
    print_failed(result)
