"""The shape and colour of an emission band. `scripts/make_colour_table.py` writes the CIE observer."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from lumiscout.errors import UsageError
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.units import MIN_NM

BAND_WIDTH_EV = 0.30
"""The usual full width at half maximum of one band: 49 nm at 450 nm, 93 nm at 620 nm."""
MAX_NM = 2000
VISIBLE_NM = (380, 720)
"""A band whose peak lies outside is ultraviolet or infrared."""
COLOURS = ("ultraviolet", "violet", "blue", "cyan", "green", "yellow", "orange", "red", "infrared")
_DOMINANT_NM = (450, 487, 505, 563, 582, 595)
"""The dominant wavelengths at which blue, cyan, green, yellow, orange and red begin."""
_XYZ_TO_SRGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
_WHITE = 1 / 3
_SECOND_HEIGHT = 0.6  # of a doublet's band at the lower energy
_WIDTHS_EV = np.array([0.02, 0.15, 0.25, 0.35, 0.45, 0.6, 0.8])  # at which shapes and names are tabulated
_HALF_AT_HALF_WIDTH = -4 * np.log(2)


@cache
def _observer() -> tuple[np.ndarray, np.ndarray]:
    """Wavelengths in nm, and the CIE 1931 colour-matching functions, shape (wavelengths, 3)."""
    content = json.loads(files(__package__).joinpath("colour.json").read_bytes())
    return np.array(content["wavelength_nm"], float), np.array(content["xyz"])


def _gaussian(offset: np.ndarray, width: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(float(_HALF_AT_HALF_WIDTH) * (offset / width) ** 2, -60))


@cache
def _doublets(splitting_ev: float) -> np.ndarray:
    """For bands of the widths `_WIDTHS_EV`: their sum's width, where its peak lies, and its height."""
    offsets = np.linspace(-1, 1, 2001)
    upper = _gaussian(offsets, _WIDTHS_EV[:, None])
    lower = _gaussian(offsets + splitting_ev, _WIDTHS_EV[:, None])
    sums = upper + _SECOND_HEIGHT * lower
    heights = sums.max(axis=1)
    widths = [np.ptp(offsets[curve >= height / 2]) for curve, height in zip(sums, heights, strict=True)]
    return np.array([widths, offsets[sums.argmax(axis=1)], heights])


@dataclass(frozen=True, eq=False)
class Band:
    """Bands that are Gaussian in energy or, with a `splitting_ev`, the sum of two such.

    The peak and the full width at half maximum are those of the whole. They are numbers, or go by host.
    """

    peak_nm: ArrayLike
    width_ev: ArrayLike = BAND_WIDTH_EV
    splitting_ev: float = 0

    def parts(self, wavelength_nm: np.ndarray) -> list[np.ndarray]:
        """Each part's intensity, with the wavelengths along the last axis. Their sum is 1 at the peak."""
        precision = wavelength_nm.dtype
        peak = np.asarray(self.peak_nm, precision)[..., None]
        width = np.asarray(self.width_ev, precision)[..., None]
        offset = HC_EV_NM / wavelength_nm - HC_EV_NM / peak
        if not self.splitting_ev:
            return [_gaussian(offset, width)]
        whole_widths, shifts, heights = _doublets(self.splitting_ev)
        part_width = np.interp(width, whole_widths, _WIDTHS_EV).astype(precision)
        height = np.interp(width, whole_widths, heights).astype(precision)
        offset = offset + np.interp(width, whole_widths, shifts).astype(precision)
        upper = _gaussian(offset, part_width) / height
        lower = _gaussian(offset + self.splitting_ev, part_width) * (_SECOND_HEIGHT / height)
        return [upper, lower]

    def chromaticity(self) -> tuple[np.ndarray, np.ndarray]:
        """CIE 1931 x and y. An invisible band has those of the nearest visible one."""
        wavelengths, matching = _observer()
        peak_nm = np.clip(self.peak_nm, *VISIBLE_NM)
        visible = Band(peak_nm, np.maximum(self.width_ev, _WIDTHS_EV[0]), self.splitting_ev)
        parts = visible.parts(wavelengths.astype(np.float32))
        xyz = np.sum([part @ matching for part in parts], axis=0)
        return xyz[..., 0] / xyz.sum(axis=-1), xyz[..., 1] / xyz.sum(axis=-1)

    def _starts(self) -> list[np.ndarray]:
        """The peaks at which a band of this shape turns to each of the `COLOURS` after the first."""
        inner = [
            np.interp(np.asarray(self.width_ev), _WIDTHS_EV, peaks)
            for peaks in _turning_peaks(self.splitting_ev)
        ]
        return [np.array(VISIBLE_NM[0]), *inner, np.array(VISIBLE_NM[1])]

    def colour(self) -> np.ndarray:
        """The name, by the dominant wavelength."""
        n_passed = sum(np.asarray(self.peak_nm) >= start for start in self._starts())
        return np.array(COLOURS, dtype=object)[n_passed]

    def window(self, colour: str) -> tuple[np.ndarray, np.ndarray]:
        """The peaks between which a band of this shape has a colour."""
        ends = [np.array(MIN_NM), *self._starts(), np.array(MAX_NM)]
        return ends[COLOURS.index(colour)], ends[COLOURS.index(colour) + 1]

    def swatch(self) -> str:
        """For one band, the nearest colour that a screen can show; grey for one that the eye barely sees."""
        if not VISIBLE_NM[0] <= np.asarray(self.peak_nm) < VISIBLE_NM[1]:
            return "#8a8f98"
        red, green, blue = np.rint(255 * screen_colour(*self.chromaticity())).astype(int)
        return f"#{red:02x}{green:02x}{blue:02x}"


def screen_colour(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Red, green and blue from 0 to 1 along a new last axis, at full brightness."""
    linear = np.clip(np.stack([x, y, 1 - x - y], axis=-1) @ _XYZ_TO_SRGB.T, 0, None)
    return (linear / linear.max(axis=-1, keepdims=True)) ** (1 / 2.2)


def spectral_locus() -> tuple[np.ndarray, np.ndarray]:
    """Wavelengths in nm, and the CIE x and y of each as a pure colour, shape (n, 2)."""
    wavelengths, matching = _observer()
    distinct = (wavelengths >= VISIBLE_NM[0]) & (wavelengths <= 700)
    return wavelengths[distinct], (matching[:, :2] / matching.sum(axis=1, keepdims=True))[distinct]


def _hue(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The angle about white, which rises from violet to red."""
    return np.arctan2(x - _WHITE, y - _WHITE)


@cache
def _turning_peaks(splitting_ev: float) -> np.ndarray:
    """The peak at which each of `_DOMINANT_NM` is reached, shape (colours, `_WIDTHS_EV`)."""
    wavelengths, locus = spectral_locus()
    peaks = np.arange(*VISIBLE_NM, 5.0)
    limits = np.interp(_DOMINANT_NM, wavelengths, _hue(*locus.T))
    hues = _hue(*Band(peaks, _WIDTHS_EV[:, None], splitting_ev).chromaticity())
    return np.column_stack([np.interp(limits, np.maximum.accumulate(row), peaks) for row in hues])


def swatch(peak_nm: float) -> str:
    """That of a band of the usual width."""
    return Band(peak_nm).swatch()


def read_colour(name: str) -> str:
    colour = name.strip().lower().replace("uv", "ultraviolet")
    if colour not in COLOURS:
        raise UsageError(f"there is no colour {name!r}: choose from {', '.join(COLOURS)}")
    return colour
