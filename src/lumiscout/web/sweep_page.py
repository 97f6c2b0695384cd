"""The page that tunes a series, and its routes of the API."""

from functools import partial
from typing import Annotated, Literal
from urllib.parse import urlencode

import pandas as pd
from fastapi import APIRouter, Query, Request, Response, UploadFile
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from pydantic import Field
from starlette.datastructures import State

from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.files import Upload
from lumiscout.planning.sweep import Sweep, sweep
from lumiscout.report.html.document import fragment
from lumiscout.report.views.registry import view_of
from lumiscout.web import queries
from lumiscout.web.api import Rows, table_response
from lumiscout.web.links import formula_address, row_link, with_evidence
from lumiscout.web.queries import Format, Text, upload
from lumiscout.web.rendering import Form, page
from lumiscout.web.wording import plain_view

router = APIRouter()
MAX_POINTS = 3000
Table = Literal["sweep", "matches", "marks", "skipped", "values", "disagreements"]
_FILES = ("measured", "literature")
_Values = Annotated[Text | None, Field(description="FROM:TO:STEP, a list or one value; by default all.")]


class SweepSettings(queries.Query):
    notation: Text = Field(description="A series such as Sr2-xBaxSiO4:Eu2+, or (Y,Gd)3(Al,Ga)5O12:Ce3+.")
    x: _Values = None
    y: _Values = None
    z: _Values = None
    target: Text | None = Field(None, description='The peak to find, in nm: 540, or "530-550".')
    activator: Text | None = Field(None, description="If the series names none.")
    evidence: queries.Evidence = "all"


class SweepQuery(SweepSettings):
    table: Literal["sweep", "matches", "marks", "skipped"] = "sweep"
    format: Format = "json"


def _swept(state: State, query: SweepSettings, files: dict[str, Upload]) -> Sweep:
    return sweep(
        **query.model_dump(include=set(SweepSettings.model_fields)),
        measured=files.get("measured"),
        literature=files.get("literature"),
        model=state.answers.models,
        max_points=MAX_POINTS,
    )


def _response(state: State, result: Sweep, table: str, kind: str) -> Response:
    own = {"sweep": result.table, "matches": result.matches, "marks": result.marks, "skipped": result.skipped}
    frame: pd.DataFrame | None = (
        own[table] if table in own else view_of(result, model=state.answers.models).tables.get(table)
    )
    if frame is None:
        raise InputError(f"this page has no table of {table}")
    return table_response(frame, table, kind, lambda: view_of(result, model=state.answers.models))


@router.get("/api/sweep", response_model=Rows)
def sweep_series(request: Request, query: Annotated[SweepQuery, Query()]) -> Response:
    """Each member of a series; or the `matches` of the target, or the `marks` of what is known."""
    return _response(request.app.state, _swept(request.app.state, query, {}), query.table, query.format)


@router.post("/api/sweep", response_model=Rows)
def sweep_measured(request: Request, measured: UploadFile, query: Annotated[SweepQuery, Query()]) -> Response:
    """The same with an uploaded table of your own measurements."""
    result = _swept(request.app.state, query, {"measured": upload(measured)})
    return _response(request.app.state, result, query.table, query.format)


def _from_form(state: State, form: Form) -> Sweep | None:
    """Or None, and the form's `errors` say why."""
    query = form.read(SweepSettings)
    try:
        files = {name: state.uploads.get(form.text(name))[0] for name in _FILES if form.has(name)}
        return _swept(state, query, files) if query else None
    except LumiscoutError as error:
        form.errors[""] = str(error)
        return None


@router.get("/sweep", include_in_schema=False)
def show(request: Request) -> Response:
    state = request.app.state
    shown = Markup()
    form = Form(request.query_params, state.uploads)

    def link(host: str, activators: str, input: str) -> str:
        address = formula_address(host, activators, input)
        return with_evidence(address, form.text("evidence") or "all", form.text("literature"))

    if form.texts() and (result := _from_form(state, form)):
        address = f"/sweep/{{table}}.{{kind}}?{urlencode(form.texts())}"
        view = view_of(result, model=state.answers.models)
        report = address.format(table="sweep", kind="html")
        shown = fragment(plain_view(view), link=partial(row_link, link), downloads=address, report=report)
    return page("sweep.html", "Sweep", 422 if form.errors else 200, form=form, result=shown)


@router.post("/sweep", include_in_schema=False)
async def submit(request: Request) -> Response:
    """A file that was just chosen takes the place of the one that was kept."""
    async with request.form() as sent:
        form = Form(sent, request.app.state.uploads)
        chosen = {
            name: form.uploads.keep([upload(files[0])]) for name in _FILES if (files := form.files(name))
        }
        texts = [(name, text) for name, text in form.texts() if name not in chosen]
    return RedirectResponse(f"/sweep?{urlencode([*texts, *chosen.items()])}", 303)


@router.get("/sweep/{table}.{kind}", include_in_schema=False)
def download(request: Request, table: Table, kind: Format) -> Response:
    """What the page with the same query shows."""
    form = Form(request.query_params, request.app.state.uploads)
    if (result := _from_form(request.app.state, form)) is None:
        raise InputError("; ".join(form.errors.values()))
    return _response(request.app.state, result, table, kind)
