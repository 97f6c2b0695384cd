"""Every command through Python, the command line and the web, at a usual size and at ten times that.

It then runs each speed_*.py, which gives the ratios to the peers; --alone leaves those out. Run it on an
idle machine, with LUMISCOUT_PEERS set to a Python that has matminer, CBFV, SMACT and text2chem.
"""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import httpx
import pandas as pd
from measure import run, served
from speed_explain import mixtures
from speed_web import new_hosts

import lumiscout

HERE = Path(__file__).parent
SIZES = {
    "predict": 1000,
    "levels": 100,
    "explain": 120,
    "train": 300,
    "mine": 2000,
    "screen": 20_000,
    "dft": 2,
}
UNITS = {"mine": "abstracts", "dft": "runs"}
FILLER = "The powders were fired twice, and their structure and thermal quenching were studied. " * 12


def write_input(command: str, size: int, folder: Path) -> Path:
    path = folder / f"{command}-{size}.csv"
    hosts = list(islice(new_hosts(100_000), size))
    if command == "dft":
        for copy in range(size // 2):
            shutil.copytree(HERE.parent / "docs/examples/chlorides", path.with_suffix("") / str(copy))
        return path.with_suffix("")
    if command == "mine":
        abstracts = [f"{FILLER}{host}:Eu2+ is a phosphor." for host in hosts]
        table = pd.DataFrame(
            {
                "Title": [f"Luminescence of sample {n} of this series" for n in range(size)],
                "Abstract": abstracts,
            }
        )
    else:
        table = mixtures(size) if command in ("explain", "train") else pd.DataFrame({"formula": hosts})
    table.to_csv(path, index=False)
    return path


def through_web(client: httpx.Client, command: str, path: Path) -> Callable[[], object] | None:
    def query() -> None:
        hosts = pd.read_csv(path).formula.tolist()
        for start in range(0, len(hosts), 1000):
            client.post("/api/predict", json={"host": hosts[start : start + 1000]}).raise_for_status()

    def levels() -> None:
        client.get("/api/levels", params={"host": pd.read_csv(path).formula.tolist()}).raise_for_status()

    def job(route: str, field: str) -> None:
        status = client.post(route, files={field: (path.name, path.read_bytes())}).raise_for_status().json()
        while status["state"] in ("waiting", "running"):
            sleep(0.02)
            status = client.get(f"/api/jobs/{status['id']}").json()
        assert status["state"] == "done", status

    return {
        "predict": query,
        "levels": levels,
        "explain": lambda: job("/api/explain", "table"),
        "mine": lambda: job("/api/mine", "sources"),
        "screen": lambda: job("/api/screen/files", "input"),
    }.get(command)


def warm_seconds(work: Callable[[], object], warm: bool) -> str:
    if not warm:
        work()
    start = perf_counter()
    work()
    return f"{perf_counter() - start:.2f}"


def commands(client: httpx.Client, folder: Path) -> None:
    print(
        "| command | size | Python, warm (s) | command line, cold (s) | its peak MB | web, warm (s) |"
        "\n|---|---|---|---|---|---|"
    )
    for command, usual in SIZES.items():
        for size in (usual, 10 * usual):
            path = write_input(command, size, folder)
            by_option = command in ("predict", "levels", "screen")
            function = getattr(lumiscout, command)
            request = through_web(client, command, path)
            python = warm_seconds(
                partial(function, input=path) if by_option else partial(function, path), size > usual
            )
            arguments = [command, *["--input"] * by_option, str(path), "--output", "result.csv"]
            seconds, megabytes = run([sys.executable, "-m", "lumiscout", *arguments], str(folder))
            web = warm_seconds(request, size > usual) if request else ""
            print(
                f"| `{command}` | {size:,} {UNITS.get(command, 'hosts')} "
                f"| {python} | {seconds:.2f} | {megabytes:.0f} | {web} |",
                flush=True,
            )


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(lumiscout.__file__).parent, quiet=1)
    with served() as (client, _), TemporaryDirectory() as folder:
        commands(client, Path(folder))
    for script in [] if "--alone" in sys.argv else sorted(HERE.glob("speed_*.py")):
        print(f"\n## {script.name}\n", flush=True)
        subprocess.run([sys.executable, script], check=False)


if __name__ == "__main__":
    main()
