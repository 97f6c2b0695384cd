"""Emission bands and the CIE diagram, as SVG templates: Matplotlib would slow every host page."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib.image import imsave
from numpy.typing import ArrayLike

from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.colour import BAND_WIDTH_EV, VISIBLE_NM, Band, screen_colour, spectral_locus, swatch
from lumiscout.physics.estimate import Origin
from lumiscout.report.html.document import Picture, environment
from lumiscout.report.words.sources import WORDS

_WIDTH = 560
_LEFT = 22
_RIGHT = 538
_LABEL_ROOM = 780
"""The letters of a band's name and source that fit on its line, times their size."""
_CIE_ORIGIN = np.array([48, 352])
_CIE_SCALE = 380
_WHITE = (0.3127, 0.329)
_TAG_GAP = 21
_MARKED_NM = (480, 520, 540, 560, 580, 600, 620)


@dataclass(frozen=True)
class Emitter:
    """A peak and its range in nm. `mark` is its short name on the CIE diagram."""

    label: str
    mark: str
    peak: float
    low: float
    high: float
    source: str = "predicted"
    spread: str = "90% interval"
    """What the range is."""
    width_ev: float = BAND_WIDTH_EV
    splitting_ev: float = 0
    width_words: str = "width assumed"

    def band(self, peak_nm: ArrayLike) -> Band:
        return Band(peak_nm, self.width_ev, self.splitting_ev)

    @property
    def is_measured(self) -> bool:
        return self.source in WORDS[Origin.CITED :]


def _points(x: Any, y: Any) -> str:
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _picture(name: str, description: str, **context: Any) -> Picture:
    svg = environment().get_template(f"{name}.svg").render(description=description, **context)
    return Picture(name, description, svg.encode())


@cache
def _spectrum() -> list[tuple[int, str]]:
    return [(nm, swatch(nm)) for nm in (340, *range(400, 690, 10), 780)]


def band_picture(emitters: Sequence[Emitter]) -> Picture:
    """One row for each emitter: its band, and the range of its peak."""
    ends = np.array([(e.low, e.high, 0.85 * e.peak, 1.18 * e.peak) for e in emitters])
    start = 50 * (min(np.min(ends), 350) // 50)
    stop = 50 * -(-max(np.max(ends), 750) // 50)
    step = np.clip(290 / len(emitters), 74, 250)

    def x(nm: Any) -> Any:
        return np.round(_LEFT + (nm - start) / (stop - start) * (_RIGHT - _LEFT), 1)

    rows = []
    for number, emitter in enumerate(emitters):
        top = 26 + number * step
        base = 26 + (number + 1) * step
        near = HC_EV_NM / (
            HC_EV_NM / emitter.peak + np.linspace(-2, 2, 41) * emitter.width_ev
        )  # so that a line shows
        wavelengths = np.union1d(np.linspace(start, stop, 180), near.clip(start, stop))
        parts = emitter.band(emitter.peak).parts(wavelengths)
        curve, *own = (_points(x(wavelengths), base - (step - 46) * part) for part in (sum(parts), *parts))
        rows.append(
            {"emitter": emitter, "top": round(top, 1), "base": round(base, 1)}
            | {"curve": curve, "parts": own if emitter.splitting_ev else []}
        )
    return _picture(
        "band",
        "Emission bands: " + "; ".join(f"{e.label} at {e.peak:.0f} nm ({e.source})" for e in emitters),
        rows=rows,
        font_size=min(14, _LABEL_ROOM / max(len(e.label) + len(e.source) for e in emitters)),
        x=x,
        width=_WIDTH,
        left=_LEFT,
        right=_RIGHT,
        bottom=rows[-1]["base"],
        ticks=np.arange(start, stop + 1, 50 if stop - start <= 650 else 100).astype(int),
        stops=[(round((nm - start) / (stop - start), 3), colour) for nm, colour in _spectrum()],
    )


def _on_chart(x: Any, y: Any) -> tuple[Any, Any]:
    return np.round(_CIE_ORIGIN[0] + _CIE_SCALE * x, 1), np.round(_CIE_ORIGIN[1] - _CIE_SCALE * y, 1)


@cache
def _horseshoe() -> dict[str, Any]:
    """The locus, its labels, and a pale picture of the colours from (0, 0) to (0.8, 0.9)."""
    x, y = np.meshgrid(np.linspace(0, 0.8, 48), np.linspace(0.9, 0, 54))
    png = io.BytesIO()
    imsave(png, 0.3 + 0.7 * screen_colour(x, y), format="png")
    nm, locus = spectral_locus()

    def at(wavelength: float) -> np.ndarray:
        return np.array([np.interp(wavelength, nm, values) for values in locus.T])

    labels = []
    for wavelength in _MARKED_NM:
        along = at(wavelength + 3) - at(wavelength - 3)
        outward = np.array([-along[1], along[0]]) / np.hypot(*along)
        ends = (_on_chart(*(at(wavelength) + length * outward)) for length in (0, 0.012, 0.042))
        labels.append((wavelength, *ends))
    return {"png": png.getvalue(), "locus": _points(*_on_chart(*locus.T)), "labels": labels}


def _apart(points: Sequence[Sequence[float]]) -> list[np.ndarray]:
    """A place for each point's number: on it, or as far toward the white point as no other is in the way."""
    places: list[np.ndarray] = []
    for place in map(np.array, points):
        inward = np.array(_on_chart(*_WHITE)) - place
        step = _TAG_GAP / 4 * inward / np.hypot(*inward)
        while any(np.hypot(*(place - other)) < _TAG_GAP for other in places):
            place = place + step
        places.append(place.round(1))
    return places


def cie_picture(emitters: Sequence[Emitter]) -> Picture:
    """The chromaticity of each visible band, with the path that it takes as the peak crosses its range."""
    marks = []
    places = []
    for emitter in emitters:
        if VISIBLE_NM[0] <= emitter.peak < VISIBLE_NM[1]:
            x, y = emitter.band(emitter.peak).chromaticity()
            span = np.linspace(emitter.low, emitter.high, 40).clip(*VISIBLE_NM)
            marks.append((emitter, *_on_chart(x, y), _points(*_on_chart(*emitter.band(span).chromaticity()))))
            places.append(f"{emitter.label} at x = {x:.2f}, y = {y:.2f}")
    description = f"CIE 1931 diagram: {'; '.join(places) or 'no visible band'}"
    return _picture(
        "cie",
        description,
        marks=marks,
        tags=_apart([mark[1:3] for mark in marks]),
        white=_on_chart(*_WHITE),
        at=_on_chart,
        scale=_CIE_SCALE,
        **_horseshoe(),
    )
