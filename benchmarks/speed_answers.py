"""Single answers: each command against a cold `predict`, one host from Python, and xlsx against CSV."""

import compileall
import os
import sys
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

from measure import run
from speed_web import new_hosts

import lumiscout
from lumiscout.io.output import table_bytes

REPEATS = 3
LAB = Path(__file__).parents[1] / "docs" / "examples" / "lab.csv"
COMMANDS = (
    ["predict", "Ca3Mg3(PO4)4:Eu2+"],
    ["known", "Ca2MgSi2O7"],
    ["sweep", "Ca2-xSrxMgSi2O7:Eu2+", "--target", "500"],
    ["recipe", "Ca2MgSi2O7:2%Eu2+"],
    ["suggest", str(LAB), "--peak", "520", "--chip", "400"],
    ["suggest", str(LAB), "--peak", "520", "--chip", "400", "--family", "all"],
)


def seconds(work, *arguments) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(lumiscout.__file__).parent, quiet=1)
    runs = (
        [run([sys.executable, "-m", "lumiscout", *own])[0] for _ in range(1 + REPEATS)] for own in COMMANDS
    )
    times = [median(own[1:]) for own in runs]
    print("| cold | seconds | cold predicts |\n|---|---|---|")
    for command, time in zip(COMMANDS, times, strict=True):
        print(f"| `{' '.join(command).replace(str(LAB), LAB.name)}` | {time:.2f} | {time / times[0]:.1f} |")

    hosts = list(islice(new_hosts(100_000), 10_000))
    frame = lumiscout.predict(hosts)
    one = median(seconds(lumiscout.predict, host) for host in hosts[:200])
    csv, xlsx = (
        median(seconds(table_bytes, frame, kind) for _ in range(REPEATS)) for kind in ("csv", "xlsx")
    )
    print(f"\nOne host, warm: {1e3 * one:.1f} ms. {len(frame):,} rows: xlsx / CSV = {xlsx / csv:.1f}")


if __name__ == "__main__":
    main()
