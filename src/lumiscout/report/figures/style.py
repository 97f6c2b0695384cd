"""What all figures share. Figures never touch pyplot or Matplotlib's global settings."""

import io
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lumiscout.errors import UsageError
from lumiscout.io.files import PathLike, write_bytes
from lumiscout.io.output import file_kind
from lumiscout.report.words.typesetting import shortened, typeset

# Okabe and Ito's palette, which stays distinct without colour vision.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"
GREY = "#8A8F98"
INK = "#1F2430"
FORMATS = ("png", "svg", "pdf")


def new_figure(
    width: float = 6.4, height: float = 4.2, rows: int = 1, columns: int = 1
) -> tuple[Figure, Any]:
    """A figure (inches) and its axes, in the house style."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(rows, columns)
    for panel in figure.axes:
        tidy(panel)
    return figure, axes


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)


def legend(owner: Axes | Figure, **settings: Any) -> None:
    owner.legend(frameon=False, fontsize=8, **settings)


def literal(text: str) -> str:
    """A user's text as a label: a dollar sign in it never starts mathtext."""
    return re.sub(r"[\x00-\x1f]", " ", text).replace("$", r"\$")


def host_label(formula: str) -> str:
    return literal(typeset(shortened(formula)))


def figure_bytes(figure: Figure, kind: str) -> bytes:
    if kind not in FORMATS:
        raise UsageError(f"cannot write a {kind!r} figure: use {', '.join(FORMATS)}")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=200)
    return buffer.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure atomically, in the format that the extension names."""
    write_bytes(path, figure_bytes(figure, file_kind(path)))
