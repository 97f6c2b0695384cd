"""The JSON API. Tables are lists of row objects, as from `--format json`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, File, HTTPException, Query, Request, Response, UploadFile
from pydantic import BaseModel

from lumiscout.chemistry.batch import to_compositions
from lumiscout.datasets.on_record import on_record
from lumiscout.errors import InputError
from lumiscout.explaining.explain_host import explain_host
from lumiscout.io.output import table_bytes
from lumiscout.planning.recipe import recipe as make_recipe
from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.blocks.view import View
from lumiscout.report.figures.stacked_diagram import PER_ROW, USUAL_ION
from lumiscout.report.html.document import standalone
from lumiscout.report.html.pictures import svg_of
from lumiscout.report.views.predict import MAX_COMPARED
from lumiscout.report.views.registry import view_of
from lumiscout.report.views.shared.colours import colour_pictures
from lumiscout.report.views.shared.diagrams import level_picture, stacked_pictures
from lumiscout.report.views.shared.why import why_of, why_picture
from lumiscout.report.words.as_asked import leading_statements, shown_activators
from lumiscout.report.words.columns import spelt_out
from lumiscout.report.workbook import with_summary
from lumiscout.web import queries
from lumiscout.web.answers import look_up, read_structures
from lumiscout.web.jobs import Job, Origin, State
from lumiscout.web.queries import Format, Text
from lumiscout.web.work import Outcome

router = APIRouter(prefix="/api")
Rows = list[dict[str, Any]]
_MEDIA = {
    "json": "application/json",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "svg": "image/svg+xml",
}


class Listed(BaseModel):
    """A job as anyone may see it. Its `id` here is a number, which cancels it but opens no result."""

    id: str
    kind: str
    state: State
    done: int
    total: int | None


class Status(Listed):
    """A job. Once it is done, `tables` and `report` hold the addresses of its results."""

    error: str
    summary: str
    tables: dict[str, str]
    report: str | None


def _file(content: bytes | str, name: str, kind: str) -> Response:
    saved = {"Content-Disposition": f'attachment; filename="{name}.{kind}"'}
    return Response(content, media_type=_MEDIA[kind], headers=None if kind == "json" else saved)


def _table(frame: pd.DataFrame, kind: str) -> bytes:
    return table_bytes(frame, kind, with_summary(frame, kind))


def table_response(frame: pd.DataFrame, name: str, kind: str, view: Callable[[], View]) -> Response:
    return _file(standalone(view()) if kind == "html" else _table(frame, kind), name, kind)


@router.get("/predict", response_model=Rows)
def predict(request: Request, query: Annotated[queries.PredictQuery, Query()]) -> Response:
    """Everything about each host. A host that fails keeps its row, with the reason in `error`."""
    answers = request.app.state.answers.using(query.evidence, query.activator)
    frame = answers.predict(query.host, query.values(), query.energy)
    return table_response(frame, "predictions", query.format, lambda: answers.view(frame, query.values()))


@router.post("/predict", response_model=Rows)
def predict_many(request: Request, query: queries.PredictQuery) -> Response:
    """The same for a list that is too long for an address."""
    return predict(request, query)


@router.post("/structures", response_model=Rows)
def structures(
    request: Request, structure: list[UploadFile], query: Annotated[queries.StructureQuery, Query()]
) -> Response:
    """For CIF or POSCAR files: everything about each host, about each of its sites, or its levels."""
    answers = request.app.state.answers.using(query.evidence, query.activator)
    given = query.values()
    crystals = read_structures(list(map(queries.upload, structure)))
    if query.table == "sites":
        sites = answers.structures(crystals, given, sites=True)
        return table_response(sites, "sites", query.format, lambda: view_of(sites))
    if query.table in ("levels", "traps"):
        result = answers.structure_levels(crystals, given | {"traps": query.table == "traps"})
        return table_response(result.main_table, query.table, query.format, lambda: view_of(result))
    frame = answers.structures(crystals, given)
    return table_response(frame, "predictions", query.format, lambda: answers.view(frame, given, crystals))


@router.get("/levels", response_model=Rows)
def levels(request: Request, query: Annotated[queries.LevelsQuery, Query()]) -> Response:
    """The band edges and the 4f and 5d levels of every lanthanide, in eV against vacuum."""
    answers = request.app.state.answers.using(query.evidence, query.activator)
    name = "traps" if query.traps else "levels"
    result = answers.levels(query.host, query.values() | {"traps": query.traps})
    return table_response(result.main_table, name, query.format, lambda: view_of(result))


@router.get("/why", response_model=Rows)
def why(host: Text, table: Literal["parts", "swaps"] = "parts", format: Format = "json") -> Response:
    """What each ion does to a host's emission peak in the linear model, or what swapping one does."""
    result = explain_host(host)
    return table_response(
        result.frame if table == "parts" else result.swaps, table, format, lambda: view_of(result)
    )


@router.get("/known", response_model=Rows)
def known(query: Annotated[queries.KnownQuery, Query()]) -> Response:
    """Each value on record, with its evidence and citation: of some hosts, or of all that fit."""
    table = look_up(query)
    return table_response(table, "known", query.format, lambda: view_of(table))


@router.get("/recipe", response_model=Rows)
def recipe(query: Annotated[queries.RecipeQuery, Query()]) -> Response:
    """The mass of each precursor, and the firing. A sample that fails keeps a row, with its `error`."""
    frame = make_recipe(query.host, **query.settings())
    return table_response(frame, "recipe", query.format, lambda: view_of(frame))


