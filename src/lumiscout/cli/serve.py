"""`lumiscout serve`."""

import sys
from typing import Annotated

import typer

from lumiscout.cli.messages import say
from lumiscout.declarations.common import MODEL
from lumiscout.web.server import PORT


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes a free one.")] = PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback lets others in.")
    ] = "127.0.0.1",
    model: Annotated[list[str] | None, typer.Option(metavar="PATH", help=MODEL.help)] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, if this is a terminal.")] = True,
) -> None:
    """Open the web page: predict, compare, screen, explain and mine without a terminal."""
    from lumiscout.web.server import serve as run

    def ready(address: str) -> None:
        say(f"lumiscout is at {address} (Ctrl-C stops it)")
        if host not in ("127.0.0.1", "localhost", "::1"):
            say("There is no password: everyone who can reach this computer can use it.")

    run(port, host=host, model=model or (), browser=browser and sys.stderr.isatty(), ready=ready)
