"""Build a Typer command from a command's description."""

from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from lumiscout.cli.messages import progress_bar
from lumiscout.cli.overwriting import check_no_file_is_lost
from lumiscout.cli.writing import FORMAT, OUTPUT, write_result
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import File, Files, Front, NewFile, Option
from lumiscout.errors import LumiscoutError, UsageError

_METAVARS = {list: "LIST", int: "N", float: "NUMBER", File: "PATH", Files: "PATH", NewFile: "FILE"}


def _flags(option: Option) -> tuple[str, ...]:
    if option.flags:
        return option.flags
    name = option.name.replace("_", "-")
    return (f"--{name}/--no-{name}",) if option.default is True else (f"--{name}",)


def _metavar(option: Option) -> str | None:
    if option.metavar or option.kind is bool or option.positional:
        return option.metavar or None
    if option.kind is str and option.choices and not option.read:
        return f"[{'|'.join(option.choices())}]"
    return option.unit.upper() or _METAVARS.get(option.kind)


def _help(option: Option) -> str:
    """An option that is not given is not passed on, so Typer does not know its default."""
    default = option.default
    if default in (None, (), "") or option.kind is bool or "default" in option.help:
        return option.help
    shown = f"{default:g}" if isinstance(default, float) else default
    return f"{option.help.removesuffix('.')} (default: {shown})."


def parameter_of(option: Option) -> Parameter:
    """An option as Typer wants it. Typer hands over texts, which the option itself then reads."""
    settings: dict[str, Any] = {"help": _help(option), "metavar": _metavar(option), "show_default": False}
    if option.positional:
        about = typer.Argument(**settings)
    else:
        about = typer.Option(*_flags(option), rich_help_panel=option.group or None, **settings)
    kind: Any = str
    if option.kind is bool:
        kind = bool
    elif option.takes_several:
        kind = list[str]
    default = Parameter.empty if option.required else None
    annotation = Annotated[kind if option.required else kind | None, about]  # type: ignore[valid-type]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _new_file(option: Option, text: str) -> Path:
    """Refuse a hopeless path before any work is done."""
    path = Path(text)
    if path.is_dir():
        raise ValueError(f"{path} is a folder")
    if option.extensions and path.suffix.lower().lstrip(".") not in option.extensions:
        raise ValueError(f"{path} must end in .{', .'.join(option.extensions)}")
    if not path.absolute().parent.is_dir():
        raise ValueError(f"the folder {path.parent} does not exist")
    return path


def read_options(options: list[Option], typed: dict[str, Any]) -> Values:
    """The values of the options that were given."""
    values = {}
    for option in options:
        text = typed[option.name]
        if text is None or text == []:
            continue
        try:
            values[option.name] = (
                _new_file(option, text) if option.kind is NewFile else option.read_value(text)
            )
        except LumiscoutError:
            raise
        except ValueError as error:
            raise UsageError(f"{_flags(option)[0]}: {error}") from error
    return values


def typer_function(command: Command) -> Callable[..., None]:
    """A function whose signature and docstring make Typer's command."""
    options = [*command.options_on(Front.COMMAND_LINE), FORMAT, OUTPUT]

    def run(**typed: Any) -> None:
        values = read_options(options, typed)
        check_no_file_is_lost(options, values)
        command.check(values)
        own_values = {name: value for name, value in values.items() if name not in (FORMAT.name, OUTPUT.name)}
        with progress_bar(command.doing) as progress:
            result = command.run(own_values, progress)
        has_failed = write_result(command, result, values)
        raise typer.Exit(int(has_failed))

    parameters = [parameter_of(option) for option in options]
    run.__doc__ = command.summary
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
