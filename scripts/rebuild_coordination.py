"""Rebuild the guess at a cation's coordination. The fit is seeded, and takes under a minute.

lumiscout data fetch structures
python scripts/rebuild_coordination.py && python benchmarks/sites.py
"""

import sys

from lumiscout.datasets.structures import PUBLIC, load_structures
from lumiscout.io.files import write_bytes
from lumiscout.learning.model_file import pack
from lumiscout.prediction.structures.coordination_guess import FILE
from rebuilding.coordination.fitting import fit_guess, known_crystals


def main(archive: str | None = None) -> None:
    known = known_crystals(*load_structures(archive))
    guess = fit_guess(known.ions, known.presence)
    write_bytes(FILE, pack({"info": {"data": {"structures": PUBLIC.sha256}}}, guess.arrays))


if __name__ == "__main__":
    main(*sys.argv[1:])
