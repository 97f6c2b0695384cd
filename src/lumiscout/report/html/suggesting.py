"""The view of a suggested batch: why each sample, and then its sheet for the bench."""

from functools import partial

from lumiscout.planning.suggest import Suggestions
from lumiscout.report.figures.suggesting import batch_figure
from lumiscout.report.html.document import Picture, Section, View, folded
from lumiscout.report.html.recipe import recipe_view
from lumiscout.report.html.views import funnel_grid, shortlist_section

_LEAD = (
    "Each is chosen for its chance of meeting the wish and for what its result would teach, and is unlike "
    "the others. Add the results to your sheet, failures too, and ask again."
)


def suggestions_view(result: Suggestions) -> View:
    sections = list[Section]()
    warnings = list[str]()
    if len(result.shortlist):
        recipes = recipe_view(result.recipes)
        about = "The peak of each sample, against the wish and your peaks so far"
        sections += [
            shortlist_section(result, "The batch", _LEAD),
            Section("", pictures=[Picture.drawn("batch", about, partial(batch_figure, result))]),
        ]
    if result.notes:
        sections.append(Section("What your sheet taught", " ".join(result.notes)))
    sections += folded(
        "Rows of your sheet that gave no result", result.skipped[["line", "input", "error"]], "skipped"
    )
    sections.append(Section("What was removed", grid=funnel_grid(result), folded=True))
    sections += folded("Candidates that failed", result.failed[["input", "error"]], "failed")
    if len(result.shortlist):
        sections += [Section("Recipes", recipes.lead), *recipes.sections]
        warnings += recipes.warnings
    if unread := int(result.skipped.failed.sum()):
        warnings.append(f"Rows of your sheet that could not be read: {unread:,}. They are listed below.")
    return View("Samples to make next", result.summary(), sections, warnings, result.remarks)
