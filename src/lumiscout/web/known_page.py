"""The page that looks up a host, or browses what is on record."""

from functools import partial
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from lumiscout.datasets.on_record import on_record
from lumiscout.errors import LumiscoutError
from lumiscout.report.html.document import fragment
from lumiscout.report.views.known import known_view
from lumiscout.screening.criteria.registry import wish_options
from lumiscout.web.answers import look_up
from lumiscout.web.links import formula_address, heeding, row_link
from lumiscout.web.queries import KnownQuery
from lumiscout.web.rendering import Form, page
from lumiscout.web.typed import listed, with_offers

router = APIRouter(include_in_schema=False)
_LEAST_ROWS = 20
"""The list of activators leaves out those with fewer values on record."""


def _result(form: Form, query: KnownQuery) -> Markup:
    asked = urlencode(query.model_dump(exclude={"format"}, exclude_defaults=True), doseq=True)
    address = f"/api/known?{asked}&format="
    link = partial(row_link, partial(heeding, formula_address, query.evidence, ""))
    rows = look_up(query)
    if len(query.host) == 1 and rows.error.any():
        form.errors["host"] = with_offers(query.host[0], rows.error.iloc[-1])
        return Markup()
    return fragment(known_view(rows), link=link, downloads=address + "{kind}", report=address + "html")


@router.get("/known")
def show(request: Request) -> Response:
    form = Form(request.query_params, request.app.state.uploads)
    result = Markup()
    hosts = [host for text in form.values("host") for host in listed(text)]
    if query := form.read(KnownQuery, host=hosts):
        try:
            result = _result(form, query)
        except LumiscoutError as error:
            form.errors[""] = str(error)
    rows = on_record()
    counts = rows.activator[rows.activator.str.endswith("+")].value_counts()
    ions = {
        name: name or "Any" for name in ["", *counts.index[counts >= _LEAST_ROWS], form.text("activator")]
    }
    context = {"form": form, "result": result, "ions": ions, "options": wish_options()}
    return page("known.html", "Known", 422 if form.errors else 200, **context)
