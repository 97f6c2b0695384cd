"""The miner against text2chem per notation, on large corpora, and on repetitive text. Times are CPU times.

Needs the public data, $LUMISCOUT_SAMPLES and $LUMISCOUT_PEERS.
"""

import csv
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from mining.peer import text2chem

from lumiscout.datasets.valence import load_recipes
from lumiscout.mining.finder import find_mentions
from lumiscout.mining.hosts import read_span

# A fresh, small process starts the command, since a child inherits its parent's peak memory.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"""


def seconds(texts: list[str]) -> float:
    read_span.cache_clear()
    start = process_time()
    for text in texts:
        find_mentions(text)
    return process_time() - start


def per_notation(targets: list[str]) -> None:
    strings = random.Random(0).sample(targets, 500)
    find_mentions("Ca1-xSO4:0.1Eu2+ (CSO)")
    ours = seconds(strings)
    theirs = text2chem(strings)[0]
    print("| 500 distinct Eu targets | µs each | ratio |\n|---|---|---|")
    print(f"| text2chem | {theirs * 2000:,.0f} | 1 |")
    print(f"| lumiscout | {ours * 2000:,.0f} | {theirs / ours:.0f}x |\n")


def corpora(targets: list[str], folder: Path) -> None:
    """Real abstracts, each made a phosphor paper by two recipe targets, as a Scopus export."""
    abstracts = json.loads(
        (Path(os.environ["LUMISCOUT_SAMPLES"]) / "abstracts/sample_abstracts.json").read_bytes()
    )
    pick = random.Random(0).choice
    print(
        "| `lumiscout mine` | file, MB | workers | wall, s | CPU, s | peak MB per process |\n|" + "---|" * 6
    )
    for count, workers in ((10, 1), (5_000, 1), (50_000, 1), (50_000, os.cpu_count())):
        with (path := folder / "scopus.csv").open("w", newline="", encoding="utf-8") as stream:
            rows = (
                (
                    f"{pick(targets)} phosphor",
                    f"10.5555/{n}",
                    f"{pick(abstracts)} See {pick(targets)}.",
                    pick(abstracts),
                )
                for n in range(count)
            )
            csv.writer(stream).writerow(["Title", "DOI", "Abstract", "References"])
            csv.writer(stream).writerows(rows)
        command = [sys.executable, "-m", "lumiscout", "mine", str(path), "--workers", str(workers)]
        start = perf_counter()
        cpu, peak = map(float, subprocess.check_output([sys.executable, "-c", MEASURE, *command]).split())
        size = path.stat().st_size / 1e6
        wall = perf_counter() - start
        print(f"| {count:,} abstracts | {size:.0f} | {workers} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |")


def repetitive() -> None:
    print("\n| repeated text | 10 kB, s | 40 kB, s |\n|---|---|---|")
    for unit in (
        "Sr2SiO4:Eu2+, ",
        "Eu:",
        "C:",
        "(",
        "Sr 2 ",
        "Eu0.1",
        "Eu-doped ",
        "(M = Ca, Sr) MS:Eu ",
        "<sub>",
    ):
        short, long = (seconds([unit * (size // len(unit)) + " CaS:Eu2+"]) for size in (10_000, 40_000))
        print(f"| `{unit}` | {short:.3f} | {long:.3f} |")


if __name__ == "__main__":
    europium = sorted(
        {target for target in load_recipes("recipes-solid-state").frame.target if "Eu" in target}
    )
    per_notation(europium)
    with TemporaryDirectory() as scratch:
        corpora(europium, Path(scratch))
    repetitive()
