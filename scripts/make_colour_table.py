"""Write src/lumiscout/physics/colour.json with colour-science, which is too slow to import per command."""

import json
from pathlib import Path

import colour
import numpy as np

from lumiscout.physics.colour import BAND_WIDTH_EV, band

PEAKS = np.arange(300, 901, 2)


def main() -> None:
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    tristimulus = band(PEAKS[:, None], observer.wavelengths) @ observer.values
    xy = colour.XYZ_to_xy(tristimulus)
    linear = colour.XYZ_to_sRGB(colour.xy_to_XYZ(xy), apply_cctf_encoding=False).clip(0)
    rgb = colour.cctf_encoding(linear / linear.max(axis=1, keepdims=True))
    visible = (observer.wavelengths >= 380) & (observer.wavelengths <= 700) & (observer.wavelengths % 2 == 0)
    content = {
        "source": f"CIE 1931 2° observer, colour-science {colour.__version__}",
        "band_width_ev": BAND_WIDTH_EV,
        "peak_nm": PEAKS.tolist(),
        "xy": xy.round(4).tolist(),
        "srgb": np.rint(255 * rgb).astype(int).tolist(),
        "locus_nm": observer.wavelengths[visible].tolist(),
        "locus_xy": colour.XYZ_to_xy(observer.values[visible]).round(4).tolist(),
    }
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    (Path(__file__).parents[1] / "src/lumiscout/physics/colour.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
