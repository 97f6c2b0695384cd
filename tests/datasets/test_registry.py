import hashlib
import json
import socket
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from lumiscout.datasets import registry
from lumiscout.errors import InputError, LumiscoutError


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


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    waited = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waited.append, time=time.time))
    return waited


@pytest.fixture
def fetch_after(tmp_path):
    """Downloads from a loopback server that first gives these raw answers."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(answers.pop(0))

    def fetch(*faults):
        answers[:] = [*faults, answer(200) + b"content"]
        url = f"http://127.0.0.1:{server.server_port}/a"
        registry.download(url, tmp_path / "a", hashlib.sha256(b"content").hexdigest())
        return (tmp_path / "a").read_bytes()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield fetch
        server.shutdown()


def answer(status, header="Server: test"):
    return f"HTTP/1.0 {status} -\r\nContent-Length: {7 if status == 200 else 0}\r\n{header}\r\n\r\n".encode()


@pytest.mark.parametrize("fault", [*map(answer, (408, 429, 500, 502, 503, 504)), b""], ids=range(7))
def test_a_busy_server_or_dropped_connection_is_tried_again(fetch_after, waits, fault):
    assert fetch_after(fault, fault, fault) == b"content"
    assert waits == [1, 2]  # the first retry does not wait


def test_content_that_breaks_off_is_fetched_again_but_not_for_ever(fetch_after, waits):
    cut_short = answer(200) + b"cont"
    assert fetch_after(cut_short, cut_short) == b"content"
    with pytest.raises(LumiscoutError, match="run it again later"):
        fetch_after(*[cut_short] * 9)


def test_the_server_may_set_the_wait_within_reason(fetch_after, waits):
    fetch_after(answer(429, "Retry-After: 7"), answer(503, "Retry-After: 86400"))
    assert waits == [7, 30]


@pytest.mark.parametrize(("status", "pauses"), [(503, 3), (404, 0), (403, 0)])
def test_a_lasting_fault_is_named(fetch_after, waits, tmp_path, status, pauses):
    with pytest.raises(LumiscoutError, match=rf"\({status}\)"):
        fetch_after(*[answer(status)] * 9)
    assert len(waits) == pauses and not list(tmp_path.iterdir())


def test_no_time_is_spent_on_a_server_that_cannot_be_reached(waits):
    with socket.socket() as silent, pytest.raises(LumiscoutError, match="check the connection"):
        silent.bind(("127.0.0.1", 0))
        registry.fetch_bytes(f"http://127.0.0.1:{silent.getsockname()[1]}/a", registry.download_session())
    assert not waits
