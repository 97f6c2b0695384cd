"""From a form to the call of a command, within the limits of a server."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import Front, Notations
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.files import Upload
from lumiscout.prediction.loading import open_models
from lumiscout.prediction.model import Model
from lumiscout.web.forms import Form
from lumiscout.web.searching import check_size

_CACHED_MODELS = 8


@lru_cache(maxsize=_CACHED_MODELS)
def _opened(files: tuple[Upload, ...]) -> tuple[Model, ...]:
    return open_models(files)


def models_to_use(server_models: Sequence[Model], files: Iterable[Upload]) -> list[Model]:
    """The uploaded models, and those of the server that predict something else."""
    uploaded = _opened(tuple(files))
    taken = {name for model in uploaded for name in model.predicted}
    return [*(model for model in server_models if taken.isdisjoint(model.predicted)), *uploaded]


def check_members(notations: Iterable[object], limit: float) -> None:
    """Refuse notations that stand for too many hosts together, as lists such as (Ca,Sr,Ba) soon do."""
    hosts = 0
    for notation in notations:
        try:
            hosts += len(parse(str(notation)))
        except NotationError:
            hosts += 1
        if hosts > limit:
            raise InputError(f"that is more than the limit here of {limit:,} hosts: use a screen")


def _check(command: Command, values: Values) -> None:
    for option in command.options:
        if option.kind is Notations and option.web_limits and not command.is_job:
            check_members(values.get(option.name, ()), option.web_limits[1])
    command.check(values)


def read_values(command: Command, form: Form, server_models: Sequence[Model]) -> Values | None:
    """What to run a command with. None if the form has errors, which it then holds."""
    values = form.read(command.options_on(Front.PAGE if form.is_page else Front.API))
    if command.has_option("family"):
        check_size(values, form.errors)
    if command.has_option("model"):
        try:
            values["model"] = models_to_use(server_models, values.get("model", ()))
        except LumiscoutError as error:
            form.errors["model"] = str(error)
    if not form.errors:
        try:
            _check(command, values)
        except LumiscoutError as error:
            form.errors[""] = str(error)
    if command.has_option("workers"):
        values["workers"] = 1
    return None if form.errors else values | dict(command.web_keywords)


def upload_size(values: Values) -> int:
    """The bytes of the files among the values."""
    size = 0
    for value in values.values():
        files = value if isinstance(value, list) else [value]
        size += sum(len(file.data) for file in files if isinstance(file, Upload))
    return size
