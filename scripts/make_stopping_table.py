"""Copy Elam's cross-section splines from xraydb to src/lumiscout/physics/stopping.npz.

xraydb brings a database engine with it, and is too slow to import for each command.
"""

from pathlib import Path

import numpy as np
import xraydb

from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.physics.stopping import LAST_TABULATED, PROCESSES, RANGE_KEV

FILE = Path(__file__).parents[1] / "src/lumiscout/physics/stopping.npz"
TABLES_AND_COLUMNS = {
    "photo": ("photoabsorption", "log_photoabsorption"),
    "coherent": ("scattering", "log_coherent_scatter"),
    "incoherent": ("scattering", "log_incoherent_scatter"),
}


def knots_of(symbol: str, process: str) -> np.ndarray:
    """The rows x, y and y″ of one spline, from the last knot below our range of energies."""
    database = xraydb.get_xraydb()
    table, column = TABLES_AND_COLUMNS[process]
    row = database.get_cache(table, column="element", value=symbol)[0]
    names = ("log_energy", column, f"{column}_spline")
    knots = np.array([database.unpack(getattr(row, name)) for name in names])
    lowest, highest = np.log(1000.0 * np.array(RANGE_KEV))
    assert knots[0, -1] >= highest
    first = np.flatnonzero(knots[0] < lowest)[-1]
    return knots[:, first:]


def main() -> None:
    symbols = SYMBOLS[1 : LAST_TABULATED + 1]
    splines = {process: np.hstack([knots_of(symbol, process) for symbol in symbols]) for process in PROCESSES}
    np.savez_compressed(FILE, **splines)


if __name__ == "__main__":
    main()
