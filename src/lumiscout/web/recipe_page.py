"""The page that gives recipes: for typed notations, an uploaded table, or the shortlist of a screen."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from starlette.datastructures import State

from lumiscout.errors import InputError, LumiscoutError, UsageError
from lumiscout.planning.recipe import recipe
from lumiscout.report.html.document import fragment
from lumiscout.report.views.registry import view_of
from lumiscout.web.api import table_response
from lumiscout.web.queries import Format, RecipeSettings, upload
from lumiscout.web.rendering import Form, page

router = APIRouter(include_in_schema=False)
_SOURCES = ("host", "input", "shortlist")


def _samples(state: State, form: Form) -> dict[str, Any]:
    if sum(map(form.has, _SOURCES)) != 1:
        raise UsageError("give one source of samples: notations, a table or a shortlist")
    if form.has("input"):
        return {"input": state.uploads.get(form.text("input"))[0]}
    if form.has("host"):
        lines = (line.strip() for text in form.values("host") for line in text.splitlines())
        return {"notations": list(filter(None, lines))}
    job = state.jobs.get(form.text("shortlist"))
    if not (job and job.outcome and "shortlist" in job.outcome.tables):
        raise InputError("that shortlist is no longer kept: run the screen again")
    return {"input": job.outcome.tables["shortlist"]}


def _recipes(state: State, form: Form) -> pd.DataFrame | None:
    """Or None, and the form's `errors` say why."""
    query = form.read(RecipeSettings)
    try:
        return recipe(**_samples(state, form), **query.settings()) if query else None
    except LumiscoutError as error:
        form.errors[""] = str(error)
        return None


@router.get("/recipe")
def show(request: Request) -> Response:
    state = request.app.state
    result = Markup()
    form = Form(request.query_params, state.uploads)
    if form.texts() and (frame := _recipes(state, form)) is not None:
        address = f"/recipe.{{kind}}?{urlencode(form.texts())}"
        result = fragment(view_of(frame), downloads=address, report=address.format(kind="html"))
    defaults = {name: field.default for name, field in RecipeSettings.model_fields.items()}
    return page(
        "recipe.html", "Recipe", 422 if form.errors else 200, form=form, result=result, defaults=defaults
    )


@router.post("/recipe")
async def submit(request: Request) -> Response:
    """A table that was just chosen takes the place of any other source."""
    async with request.form() as sent:
        form = Form(sent, request.app.state.uploads)
        texts = form.texts()
        if files := form.files("input"):
            texts = [(name, text) for name, text in texts if name not in _SOURCES]
            texts.append(("input", form.uploads.keep([upload(files[0])])))
    return RedirectResponse(f"/recipe?{urlencode(texts)}", 303)


@router.get("/recipe.{kind}")
def download(request: Request, kind: Format) -> Response:
    """What the page with the same query shows."""
    form = Form(request.query_params, request.app.state.uploads)
    frame = _recipes(request.app.state, form)
    if frame is None:
        raise InputError("; ".join(form.errors.values()))
    return table_response(frame, "recipe", kind, lambda: view_of(frame))
