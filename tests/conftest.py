"""Shared fixtures. What is absent makes a test skip with a reason; in CI a skip is a failure."""

import gc
import os
import signal
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# One thread for each test process: with `-n auto`, more threads would only fight over the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
# Without cached bytecode, each command that a test starts would compile all its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The processes that start from here keep the memory of freed arrays, which is slow to get back from Linux.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(256 * 2**20))
os.environ.setdefault("MALLOC_TOP_PAD_", str(16 * 2**20))
# Imports make many objects and little garbage.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Tests see no public data unless they ask for it.
DATA = os.environ.get("LUMISCOUT_DATA")
SAMPLES = os.environ.get("LUMISCOUT_SAMPLES")


def _reads_public_data(test):
    return "public_data" in test.fixturenames or "with data" in test.name


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Keep together the tests that share something slow to start.

    Each of two processes begins with a half of the tests, and takes from the other's end when it is done.
    So one half begins with the server and the browser, and the other with loading the public data.
    """
    web = []
    with_data = []
    others = []
    for test in items:
        if test.path.parent.name == "web":
            web.append(test)
        elif _reads_public_data(test):
            with_data.append(test)
        else:
            others.append(test)
    middle = max(len(items) // 2 - len(web), 0)
    items[:] = web + others[:middle] + with_data + others[middle:]


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not walk it."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _empty_data_folder(tmp_path_factory):
    os.environ["LUMISCOUT_DATA"] = str(tmp_path_factory.mktemp("no-data"))


@pytest.fixture(scope="session", autouse=True)
def _one_worker_by_default():
    """The cores are busy with other tests, so a pool starts only where a test asks for `workers`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lumiscout.io.executor._cores", lambda: 1)
        yield


@pytest.fixture(scope="session", autouse=True)
def _data_sets_are_parsed_once():
    """The loaders run anew for each test, but the same column of formulas is parsed only once."""
    from lumiscout.chemistry.batch import parse_batch

    remembered = lru_cache(maxsize=64)(parse_batch)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lumiscout.datasets.cleaning.parse_batch", lambda texts: remembered(tuple(texts)))
        yield


@pytest.fixture
def public_data(monkeypatch):
    """Makes the public data sets visible, and gives their folder."""
    if not DATA or not Path(DATA).is_dir():
        pytest.skip("needs the public data: run `lumiscout data fetch` and set LUMISCOUT_DATA")
    monkeypatch.setenv("LUMISCOUT_DATA", str(Path(DATA).resolve()))
    return Path(DATA).resolve()


@pytest.fixture(scope="session")
def samples():
    """The folder of other people's sample files (exports, abstracts, cif, vasp)."""
    if not SAMPLES or not Path(SAMPLES).is_dir():
        pytest.skip("needs the sample files: set LUMISCOUT_SAMPLES")
    return Path(SAMPLES).resolve()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process: cli("predict", "YAG") has returncode, stdout and stderr."""
    from lumiscout.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["lumiscout", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def lab_workbook(tmp_path_factory):
    """A lab's workbook with made-up results: a title, a series with x, two dopants and per cent cells."""
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Silicate series, spring"])
    sheet.append([])
    headers = ["Sample", "Formula", "x", "Eu", "Co-dopant", "Co-dopant (%)", "Mass (g)", "Fired at (°C)"]
    sheet.append([*headers, "Eu2+ emission (nm)", "Operator"])
    results = {0.5: 556, 0.9: 541, 1.2: 529, 1.6: 517, 2: 507, 0.1: "impure"}
    for number, (x, result) in enumerate(results.items(), 1):
        sheet.append([f"A{number}", "Sr2-xBaxSiO4", x, 0.02, "Dy3+", 0.01, 5, 1300, result, "night shift"])
        for column in "DF":
            sheet[f"{column}{sheet.max_row}"].number_format = "0%"
    path = tmp_path_factory.mktemp("lab") / "lab.xlsx"
    book.save(path)
    return path
