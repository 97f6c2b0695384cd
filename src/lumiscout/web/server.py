"""`lumiscout.serve`."""

import gc
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterable

from lumiscout.errors import LumiscoutError, UsageError, require_extra
from lumiscout.io.files import Source

PORT = 8000


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"the port must be from 0 to 65535, not {port}")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise LumiscoutError(f"cannot listen on {host} port {port}: {cause}; choose another") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(
    port: int = PORT,
    *,
    host: str = "127.0.0.1",
    model: Source | Iterable[Source] = (),
    browser: bool = False,
    ready: Callable[[str], None] | None = None,
) -> None:
    """Serve the page and the JSON API until interrupted.

    Parameters
    ----------
    port
        0 takes a free one.
    host
        The address to listen on. Any but loopback lets other computers in, with no password.
    model
        One or several model files from `train`, which every answer then uses.
    browser
        Whether to open the page.
    ready
        Is called with the page's address once the server listens.

    Examples
    --------
    >>> serve(8000, model="lab.lsm")  # doctest: +SKIP
    """
    require_extra("web", "fastapi", "uvicorn", "python_multipart")
    import uvicorn

    from lumiscout.web.app import create_app

    with _listen(host, port) as listener:
        app = create_app(model, host)
        address = _address(host, listener.getsockname()[1])
        config = uvicorn.Config(
            app, log_level="warning", proxy_headers=False, server_header=False, timeout_graceful_shutdown=3
        )
        server = uvicorn.Server(config)
        # A thread of its own has an event loop of its own, which a notebook's thread does not allow.
        stopped = threading.Event()

        def run() -> None:
            try:
                server.run([listener])
            finally:
                stopped.set()

        gc.freeze()  # a collection that walks all that is loaded would double a page's time
        threading.Thread(target=run, daemon=True).start()
        try:
            if ready:
                ready(address)
            if browser:
                webbrowser.open(address)
            while not stopped.wait(0.5):
                pass
        finally:
            server.should_exit = True
            stopped.wait()
            gc.unfreeze()
