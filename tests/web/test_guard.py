import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.responses import PlainTextResponse

import lumiscout
from lumiscout.web.guard import MAX_JSON_MB, Guard


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "localhost.other.example"}, 400),
        ({"Host": "192.0.2.1"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_only_our_own_pages_are_answered(client, headers, status):
    response = client.get("/", headers=headers)
    assert response.status_code == status
    policy = response.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


@pytest.mark.parametrize(("name", "status"), [("192.0.2.1:8000", 200), ("other.example", 400)])
def test_a_shared_server_answers_to_addresses_but_not_to_foreign_names(name, status):
    browser = httpx.AsyncClient(transport=httpx.ASGITransport(Guard(PlainTextResponse("ok"), "0.0.0.0", "")))
    with ThreadPoolExecutor(1) as pool:  # the browser tests may hold this thread's event loop
        response = pool.submit(asyncio.run, browser.get("http://localhost/", headers={"Host": name})).result()
    assert response.status_code == status


@pytest.mark.parametrize("declares_length", [True, False])
def test_a_large_request_is_refused(client, declares_length):
    body = b" " * (MAX_JSON_MB * 2**20 + 1)
    content = body if declares_length else iter([body])
    response = client.post("/api/predict", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, "limit" in response.json()["detail"]) == (413, True)


def test_a_port_in_use_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert (result.returncode, result.stderr.count("\n"), "in use" in result.stderr) == (1, 1, True)


def test_serve_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr("lumiscout.errors.find_spec", lambda name: None)
    with pytest.raises(lumiscout.LumiscoutError, match='"web" extra'):
        lumiscout.serve(0)
