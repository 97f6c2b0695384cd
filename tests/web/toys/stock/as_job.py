from dataclasses import replace

from stock import command

COMMAND = replace(command.COMMAND, name="hoard", is_job=True)
