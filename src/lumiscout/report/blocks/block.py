"""The base class of blocks, and the outlets in which a block can be shown."""

from collections.abc import Callable, Sequence
from enum import Flag, auto


class ViewBlock:
    """A part of a view, such as a paragraph, a table or a section.

    A new kind of block needs a macro in `html/templates/blocks.html` and a function in
    `terminal/printer.py`. A new command should need no new kind.
    """


Blocks = Sequence[ViewBlock] | Callable[[], Sequence[ViewBlock]]
"""Blocks, or a function that makes them. The function runs only if its blocks are shown."""


class Outlet(Flag):
    """Where a view is read."""

    BRIEF = auto()
    """A terminal, without `--details`."""
    DETAILS = auto()
    """A terminal, with `--details`."""
    PAGE = auto()
    """The web page, whose links lead to other pages."""
    REPORT = auto()
    """An HTML file, or a notebook."""


TERMINAL = Outlet.BRIEF | Outlet.DETAILS
HTML = Outlet.PAGE | Outlet.REPORT
EVERYWHERE = TERMINAL | HTML
IN_FULL = Outlet.DETAILS | HTML
"""Everywhere but in the brief answer of a terminal."""
