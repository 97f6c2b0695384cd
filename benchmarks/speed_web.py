"""A warm host page against a cold command-line `predict`; 20 clients at once; long reports."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from time import perf_counter

import httpx
from measure import served

import lumiscout

COMMAND = [sys.executable, "-m", "lumiscout"]
CLIENTS, PAGES_EACH, PAIRS = 20, 3, 10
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

    with ThreadPoolExecutor(CLIENTS) as pool:
        start = perf_counter()
        answers = list(pool.map(page, list(islice(hosts, CLIENTS * PAGES_EACH))))
        rate = len(answers) / (perf_counter() - start)
    print("\n| clients at once | pages | errors | pages per second |\n|---:|---:|---:|---:|")
    print(f"| {CLIENTS} | {len(answers)} | {answers.count(False)} | {rate:.1f} |")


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
    with served() as client:
        measure(client)
    reports()


if __name__ == "__main__":
    main()
