"""The pages that start a job: screen, suggest, explain and mine. Their address holds the form and the job."""

import io
import secrets
from functools import partial
from typing import Any, get_origin
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.datasets.compounds import MATERIALS
from lumiscout.datasets.measurements import PUBLIC
from lumiscout.datasets.registry import is_fetched
from lumiscout.errors import LumiscoutError
from lumiscout.screening.candidates.family_source import family_names
from lumiscout.screening.criteria.registry import wish_options
from lumiscout.screening.presets import PRESETS
from lumiscout.screening.wish import Wish
from lumiscout.web.api import start
from lumiscout.web.jobs import Origin
from lumiscout.web.limits import check_screen
from lumiscout.web.links import formula_address, heeding, member_address
from lumiscout.web.queries import ExplainForm, JobQuery, MineForm, ScreenForm, SuggestForm, upload
from lumiscout.web.rendering import Form, page, part
from lumiscout.web.uploads import label
from lumiscout.web.wording import DATA_SETS

router = APIRouter(include_in_schema=False)
_QUERIES: dict[str, type[JobQuery]] = {
    query.kind: query for query in (ScreenForm, SuggestForm, ExplainForm, MineForm)
}
_COOKIE = "lumiscout_browser"
_COOKIE_SECONDS = 365 * 24 * 3600
_TITLE_LENGTH = 120
_SOURCES = {
    "family": ("family", "solid_solutions"),
    "known": ("known",),
    "elements": ("elements", "max_amount", "max_elements"),
    "input": ("input", "column"),
    "structures": ("structures",),
    "preset": ("preset",),
    "show": ("show",),
}
"""The fields of each source of candidates. The first is needed."""
_PERIODS = ((1, 1, 16), (3, 2, 10), (11, 2, 10), (19, 18, 0), (37, 18, 0))
"""Each period's first element, the length of its left block, and the gap after that."""


def _periodic_table() -> list[list[str]]:
    """Rows of 18 symbols or blanks, up to Rn and then the lanthanides."""
    rows = [
        [*SYMBOLS[first : first + left], *[""] * gap, *SYMBOLS[first + left : first + 18 - gap]]
        for first, left, gap in _PERIODS
    ]
    return [*rows, [*SYMBOLS[55:57], "", *SYMBOLS[72:87]], ["", "", *SYMBOLS[57:72], ""]]


def _choices(kind: str) -> dict[str, Any]:
    if kind == "explain":
        is_there = {name: is_fetched(name) for name in PUBLIC}
        is_there |= {"facts": True, "public": all(is_there.values())}
        return {"data_sets": [(name, title) for name, title in DATA_SETS.items() if is_there[name]]}
    return {
        "options": wish_options().values(),
        "families": family_names(),
        "presets": PRESETS,
        "has_known": all(map(is_fetched, MATERIALS)),
        "periods": _periodic_table(),
    }


def _job_list(request: Request, shown: str) -> Markup:
    """Every open job, since each holds up others, and this browser's ended ones; but not the one `shown`."""
    browser = request.cookies.get(_COOKIE, "")
    others = [job for job in request.app.state.jobs.all() if job.id != shown]
    open_jobs = [job for job in others if job.is_open]
    ended_jobs = [job for job in reversed(others) if job not in open_jobs and job.started_by(browser)]
    return part("jobs.html", open_jobs=open_jobs, ended_jobs=ended_jobs, browser=browser, shown=shown)


@router.get("/jobs")
async def job_list(request: Request, shown: str = "") -> Response:
    return HTMLResponse(_job_list(request, shown))


def _page(request: Request, kind: str, form: Form) -> Response:
    status = 422 if form.errors else 200
    id = form.text("job")
    job = request.app.state.jobs.get(id)
    if job and job.state == "failed":
        form.errors[""] = job.error
    context = {"form": form, "job": job, "is_gone": bool(id and not job), "job_list": _job_list(request, id)}
    context["result"] = Markup(job.outcome.page) if job and job.outcome else ""
    response = page(f"{kind}.html", kind.capitalize(), status, **context, **_choices(kind))
    if _COOKIE not in request.cookies:
        response.set_cookie(_COOKIE, secrets.token_hex(16), _COOKIE_SECONDS, httponly=True)
    return response


