"""Faults outside the input end in one line, with no traceback."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lumiscout import errors

COMMAND = [sys.executable, "-m", "lumiscout"]


def test_a_closed_pipe_is_quiet():
    arguments = [*COMMAND, "predict", *["CaS"] * 500, "--format", "csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*COMMAND, "predict", "CaS", "--format", "json"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, result.stderr.splitlines()[-1]) == (
        1,
        "lumiscout: cannot write: No space left on device",
    )
    assert "Traceback" not in result.stderr


def test_ctrl_c_leaves_no_output(tmp_path):
    arguments = [*COMMAND, "explain", "--bootstrap", "100000", "--output", tmp_path / "out.csv"]
    # A shell starts background jobs with the signal ignored.
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, **default) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().splitlines()[-1] == "lumiscout: interrupted"
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


@pytest.mark.parametrize(("command", "extra"), [("serve", "web"), ("dft vasprun.xml", "dft")])
def test_a_missing_extra_names_the_install_command(cli, monkeypatch, command, extra):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    result = cli(*command.split())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f'pip install ".[{extra}]"' in result.stderr


def test_a_workbook_that_cannot_be_written_is_one_line(tmp_path):
    resource = pytest.importorskip("resource")
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))}
    no_caches = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    arguments = [*COMMAND, "predict", *["CaS"] * 200, "--output", tmp_path / "out.xlsx"]
    result = subprocess.run(arguments, capture_output=True, text=True, env=no_caches, **small_files)
    assert (result.returncode, result.stderr.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert "cannot write" in result.stderr
