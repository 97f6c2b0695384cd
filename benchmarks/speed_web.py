"""A warm host page against a cold command-line `predict`; 20 clients at once; long reports.

With `--against SRC`, only the 20 clients: on this version and on the one in that folder, by turns.
"""

import argparse
import random
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from time import perf_counter
from urllib.parse import urlencode

import httpx
import psutil
from measure import served

import lumiscout

COMMAND = [sys.executable, "-m", "lumiscout"]
CLIENTS = 20
ROUNDS = 5
PAIRS = 10
LONG_SCREEN = {"elements": "Li Na K Mg Ca Sr Ba Y La Al Ga Si Ge P B O N F", "max_amount": 6}


def new_hosts(steps: int = 10_000) -> Iterator[str]:
    """Hosts that never repeat, so that no cache can answer."""
    for step, rest in product(range(1, steps), ("Al2O4", "Ga2S4", "F2", "AlSiN3", "B4O7")):
        yield f"Sr{1 - step / steps:.5f}Ca{step / steps:.5f}{rest}"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def measure(client: httpx.Client) -> None:
    hosts = new_hosts()

    def page(host: str) -> bool:
        response = client.get("/", params={"host": f"{host}:Eu2+"})
        return response.status_code == 200 and response.text.count("data:image/svg+xml;base64") == 3

    def cold(host: str) -> None:
        subprocess.run([*COMMAND, "predict", host], check=True, capture_output=True)

    def compare(label: str) -> None:
        times = [(seconds(page, host), seconds(cold, host)) for host in islice(hosts, PAIRS)]
        warm, command = map(statistics.median, zip(*times, strict=True))
        print(f"| {label} | {1000 * warm:.0f} | {1000 * command:.0f} | {warm / command:.2f} | below 0.5 |")

    assert page(next(hosts)), "the host page lacks a figure"
    print("| host page with its three figures | warm page (ms) | cold predict (ms) | ratio | target |")
    print("|---|---:|---:|---:|---|")
    compare("idle server")
    job = client.post("/api/screen", json=LONG_SCREEN).json()
    compare("during a long screen")
    client.delete(f"/api/jobs/{job['id']}")


def mixed_phosphors(count: int) -> list[str]:
    """Half are Eu2+ and Ce3+ phosphors on record, drawn at random, and half are new solid solutions."""
    rows = lumiscout.known(quantity="emission_nm", activator="Eu2+,Ce3+").drop_duplicates("host")
    drawn = random.Random(0).sample(list(zip(rows.host, rows.activator, strict=True)), count)
    return [
        f"{host}:{ion}" if place % 2 else f"({host})0.9({drawn[place - 1][0]})0.1:{ion}"
        for place, (host, ion) in enumerate(drawn)
    ]


def crowd(servers: dict[str, tuple[httpx.Client, int]]) -> None:
    """The server's CPU time is the fairer measure on a computer that does other work too."""
    phosphors = mixed_phosphors(CLIENTS * (ROUNDS + 1))
    totals = defaultdict(Counter)
    for turn, (name, (client, pid)) in product(range(ROUNDS + 1), servers.items()):
        addresses = [f"/?{urlencode({'host': host})}" for host in phosphors[turn :: ROUNDS + 1]]
        server = psutil.Process(pid)
        start = perf_counter()
        used = sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(CLIENTS) as pool:
            errors = sum(response.status_code != 200 for response in pool.map(client.get, addresses))
        if turn:  # the first warms up
            cpu = sum(server.cpu_times()[:2]) - used
            totals[name].update(pages=CLIENTS, errors=errors, wall=perf_counter() - start, cpu=cpu)
    print(f"\n| {CLIENTS} clients at once | pages | errors | pages a second | CPU a page (ms) |")
    print("|---|---:|---:|---:|---:|")
    for name, total in totals.items():
        rate = total["pages"] / total["wall"]
        cost = 1000 * total["cpu"] / total["pages"]
        print(f"| {name} | {total['pages']} | {total['errors']} | {rate:.1f} | {cost:.0f} |")


def reports() -> None:
    print("\n| hosts in a report | predict (s) | report (s) | MB |\n|---:|---:|---:|---:|")
    lumiscout.show(lumiscout.predict("CaS"))
    for count in (1, 1000, 10_000):
        start = perf_counter()
        frame = lumiscout.predict(list(islice(new_hosts(), count)))
        middle = perf_counter()
        size = len(lumiscout.show(frame).html.encode()) / 1e6
        print(f"| {count:,} | {middle - start:.2f} | {perf_counter() - middle:.2f} | {size:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="SRC", help="the src folder of another version")
    against = parser.parse_args().against
    with served() as own:
        if against:
            with served(against) as other:
                crowd({"this version": own, "the other": other})
            return
        measure(own[0])
        crowd({"this version": own})
    reports()


if __name__ == "__main__":
    main()