def _with_tickets(kind: str, form: Form) -> Form:
    """The form as text alone. Files that were chosen are kept, in place of those that their field held."""
    chosen = {name: form.files(name) for name in _QUERIES[kind].file_fields()}
    tickets = {name: form.uploads.keep(list(map(upload, files))) for name, files in chosen.items() if files}
    texts = [(name, text) for name, text in form.texts() if name not in (*tickets, "job")]
    return Form(QueryParams(sorted([*texts, *tickets.items()])), form.uploads)


def _source_changes(form: Form, query: type[JobQuery]) -> dict[str, Any]:
    """What leaves out the fields of every source of candidates but the chosen one."""
    source = form.text("source")
    own = _SOURCES.get(source, () if query is SuggestForm else _SOURCES["family"])
    changes: dict[str, Any] = {name: None for names in _SOURCES.values() for name in names if name not in own}
    if source == "show":  # a stored run opens as it is
        changes |= dict.fromkeys([*wish_options(), "literature"])
    if source == "known":
        changes["known"] = True
    elif own and not form.values(own[0]):
        form.errors[own[0]] = "this is needed"
    return {name: value for name, value in changes.items() if name in query.model_fields} | {"hosts": None}


def _read(kind: str, form: Form) -> JobQuery | None:
    query = _QUERIES[kind]
    changes = _source_changes(form, query) if query in (ScreenForm, SuggestForm) else {}
    for name in query.file_fields():
        if name in changes or not form.has(name):
            continue
        try:
            kept = form.uploads.get(form.text(name))
        except LumiscoutError as error:
            form.errors[name] = str(error)
            changes[name] = None
            continue
        files = [UploadFile(io.BytesIO(file.data), size=len(file.data), filename=file.name) for file in kept]
        changes[name] = files if get_origin(query.model_fields[name].annotation) is list else files[0]
    if form.has("holds"):
        changes["target"] = "=".join(filter(None, [form.text("target"), form.text("holds")]))
    if form.has("family") and "family" not in changes:
        try:
            check_screen({"family": form.values("family")})
        except LumiscoutError as error:
            form.errors["family"] = str(error)
    return form.read(query, **changes)


def _title(query: JobQuery, form: Form) -> str:
    """What sets a job apart: its files, its candidates and its wish."""
    files = [label(form.text(name)) for name in query.file_fields() if getattr(query, name)]
    words = [DATA_SETS[query.data_set]] if isinstance(query, ExplainForm) and not files else []
    words += [form.text(name) for name in ("family", "elements", "preset") if getattr(query, name, None)]
    if isinstance(query, ScreenForm | SuggestForm) and not getattr(query, "show", None):
        words.append(Wish(**query.model_dump(include=set(wish_options()), exclude_none=True)).describe())
    return ", ".join([*files, *words])[:_TITLE_LENGTH]


def _submit(request: Request, kind: str, form: Form) -> Response:
    form = _with_tickets(kind, form)
    query = _read(kind, form)
    address = f"/{kind}?{urlencode(form.texts())}"
    if query and not form.errors:
        has_structures = isinstance(query, ScreenForm) and query.structures
        link = partial(member_address, form.text("structures")) if has_structures else formula_address
        link = partial(heeding, link, getattr(query, "evidence", "all"), form.text("literature"))
        try:
            job = start(
                request, query, Origin(request.cookies.get(_COOKIE, ""), address, _title(query, form), link)
            )
        except LumiscoutError as error:
            form.errors[""] = str(error)
        else:
            return RedirectResponse(job.page, 303)
    response = _page(request, kind, form)
    response.headers["Content-Location"] = address
    return response


def _add(kind: str) -> None:
    @router.get(f"/{kind}")
    def show(request: Request) -> Response:
        return _page(request, kind, Form(request.query_params, request.app.state.uploads))

    @router.post(f"/{kind}")
    async def submit(request: Request) -> Response:
        async with request.form() as sent:
            return await run_in_threadpool(_submit, request, kind, Form(sent, request.app.state.uploads))


for _kind in _QUERIES:
    _add(_kind)
