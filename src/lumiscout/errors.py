"""The errors that users can cause. Each message is one line that names the culprit and the remedy."""

from importlib.util import find_spec


class LumiscoutError(Exception):
    """Some input could not be handled (exit status 1)."""


class InputError(LumiscoutError, ValueError):
    """A formula, table or file is wrong."""


class UsageError(LumiscoutError, ValueError):
    """The call itself is wrong (exit status 2)."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if a module of an optional extra is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise UsageError(
                f'this needs the "{extra}" extra ({module} is missing): '
                f'run pip install ".[{extra}]" in the lumiscout folder'
            )
