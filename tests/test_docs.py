"""The docs' bash and python blocks run as printed, with no public data, and their links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    """Each line of a page's bash blocks, less the comments."""
    lines = "".join(blocks(page, "bash")).replace("\\\n", "").splitlines()
    return [line for line in lines if shlex.split(line, comments=True)]


def needs_a_shell(line):
    unquoted = re.sub(r"""'[^']*'|"[^"$`]*"|\s#.*""", "", line)
    return not line.startswith("lumiscout ") or re.search(r"[|<>*?$&;(){}`~]", unquoted)


def run_in_a_shell(line):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-ec", line], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:bash|python)")], ids=lambda page: page.name
)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    """A plain command runs in this process, which saves it the start of an interpreter."""
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for line in commands(page):
        result = run_in_a_shell(line) if needs_a_shell(line) else cli(*shlex.split(line, comments=True)[1:])
        assert result.returncode == 0, f"{line}\n{result.stderr}"
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})


def test_the_installed_command_runs_the_readmes_first_example(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    result = run_in_a_shell(commands(ROOT / "README.md")[0])
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+\.(?:md|png|svg|csv|py|cff))[^)]*\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([\w/.-]+\.md)?#([^)]+)\)", page.read_text())
    assert [
        link for link in links if link[1] not in anchors(page.parent / link[0] if link[0] else page)
    ] == []
