"""What all figures share. Figures never touch pyplot or Matplotlib's global settings."""

import io
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.errors import UsageError
from lumiscout.io.files import PathLike, write_bytes
from lumiscout.io.output import file_kind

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
_LONGEST_LABEL = 44
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_CHARGE = re.compile(r"(?<=[A-Za-z])\d?[+-](?![\dA-Za-z])")
_CUT_END = r"[A-Z][a-z]?[\d.]*$"
_CUT_START = r"^[a-z]?[\d.]*"
_AMOUNT = re.compile(r"(?<=[A-Za-z)\]])\d+(?:\.\d+)?")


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


def typeset(formula: str) -> str:
    """A formula or ion with Unicode subscripts and charges: Sr₂Si₅N₈:Eu²⁺."""
    charged = _CHARGE.sub(lambda match: match[0].translate(_SUPERSCRIPTS), formula)
    return _AMOUNT.sub(lambda match: match[0].translate(_SUBSCRIPTS), charged)


def typeset_ions(label: str) -> str:
    """A quantity's label. Only the activators are typeset, so a user's header stays as it is."""
    return " ".join(typeset(word) if word in ACTIVATORS else word for word in label.split())


def shortened(text: str) -> str:
    """A long formula keeps its start and its end, and no amount is cut."""
    if len(text) <= _LONGEST_LABEL:
        return text
    half = _LONGEST_LABEL // 2
    return f"{re.sub(_CUT_END, '', text[: half + 1])}…{re.sub(_CUT_START, '', text[-half:])}"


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
