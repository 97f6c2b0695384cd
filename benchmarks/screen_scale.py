"""Ten million candidates through `lumiscout screen` on all cores: time, and the peak memory of all processes.

Memory is the sum of the resident sets of the command and its workers, sampled ten times a second, so shared
pages count once for each process. For a smaller run, give a largest amount below 9.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from lumiscout.screening.criteria.safeguards import IN_DOMAIN
from lumiscout.screening.wish import Wish

ELEMENTS = "Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba,Y,La,Zn,Al,Ga,B,Si,P,O,N,F,Cl,S"
WISH = ["--colour", "green", "--anion", "oxide,oxynitride", "--unreported"]


def main(max_amount: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "lumiscout", "screen", "--elements", ELEMENTS, *WISH]
        command += ["--max-amount", str(max_amount), "--checkpoint", "run.json", "--output", "best.csv"]
        log = Path(folder, "log")
        start = time.perf_counter()
        peak = 0
        most = 0
        with log.open("w") as stream:
            run = psutil.Popen(command, cwd=folder, stderr=stream)
            while run.poll() is None:
                with suppress(psutil.Error):  # a process may end while it is being measured
                    processes = [run, *run.children(recursive=True)]
                    peak = max(peak, sum(process.memory_info().rss for process in processes))
                    most = max(most, len(processes))
                time.sleep(0.1)
        seconds = time.perf_counter() - start
        messages = log.read_text()
        if run.returncode:
            raise subprocess.CalledProcessError(run.returncode, command, stderr=messages)
        content = Path(folder, "run.json").read_bytes()
    tally = json.loads(content)["tally"]
    wish = Wish(colour="green", anion="oxide,oxynitride", reported=False)
    by_models = [IN_DOMAIN, *(label for label, criterion in wish.criteria.items() if criterion.chance)]
    size = tally["candidates"]
    modelled = size - sum(count for label, count in tally["removed"].items() if label not in by_models)
    print("| candidates | that reach a model | processes | seconds | peak memory, MB | stored run, MB |")
    print("|---|---|---|---|---|---|")
    print(
        f"| {size:,} | {modelled:,} | {most} | {seconds:.0f} | {peak / 1e6:,.0f} | {len(content) / 1e6:.1f} |"
    )
    print(
        "\n```text",
        *(line for line in messages.splitlines() if not line.startswith("Screening")),
        "```",
        sep="\n",
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 9)
