"""The host page and its downloads. Their address holds the whole query, with tickets for files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import parse_qsl

import pandas as pd
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import State

from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, default_activators
from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.commands.given import BANDS, ENERGIES
from lumiscout.declarations import common
from lumiscout.errors import InputError
from lumiscout.report.blocks.view import View
from lumiscout.report.html.document import fragment
from lumiscout.report.html.pictures import svg_of
from lumiscout.report.views.predict import MAX_COMPARED
from lumiscout.web.forms import MAX_TEXT, Fields, Form, as_upload, form_of
from lumiscout.web.host.answers import HostAnswers
from lumiscout.web.host.entries import Entries, PageSample, check_structures
from lumiscout.web.host.own_values import Owner, OwnValues, field_names, sent_values
from lumiscout.web.links import Row, SampleLinks, address, context_of, notation_of, only_sample
from lumiscout.web.rendering import page, part
from lumiscout.web.responses import file_response, table_or_report
from lumiscout.web.typed_hosts import completions, listed
from lumiscout.web.uploads import label
from lumiscout.web.wording import plain_view

router = APIRouter(include_in_schema=False)
_MOST_SAMPLES_IN_A_LINK = 300
_FIRST_FIELDS = ("u_ev", "ct_ev", "exciton_ev")
_NEEDED_BY_A_DOWNLOAD = ("literature", "model", "sweep", "evidence", "activator")
"""The page answers without one of these if it cannot be used, and says so. A file could not say so."""


def _form(state: State, sent: Fields) -> Form:
    """The form with a field for each host of a typed list."""
    fields: Fields = []
    for name, text in sent:
        fields += [(name, host) for host in listed(text)] if name == "host" else [(name, text)]
    return Form(fields, state.uploads)


def _links(entries: Entries, own_values: OwnValues) -> SampleLinks:
    """Links to other hosts, which take along whatever the user has measured on those."""
    structures = {
        sample.entry.name: sample.ticket for sample in entries.samples if isinstance(sample.entry, Crystal)
    }

    def measured(row: Row) -> Fields:
        if not own_values.by_owner:
            return []
        owner = Owner.named(structures.get(row.get("input", "")) or notation_of(row) or "")
        return list(own_values.by_owner.get(owner, {}).items())

    context = [*context_of(entries.form.texts()), *(("sweep", text) for text in entries.form.values("sweep"))]
    return SampleLinks(context, measured, structures)


def _recipe_address(entries: Entries) -> str:
    """Each sample as it was entered. The page's dopants are for the structures and hosts that name none."""
    fields = []
    for sample in entries.samples:
        fields.append(("structure", sample.ticket) if sample.ticket else ("host", str(sample.entry)))
    if entries.form.has("activator"):
        fields.append(("activator", entries.form.text("activator")))
    return address("/recipe", [*fields, *context_of(entries.form.texts())])


def _value_fields(entries: Entries, sample: PageSample, texts: dict[str, str]) -> Markup:
    """The fields for one sample's measured values. Every value that is in use has one."""
    names = field_names(sample.d3_ion)
    bands = [quantity for option in BANDS for quantity, name in names.items() if name == option.name]
    energies = [f"{option.name}_ev" for option in ENERGIES]
    usual = bands or list(_FIRST_FIELDS)
    first = [*usual, *(quantity for quantity in texts if quantity not in (*usual, *energies))]
    more = [quantity for quantity in energies if quantity not in first and (quantity in texts or not bands)]
    form = Form([(names[quantity], text) for quantity, text in texts.items()], entries.form.uploads)
    form.errors = entries.form.errors
    return part(
        "given.html",
        form=form,
        owner=sample.owner.name,
        d3_ion=sample.d3_ion,
        is_one=len(entries.samples) == 1,
        first=[(names[quantity], QUANTITIES[quantity]) for quantity in first],
        more=[(names[quantity], QUANTITIES[quantity]) for quantity in more],
        band_labels={option.name: option.label for option in BANDS},
    )


def _unused_owner(entries: Entries, own_values: OwnValues) -> str:
    """Whose values were in the fields and are not used now: a host, or a host with its d³ ion."""
    owner = own_values.last_owner
    used: set[str] = set()
    for sample in entries.samples:
        if sample.owner == owner:
            used.update(own_values.texts_for(owner, sample.d3_ion))
    unused = [QUANTITIES[quantity] for quantity in own_values.last_texts if quantity not in used]
    if not unused:
        return ""
    is_here = any(sample.owner == owner for sample in entries.samples)
    return f"{label(owner.name)}:{unused[0].activator}" if is_here else label(owner.name)


def _series_words(form: Form) -> str:
    """Which of the user's measurements came along from Sweep; "" if none did."""
    series = dict(parse_qsl(form.text("sweep")))
    return f"on {series.get('notation', '')}, from {label(series.get('measured', ''))}" if series else ""


def _report_view(form: Form, answers: HostAnswers) -> View:
    """The view, with remarks on the context that the page shows in its form. A report has no form."""
    view = plain_view(answers.view())
    remarks = [f"With your models: {label(ticket)}." for ticket in form.values("model")]
    if series := _series_words(form):
        remarks.append(f"With your measurements {series}.")
    return replace(view, remarks=[*view.remarks, *remarks])


