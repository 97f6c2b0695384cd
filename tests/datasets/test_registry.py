import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lumiscout.datasets import registry
from lumiscout.errors import InputError


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A registry of three sets on a loopback server: one sound, one corrupt and one absent."""
    (tmp_path / "server").mkdir()
    (tmp_path / "server" / "good").write_bytes(b"content")
    (tmp_path / "server" / "corrupt").write_bytes(b"other content")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = replace(registry.entry("ipop"), sha256=hashlib.sha256(b"content").hexdigest())
    entries = {
        name: replace(model, name=name, file=name, url=f"http://127.0.0.1:{server.server_port}/{name}")
        for name in ("corrupt", "absent", "good")
    }
    monkeypatch.setattr(registry, "registry", lambda: entries)
    monkeypatch.setenv("LUMISCOUT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield tmp_path / "data"
    server.shutdown()
    server.server_close()


def test_fetch_keeps_only_what_has_the_right_hash(served, cli):
    result = cli("data", "fetch", "--format", "json")
    corrupt, absent, good = json.loads(result.stdout)
    assert result.returncode == 1
    assert "SHA-256" in corrupt["error"]
    assert "404" in absent["error"]
    assert good["status"] == "downloaded"
    assert [path.name for path in served.iterdir()] == ["good"]
    assert registry.data_fetch("good").status.tolist() == ["already there"]


def test_a_damaged_file_is_named_and_fetched_again(served):
    registry.data_fetch("good")
    (served / "good").write_bytes(b"cont")
    with pytest.raises(InputError, match=r"damaged.*data fetch good"):
        registry.data_path("good")
    registry.data_fetch("good")
    assert registry.data_path("good").read_bytes() == b"content"


def test_list_and_wrong_names(cli):
    rows = json.loads(cli("data", "list", "--format", "json").stdout)
    assert {row["status"] for row in rows} == {"missing"}
    assert all(row["credit"] and row["licence"] for row in rows)
    assert cli("data", "fetch", "nonsense").returncode == 2
