"""`lumiscout data`, which is a group of commands."""

import typer

from lumiscout.cli.building import typer_function
from lumiscout.commands.data import SUBCOMMANDS

data = typer.Typer(no_args_is_help=True, help="The public data sets.")
for _command in SUBCOMMANDS:
    data.command(_command.name)(typer_function(_command))