def _render(form: Form, title: str, status: int, **context: Any) -> Response:
    return page(
        "host.html",
        title,
        status,
        form=form,
        most=MAX_COMPARED,
        activators=list(ACTIVATORS),
        usual_activators=default_activators(),
        options={option.name: option for option in (common.EVIDENCE, common.LITERATURE, common.MODEL)},
        series=_series_words(form),
        **context,
    )


def host_page(state: State, sent: Fields) -> Response:
    form = _form(state, sent)
    entries = Entries.read(form, state.models)
    answers = entries.answers
    own_values = entries.own_values
    if answers is None or own_values is None:
        return _render(form, "Host", 422 if form.errors else 200, waiting=sent_values(form))

    is_one = len(entries.samples) == 1
    sample = entries.sample_with_fields()
    texts = own_values.texts_for(sample.owner, sample.d3_ion) if sample else {}
    value_fields = _value_fields(entries, sample, texts) if sample else Markup()
    downloads = address("/download/{table}.{kind}", form.texts())
    recipes = _recipe_address(entries) if len(entries.samples) <= _MOST_SAMPLES_IN_A_LINK else ""
    parts = {"actions": part("actions.html", downloads=downloads, is_one=is_one, recipes=recipes)}
    if is_one:  # the fields stand beside its diagram
        parts["given_form"] = value_fields
    view = plain_view(answers.view())
    result = fragment(
        view,
        link=_links(entries, own_values),
        downloads=downloads,
        here=address("/", form.texts()),
        opened=form.values("open"),
        **parts,
    )
    return _render(
        form,
        view.title,
        200,
        result=result,
        is_one=is_one,
        value_fields="" if is_one else value_fields,
        waiting=own_values.waiting_fields(sample.owner if sample else None, texts),
        unused_owner=_unused_owner(entries, own_values),
    )


@router.get("/")
async def show(request: Request) -> Response:
    async with request.app.state.turn:  # threads that take turns finish sooner than threads that compete
        return await run_in_threadpool(host_page, request.app.state, request.query_params.multi_items())


@router.get("/completions")
def complete(text: str = Query("", max_length=MAX_TEXT)) -> list[str]:
    return completions(text)


def _dopants_for_a_structure(form: Form) -> str:
    """A structure that is dropped beside typed hosts, or in place of one, gets the dopants of the first.

    The page's own choice stays if any host that remains on the page depends on it.
    """
    remaining = [only_sample(host) for text in form.values("host") for host in listed(text)]
    replaced = [only_sample(host) for text in form.values("replaces") for host in listed(text)]
    doped = [sample for sample in remaining + replaced if sample and sample.activators]
    needs_choice = form.has("structure") or any(sample and not sample.activators for sample in remaining)
    if needs_choice or not doped:
        return form.text("activator")
    return ",".join(dopant.notation for dopant in doped[0].activators)


def _address_with_files(state: State, sent: Sequence[tuple[str, Any]]) -> str:
    """Keep the files that were sent. Each structure gets a ticket of its own, so it can be unticked alone."""
    form = form_of(sent, [common.LITERATURE, common.MODEL], state.uploads)
    files = [as_upload(file) for name, file in sent if name == "structure" and not isinstance(file, str)]
    check_structures(files)
    fields = form.without("replaces").texts()
    if files:
        fields = form.without("replaces", "activator").texts()
        fields += [("structure", state.uploads.keep([file])) for file in files]
        if dopants := _dopants_for_a_structure(form):
            fields.append(("activator", dopants))
    return address("/", fields)


@router.post("/")
async def receive_files(request: Request) -> Response:
    async with request.form() as sent:
        target = await run_in_threadpool(_address_with_files, request.app.state, sent.multi_items())
    return RedirectResponse(target, 303)


def _table(answers: HostAnswers, name: str) -> pd.DataFrame | None:
    if name == "predictions":
        return answers.frame
    if name == "sites":
        return answers.sites()
    if name in ("levels", "traps"):
        return answers.levels.traps if name == "traps" else answers.levels.table
    return answers.view().tables.get(name)


@router.get("/download/{table}.{kind}")
def download(request: Request, table: str, kind: Literal["json", "csv", "xlsx", "html", "svg"]) -> Response:
    """What the page with the same query shows."""
    form = _form(request.app.state, request.query_params.multi_items())
    answers = Entries.read(form, request.app.state.models).answers
    is_kept = all(ticket in form.uploads for ticket in form.values("structure"))
    if answers is None or not is_kept or form.errors.keys() & _NEEDED_BY_A_DOWNLOAD:
        raise InputError("; ".join(form.errors.values()) or "name a host")
    if kind == "svg":
        picture = answers.view().pictures.get(table)
        if picture is None:
            raise InputError(f"this page has no figure of {table}")
        return file_response(svg_of(picture), table, kind)
    frame = _table(answers, table)
    if frame is None:
        raise InputError(f"this page has no table of {table}")
    return table_or_report(frame, table, kind, lambda: _report_view(form, answers))
