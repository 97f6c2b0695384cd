"""The host page. Its address holds the whole query."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict

from lumiscout.chemistry.structures import Crystal
from lumiscout.errors import LumiscoutError
from lumiscout.io.files import Upload
from lumiscout.report.document import fragment
from lumiscout.report.host_sections import MAX_COMPARED
from lumiscout.web.answers import Answers, read_structures
from lumiscout.web.queries import Given, HostQuery, upload
from lumiscout.web.rendering import Form, page, part

router = APIRouter(include_in_schema=False)


def _predictions(answers: Answers, form: Form, files: Sequence[Crystal | Upload]) -> pd.DataFrame | None:
    """The rows that have an answer. Each of the others leaves its error beside its input."""
    texts = form.values("host")
    if files:
        frame = answers.structures(files)
    elif texts and form.read(HostQuery, **dict.fromkeys(Given.model_fields)):
        frame = answers.predict(texts)
    else:
        return None
    for text, error in frame.loc[frame.error != "", ["input", "error"]].to_numpy():
        place = (
            f"host-{texts.index(text)}" if text in texts and not files else "structure" if files else "host"
        )
        form.errors[place] = "; ".join(filter(None, [form.errors.get(place), error]))
    valid = frame[frame.error == ""].reset_index(drop=True)
    return valid if len(valid) else None


def _given(form: Form) -> dict[str, Any]:
    """The measured values that can be read. Each of the others leaves its error."""
    query = form.read(Given) or form.read(Given, **dict.fromkeys(form.errors))
    return query.values() if query else {}


def host_page(answers: Answers, sent: ImmutableMultiDict, files: Sequence[Upload] = ()) -> Response:
    form = Form(sent)
    try:
        crystals = read_structures(files)
        frame = _predictions(answers, form, crystals)
    except LumiscoutError as error:
        form.errors["structure" if files else "host"], frame = str(error), None
    hosts = [text for text in form.values("host") if isinstance(text, str) and not files]
    context = {"form": form, "hosts": hosts, "most": MAX_COMPARED}
    if frame is None:
        return page("host.html", "Host", 422 if form.errors else 200, **context)
    given = _given(form) if len(frame) == 1 else {}
    try:
        view = answers.view(frame, given, crystals)
    except LumiscoutError as error:
        form.errors["given"], given = str(error), {}
        view = answers.view(frame, given, crystals)
    asked = frame.host.tolist() if files else hosts
    address = urlencode([*(("host", text) for text in asked if not files), *given.items()])
    result = fragment(
        view,
        live=True,
        downloads="" if files else f"/api/predict?{address}&format={{kind}}",
        actions=part("actions.html", address=address, is_structure=bool(files), is_one=len(frame) == 1),
        given_form=part("given.html", form=form, hosts=asked),
    )
    return page("host.html", view.title, 200, result=result, **context)


@router.get("/")
async def typed(request: Request) -> Response:
    async with request.app.state.turn:  # threads that take turns finish sooner than threads that compete
        return await run_in_threadpool(host_page, request.app.state.answers, request.query_params)


@router.post("/")
async def dropped(request: Request) -> Response:
    async with request.form() as sent:
        files = [upload(file) for file in Form(sent).values("structure") if not isinstance(file, str)]
        return await run_in_threadpool(host_page, request.app.state.answers, sent, files)
