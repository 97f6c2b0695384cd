"""Write src/lumiscout/physics/stopping.json with xraydb, which is too slow to import per command."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

from lumiscout.physics.stopping import DEFAULT_KEV, look_up_cross_sections


def main() -> None:
    total, photo = (
        [None if np.isnan(value) else float(f"{value:.7g}") for value in row]
        for row in look_up_cross_sections(DEFAULT_KEV)
    )
    content = {
        "source": f"Elam, Ravel and Sieber (2002), xraydb {version('xraydb')}; cm2/g by atomic number",
        "energy_kev": DEFAULT_KEV,
        "total": total,
        "photo": photo,
    }
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    (Path(__file__).parents[1] / "src/lumiscout/physics/stopping.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
