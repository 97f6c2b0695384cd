"""No page speaks of options or keywords."""

import ast
import re
from pathlib import Path

import pytest
from lxml import html

import lumiscout
from lumiscout.web.wording import plain

INTERNAL = re.compile(r"--[a-z]|\b[a-z0-9]+_[a-z0-9_]+\b|\bfacts\b|COLUMN=")
PAGES = ["", "known", "sweep", "screen", "suggest", "recipe", "explain", "mine"]


def shown(response):
    (main,) = html.fromstring(response.text).xpath("//main")
    return " ".join([*main.xpath(".//text()"), *main.xpath(".//@placeholder")])


@pytest.mark.parametrize("page", PAGES)
def test_forms(client, page):
    assert not INTERNAL.findall(shown(client.get(f"/{page}")))


@pytest.mark.parametrize(
    ("page", "fields", "expected"),
    [
        ("screen", {"min_density": "99"}, "must be a number from 0 to 23"),
        ("screen", {"top": "many"}, "is not a number"),
        ("screen", {"min_density": "5", "max_density": "4"}, "density"),
        ("sweep", {"notation": "Sr2SiO4-xNx:Eu", "x": "a"}, "x"),
    ],
)
def test_errors(client, page, fields, expected):
    response = client.post(f"/{page}", data={"family": "garnet"} | fields, follow_redirects=True)
    assert response.status_code == 422 and expected in shown(response)
    assert not INTERNAL.findall(shown(response))


def test_no_remedy_of_a_pages_commands_keeps_an_option():
    source = Path(lumiscout.__file__).parent
    files = [path for name in ("inputs", "planning", "explaining") for path in (source / name).rglob("*.py")]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    messages = [
        "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        for node in nodes
        if isinstance(node, ast.JoinedStr)
    ]
    with_options = [text for text in messages if re.search("--[a-z]", text)]
    assert with_options
    assert not [text for text in map(plain, with_options) if INTERNAL.search(text)]


def test_a_users_own_words_stay():
    assert plain("it has no column 'min_density'") == "it has no column 'min_density'"
