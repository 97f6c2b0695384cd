"""The `lumiscout` command."""

import atexit
import gc
import io
import os
import sys
from glob import glob
from importlib import import_module
from typing import Annotated

import typer

from lumiscout import __version__
from lumiscout.cli.messages import say
from lumiscout.declarations.registry import COMMANDS, command_named
from lumiscout.errors import LumiscoutError, UsageError

_OBJECTS_PER_COLLECTION = 50_000
_WRITTEN_BY_HAND = ("serve", "data")
"""These have no result to show, or are a group. Each is in the module of its name."""


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"lumiscout {__version__}")
        raise typer.Exit


def lumiscout(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Predict, explain and screen phosphors and scintillators from a formula."""


def _add_command(app: typer.Typer, name: str) -> None:
    if name in COMMANDS:
        from lumiscout.cli.building import typer_function

        app.command(name)(typer_function(command_named(name)))
        return
    command = getattr(import_module(f"lumiscout.cli.{name}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command()(command)


def application(first_argument: str) -> typer.Typer:
    """The app with only the command that is called for, since the options of some take NumPy to build."""
    app = typer.Typer(
        callback=lumiscout, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    if first_argument == "--version":
        return app
    names = [*COMMANDS, *_WRITTEN_BY_HAND]
    for name in [first_argument] if first_argument in names else names:
        _add_command(app, name)
    return app


def windows_arguments(arguments: list[str]) -> list[str]:
    """What a Unix shell would have expanded: `~/` and wildcards. Typer would also take `~Sr` for a user."""
    expanded = []
    for argument in arguments:
        text = os.path.expanduser(argument) if argument.startswith(("~/", "~\\")) else argument
        matches = sorted(glob(text.replace("[", "[[]")))
        expanded += matches or [text]
    return expanded


def main() -> None:
    """Run a command, and turn every expected failure into one line and an exit status."""
    # Imports make many objects and little garbage, and at exit there is no need to look for any.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            app = application("".join(sys.argv[1:2]))
            app(windows_arguments(sys.argv[1:]) if os.name == "nt" else None, prog_name="lumiscout")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        if stop.code == 130:  # Typer's answer to Ctrl-C
            say("lumiscout: interrupted")
        raise
    except LumiscoutError as error:
        say(f"lumiscout: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        say("lumiscout: out of memory: split the input")
        sys.exit(1)
    except OSError as error:
        # Python flushes once more on exit, which would fail again on a closed pipe or a full disk.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            say(f"lumiscout: {error.filename or 'cannot write'}: {error.strerror or error}")
        sys.exit(1)
