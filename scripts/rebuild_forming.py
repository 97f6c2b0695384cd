"""Rebuild the chance of forming from the public data, in about ten minutes. The fit is seeded.

lumiscout data fetch
python scripts/rebuild_forming.py && python benchmarks/forming.py
"""

from lumiscout.datasets.registry import data_path, entry
from lumiscout.io.files import write_bytes
from lumiscout.learning.model_file import pack
from lumiscout.screening.forming.chance import FILE
from rebuilding.forming.examples import DATA, gather_examples
from rebuilding.forming.fitting import fit_forming


def main() -> None:
    for name in DATA:
        data_path(name)  # a missing one would only look like compounds that nobody made
    info = {"data": {name: entry(name).sha256 for name in DATA}}
    write_bytes(FILE, pack({"info": info}, fit_forming(gather_examples())))


if __name__ == "__main__":
    main()
