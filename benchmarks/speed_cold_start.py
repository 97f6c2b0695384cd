"""A cold `lumiscout predict` of one host against importing matminer's featurisers, and one charge balance."""

import compileall
import os
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from timeit import repeat

from measure import run

import lumiscout
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance

REPEATS = 7
HARD_HOST = "Ca20Li8Al39N55"


def main() -> None:
    peers = os.environ.get("LUMISCOUT_PEERS") or sys.exit(
        "Set LUMISCOUT_PEERS to a Python that has matminer."
    )
    # Both sides start from compiled bytecode, which each one's first, untimed run writes.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(lumiscout.__file__).parent, quiet=1)
    commands = {
        "import matminer.featurizers.composition": [peers, "-c", "import matminer.featurizers.composition"],
        "lumiscout predict Sr2Si5N8:Eu2+": [sys.executable, "-m", "lumiscout", "predict", "Sr2Si5N8:Eu2+"],
    }
    runs = {name: [run(command) for _ in range(REPEATS + 1)][1:] for name, command in commands.items()}
    seconds = {name: median(wall for wall, _ in results) for name, results in runs.items()}
    print("| cold start | seconds | peak MB | ratio |\n|---|---|---|---|")
    for name, results in runs.items():
        print(
            f"| `{name}` | {seconds[name]:.2f} | {max(mb for _, mb in results):.0f} "
            f"| {next(iter(seconds.values())) / seconds[name]:.1f}x |"
        )

    from pymatgen.core import Composition

    start = perf_counter()
    Composition(HARD_HOST).oxi_state_guesses()
    theirs = perf_counter() - start
    host = to_compositions([HARD_HOST])
    ours = median(repeat(lambda: balance(host), number=1, repeat=50))
    print(f"\nOxidation states of {HARD_HOST}: {1e3 * ours:.2f} ms; pymatgen {theirs:.1f} s.")


if __name__ == "__main__":
    main()
