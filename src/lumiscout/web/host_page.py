"""The host page and its downloads. Their address holds the whole query, with tickets for structures."""

from functools import partial
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict, QueryParams, State

from lumiscout.errors import InputError
from lumiscout.report.html.document import fragment
from lumiscout.report.html.pictures import svg_of
from lumiscout.report.views.predict import MAX_COMPARED
from lumiscout.web.answers import check_structures
from lumiscout.web.api import table_response
from lumiscout.web.entries import Entries
from lumiscout.web.links import notation, row_link
from lumiscout.web.queries import Format, Given, Text, upload
from lumiscout.web.rendering import Form, page, part
from lumiscout.web.typed import completions, listed
from lumiscout.web.uploads import label

router = APIRouter(include_in_schema=False)
Download = Literal["predictions", "levels", "traps", "sites", "values", "disagreements"]


def _given_form(entries: Entries) -> dict[str, Any]:
    """The fields for measured values, and whose values are left out because that host is no longer here."""
    form = entries.form
    owner = entries.owner
    is_left_out = entries.is_left_out
    shown = Form(QueryParams(), form.uploads) if is_left_out else form
    context = {"form": shown, "owner": owner, "name": label(owner), "is_one": len(entries.frame) == 1}
    context["field_ion"] = entries.scheme.field_ion(0) if entries.scheme else None
    return {
        "given_form": part("given.html", **context) if owner else "",
        "left_out": notation(label(form.text("for") or owner), form.text("of")) if is_left_out else "",
    }


def _form(state: State, query: QueryParams) -> Form:
    """With a field for each host of a typed list."""
    sent = query.multi_items()
    fields = [(name, part) for name, text in sent for part in (listed(text) if name == "host" else [text])]
    return Form(QueryParams(fields), state.uploads)


def host_page(state: State, query: QueryParams) -> Response:
    form = _form(state, query)
    entries = Entries(state.answers, form)
    values = {name: form.text(name) for name in Given.model_fields if form.has(name)}
    context: dict[str, Any] = {"form": form, "most": MAX_COMPARED, "values": values}
    if entries.frame.empty:
        return page("host.html", "Host", 422 if form.errors else 200, **context)
    view = entries.view()
    is_one = len(entries.frame) == 1
    context |= _given_form(entries)
    asked = urlencode(form.texts())
    downloads = f"/download/{{table}}.{{kind}}?{asked}"
    typed = urlencode([(name, text) for name, text in form.texts() if name in ("host", "activator")])
    parts = {
        "actions": part("actions.html", downloads=downloads, is_one=is_one, typed=form.has("host") and typed)
    }
    if is_one:  # the fields stand beside its diagram
        parts["given_form"] = context.pop("given_form")
    result = fragment(
        view,
        link=partial(row_link, entries.link),
        downloads=downloads,
        here=f"/?{asked}",
        opened=form.values("open"),
        **parts,
    )
    return page("host.html", view.title, 200, result=result, is_one=is_one, **context)


@router.get("/")
async def show(request: Request) -> Response:
    async with request.app.state.turn:  # threads that take turns finish sooner than threads that compete
        return await run_in_threadpool(host_page, request.app.state, request.query_params)


@router.get("/completions")
def complete(text: Text = "") -> list[str]:
    return completions(text)


def _address(state: State, sent: ImmutableMultiDict) -> str:
    form = Form(sent, state.uploads)
    files = list(map(upload, form.files("structure")))
    check_structures(files)
    tickets = [("structure", state.uploads.keep([file])) for file in files]
    papers = [("literature", state.uploads.keep([upload(file)])) for file in form.files("literature")]
    texts = [(name, text) for name, text in form.texts() if not (papers and name == "literature")]
    return f"/?{urlencode([*texts, *tickets, *papers])}"


@router.post("/")
async def dropped(request: Request) -> Response:
    async with request.form() as sent:
        return RedirectResponse(await run_in_threadpool(_address, request.app.state, sent), 303)


@router.get("/download/why.svg")
def why_figure(request: Request) -> Response:
    """The parts of the peak on the page with the same query."""
    entries = Entries(request.app.state.answers, _form(request.app.state, request.query_params))
    picture = None if entries.frame.empty else entries.view().pictures.get("why")
    if picture is None:
        raise InputError("this page explains no peak")
    saved = {"Content-Disposition": 'attachment; filename="why.svg"'}
    return Response(svg_of(picture), media_type="image/svg+xml", headers=saved)


@router.get("/download/{table}.{kind}")
def download(request: Request, table: Download, kind: Format) -> Response:
    """What the page with the same query shows."""
    form = _form(request.app.state, request.query_params)
    entries = Entries(request.app.state.answers, form)
    is_kept = all(ticket in form.uploads for ticket in form.values("structure"))
    if entries.frame.empty or not is_kept or "literature" in form.errors:
        raise InputError("; ".join(form.errors.values()) or "name a host")
    levels = entries.scheme.table if entries.scheme else None
    frame = entries.sites() if table == "sites" else levels if table == "levels" else entries.frame
    if table == "traps":
        frame = entries.scheme.traps if entries.scheme else None
    if table in ("values", "disagreements"):
        frame = entries.view().tables.get(table)
    if frame is None:
        raise InputError(f"this page has no table of {table}")
    return table_response(frame, table, kind, lambda: entries.view())
