"""What the pages share: their templates, and forms that keep what was typed and show errors beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar, get_origin

from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup
from pydantic import BaseModel, ValidationError
from starlette.datastructures import ImmutableMultiDict

from lumiscout.report.document import assets, environment
from lumiscout.web.guard import MAX_UPLOAD_MB

Query = TypeVar("Query", bound=BaseModel)
ASSETS = "lumiscout.web"


@cache
def _templates() -> Environment:
    loaders = [PackageLoader("lumiscout.web"), PackageLoader("lumiscout.report")]
    return environment().overlay(loader=ChoiceLoader(loaders))


def part(template: str, **context: Any) -> Markup:
    return Markup(_templates().get_template(template).render(**context))


def page(template: str, title: str, status: int = 200, **context: Any) -> HTMLResponse:
    shared = {"title": title, "assets": assets(ASSETS), "result": "", "max_upload_mb": MAX_UPLOAD_MB}
    return HTMLResponse(part(template, **shared | context), status)


def reason(problem: Mapping[str, Any]) -> str:
    """One of pydantic's findings as a line."""
    return problem["msg"].removeprefix("Value error, ")


@dataclass(eq=False)
class Form:
    """What was sent, and the errors by field. The name "" stands for the whole form."""

    sent: ImmutableMultiDict
    errors: dict[str, str] = field(default_factory=dict)

    def values(self, name: str) -> list[Any]:
        """A field's texts and files, without blanks."""
        values = (value.strip() if isinstance(value, str) else value for value in self.sent.getlist(name))
        return [value for value in values if getattr(value, "filename", value)]

    def text(self, name: str) -> str:
        return next((value for value in reversed(self.values(name)) if isinstance(value, str)), "")

    def has(self, *names: str) -> bool:
        return any(map(self.values, names))

    def read(self, kind: type[Query], **changes: Any) -> Query | None:
        """The fields of `kind`, with `changes` (None leaves one out); or None, and `errors` says why."""
        given = {}
        for name, declared in kind.model_fields.items():
            if values := self.values(name):
                is_list = get_origin(declared.annotation) is list or name in ("anion", "allow")
                given[name] = values if is_list else values[-1]
        try:
            return kind.model_validate({k: v for k, v in (given | changes).items() if v is not None})
        except ValidationError as error:
            for problem in error.errors():
                missing = problem["type"] == "missing"
                self.errors.setdefault(
                    str(problem["loc"][0]), "this is needed" if missing else reason(problem)
                )
            return None
