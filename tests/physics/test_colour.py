import warnings

import pytest

from lumiscout.physics.colour import band, chromaticity, colour_name, swatch


@pytest.mark.parametrize("peak", [447, 525, 613])
def test_chromaticity_matches_colour_science(peak):
    with warnings.catch_warnings(action="ignore"):
        import colour

        wavelengths = range(360, 781)
        spectrum = colour.SpectralDistribution(band(peak, wavelengths), wavelengths)
        expected = colour.XYZ_to_xy(colour.sd_to_XYZ(spectrum, method="Integration"))
    assert chromaticity(peak) == pytest.approx(expected, abs=1e-3)


def test_names_and_swatches():
    assert colour_name([350, 450, 530, 630, 800]).tolist() == [
        "ultraviolet",
        "blue",
        "green",
        "red",
        "infrared",
    ]
    assert (swatch(450)[-2:], swatch(640)[:3]) == ("ff", "#ff")