@router.post("/recipe", response_model=Rows)
def recipe_of_table(input: UploadFile, query: Annotated[queries.RecipeSettings, Query()]) -> Response:
    """The same for an uploaded table, such as a shortlist."""
    frame = make_recipe(input=queries.upload(input), **query.settings())
    return table_response(frame, "recipe", query.format, lambda: view_of(frame))


@router.get("/measurements", response_model=Rows)
def measurements(host: Text) -> Response:
    """The lowest and highest value that each cited source gives for a host."""
    rows = on_record().query("evidence == 'cited' and finding == ''")
    rows = rows[rows.key.to_numpy() == to_compositions([host]).keys()[0]]
    spans = rows.groupby(["quantity", "citation"], as_index=False).value.agg(low="min", high="max")
    return _file(table_bytes(spans, "json"), "measurements", "json")


@router.get("/figures/{name}.svg", response_class=Response)
def figure(
    request: Request,
    name: Literal["band", "cie", "levels", "why"],
    query: Annotated[queries.HostQuery, Query()],
) -> Response:
    """A figure of one host or of several."""
    answers = request.app.state.answers.using(query.evidence)
    frame = answers.predict(query.host, query.values())
    for error in frame.error[frame.error != ""]:
        raise InputError(error)
    pictures: list[Picture]
    if name == "why":
        pictures = [why_picture(why_of(frame.iloc[0].to_dict()))]
    elif name != "levels":
        pictures = [p for p in colour_pictures(frame.head(MAX_COMPARED).to_dict("records")) if p.name == name]
    elif len(frame) == 1:
        pictures = [level_picture(answers.levels(query.host, query.values()))]
    else:
        pictures = stacked_pictures(frame.head(PER_ROW), [USUAL_ION])
    if not pictures:
        instead = [
            f"{ion.name}: {spelt_out(row[ion.column('verdict')])}"
            for row in frame.to_dict("records")
            for ion in shown_activators(row)[:1]
        ]
        raise InputError(
            "; ".join([*leading_statements(frame), *dict.fromkeys(instead), "there is no band to draw"])
        )
    return _file(svg_of(pictures[0]), name, "svg")


def _listed(job: Job) -> Listed:
    return Listed(id=job.number, kind=job.kind, state=job.state, done=job.done, total=job.total)


def status(job: Job) -> Status:
    listed, outcome = _listed(job), job.outcome  # in this order, so that a job that is done has its outcome
    return Status(
        **listed.model_dump(exclude={"id"}),
        id=job.id,
        error=job.error,
        summary=outcome.summary if outcome else "",
        tables={name: f"{job.address}/{name}.json" for name in (outcome.tables if outcome else ())},
        report=f"{job.address}/report.html" if outcome else None,
    )


def start(request: Request, query: queries.JobQuery, origin: Origin | None = None) -> Job:
    state = request.app.state
    return state.jobs.submit(query.kind, query.arguments(state.answers.models), query.size(), origin)


@router.post("/screen", status_code=202)
def screen(request: Request, query: queries.ScreenQuery) -> Status:
    """Start a screen."""
    return status(start(request, query))


@router.post("/screen/files", status_code=202)
def screen_files(request: Request, query: Annotated[queries.ScreenForm, File()]) -> Status:
    """Start a screen that needs files."""
    return status(start(request, query))


@router.post("/suggest", status_code=202)
def suggest(request: Request, query: Annotated[queries.SuggestForm, File()]) -> Status:
    """Start choosing a lab's next batch."""
    return status(start(request, query))


@router.post("/explain", status_code=202)
def explain(request: Request, query: Annotated[queries.ExplainForm, File()]) -> Status:
    """Start an analysis of which species shift a measured quantity."""
    return status(start(request, query))


@router.post("/mine", status_code=202)
def mine(request: Request, query: Annotated[queries.MineForm, File()]) -> Status:
    """Start counting the papers that report Eu2+ and Eu3+ in each host."""
    return status(start(request, query))


def _job(request: Request, id: str) -> Job:
    if (job := request.app.state.jobs.get(id)) is None:
        raise HTTPException(404, "there is no such job, or its result is no longer kept")
    return job


def _outcome(request: Request, id: str) -> Outcome:
    job = _job(request, id)
    if job.outcome is None:
        raise HTTPException(409, f"the job has no result: its state is {job.state}")
    return job.outcome


@router.get("/jobs")
async def open_jobs(request: Request) -> list[Listed]:
    """The jobs that run or wait, whoever started them."""
    return [_listed(job) for job in request.app.state.jobs.all() if job.is_open]


@router.get("/jobs/{id}")
async def job_status(request: Request, id: str) -> Status:
    """How far a job has come."""
    return status(_job(request, id))


@router.delete("/jobs/{id}")
async def cancel(request: Request, id: str) -> Status | Listed:
    """Cancel a job that has not ended."""
    jobs = request.app.state.jobs
    job = next((job for job in jobs.all() if job.number == id), None) or _job(request, id)
    jobs.cancel(job)
    return status(job) if id == job.id else _listed(job)


@router.get("/jobs/{id}/report.html", response_class=Response)
def job_report(request: Request, id: str) -> Response:
    """A job's result as one file, with its figures."""
    return _file(_outcome(request, id).report, _job(request, id).kind, "html")


@router.get("/jobs/{id}/{table}.{format}", response_model=Rows)
def job_table(request: Request, id: str, table: str, format: Literal["json", "csv", "xlsx"]) -> Response:
    """One of a job's tables."""
    tables = _outcome(request, id).tables
    if table not in tables:
        raise HTTPException(404, f"this job's tables are: {', '.join(tables)}")
    return _file(_table(tables[table], format), table, format)
