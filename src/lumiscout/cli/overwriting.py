"""No command's output may replace one of its inputs or another of its outputs."""

import os
import sys
from collections.abc import Sequence
from itertools import combinations, product

from lumiscout.declarations.command import Values
from lumiscout.declarations.option import NewFile, Option
from lumiscout.errors import UsageError


def _place(path: str) -> str:
    place = os.path.realpath(path)
    return place.casefold() if sys.platform in ("win32", "darwin") else place


def same_file(one: str, other: str) -> bool:
    """However the two are spelt or linked, and whether or not they exist yet."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return _place(one) == _place(other)


def _texts_in(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def check_no_file_is_lost(options: Sequence[Option], values: Values) -> None:
    """Refuse a command before any work if it would lose a file. Any text that names a file is an input."""
    given = [option for option in options if option.name in values]
    outputs = [(option.name, os.fspath(values[option.name])) for option in given if option.kind is NewFile]
    inputs = [text for option in given for text in _texts_in(values[option.name])]
    for (name, path), (other_name, other) in combinations(outputs, 2):
        if same_file(path, other):
            raise UsageError(f"--{name} and --{other_name} are the same file, {path}: name another")
    for (name, path), source in product(outputs, inputs):
        if os.path.isfile(source) and same_file(path, source):
            raise UsageError(f"--{name} {path} is one of the inputs: write to another file")
