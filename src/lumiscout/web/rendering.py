"""What the pages share: their templates, and forms that keep what was typed and show errors beside it."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar, get_origin

from fastapi import UploadFile
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from pydantic import BaseModel, ValidationError
from starlette.datastructures import ImmutableMultiDict

from lumiscout.activators.registry import ACTIVATORS, default_activators, learnable
from lumiscout.declarations.option import Option
from lumiscout.inputs.bands import BANDS
from lumiscout.report.html.environment import assets, environment
from lumiscout.web.guard import MAX_UPLOAD_MB
from lumiscout.web.queries import GIVABLE, Names
from lumiscout.web.uploads import Uploads, label
from lumiscout.web.wording import plain, reason, split_offers

Query = TypeVar("Query", bound=BaseModel)
ASSETS = "lumiscout.web"


def _widget(option: Option) -> str:
    if option.kind is list and option.choices:
        return "checks"
    return "check" if option.kind is bool and not option.choices else "value"


@cache
def _templates() -> Environment:
    loaders = [PackageLoader("lumiscout.web"), PackageLoader("lumiscout.report.html")]
    templates = environment().overlay(loader=ChoiceLoader(loaders))
    templates.filters = templates.filters | {
        "ticket_label": label,
        "plain": plain,
        "split_offers": split_offers,
    }
    templates.globals = templates.globals | {
        "activators": ACTIVATORS,
        "givable": GIVABLE,
        "usual_activators": default_activators(),
        "bands": BANDS,
        "learnable": learnable,
        "widget": _widget,
    }
    return templates


def part(template: str, **context: Any) -> Markup:
    return Markup(_templates().get_template(template).render(**context))


def page(template: str, title: str, status: int = 200, **context: Any) -> HTMLResponse:
    shared = {"title": title, "assets": assets(ASSETS), "result": "", "max_upload_mb": MAX_UPLOAD_MB}
    return HTMLResponse(part(template, **shared | context), status)


@dataclass(eq=False)
class Form:
    """What was sent, and the errors by field. The name "" stands for the whole form."""

    sent: ImmutableMultiDict
    uploads: Uploads
    errors: dict[str, str] = field(default_factory=dict)

    def texts(self) -> list[tuple[str, str]]:
        """The name and text of each field that is not blank."""
        texts = ((name, value.strip()) for name, value in self.sent.multi_items() if isinstance(value, str))
        return [(name, text) for name, text in texts if text]

    def values(self, name: str) -> list[str]:
        return [text for own, text in self.texts() if own == name]

    def files(self, name: str) -> list[UploadFile]:
        return [value for value in self.sent.getlist(name) if not isinstance(value, str) and value.filename]

    def text(self, name: str) -> str:
        return next(reversed(self.values(name)), "")

    def add_error(self, name: str, error: str) -> None:
        self.errors[name] = "; ".join(filter(None, [self.errors.get(name), error]))

    def has(self, *names: str) -> bool:
        return any(map(self.values, names))

    def read(self, kind: type[Query], **changes: Any) -> Query | None:
        """The fields of `kind`, with `changes` (None leaves one out); or None, and `errors` says why."""
        given: dict[str, Any] = {}
        for name, declared in kind.model_fields.items():
            if values := self.values(name):
                is_list = get_origin(declared.annotation) is list or declared.annotation == Names | None
                given[name] = values if is_list else values[-1]
        try:
            return kind.model_validate({k: v for k, v in (given | changes).items() if v is not None})
        except ValidationError as error:
            for problem in error.errors():
                self.errors.setdefault(str(problem["loc"][0]), reason(problem))
            return None
