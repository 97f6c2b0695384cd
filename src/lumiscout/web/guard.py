"""Keeps other web sites from using the server through the user's browser, and bounds requests."""

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_MB = 100
MAX_JSON_MB = 4
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Guard:
    """`host` is the address that the server listens on, and `policy` its Content-Security-Policy."""

    def __init__(self, app: ASGIApp, host: str, policy: str) -> None:
        self.app = app
        self.everywhere = host in ("0.0.0.0", "::")
        self.names = _LOOPBACK | {(socket.gethostname() if self.everywhere else host).lower()}
        self.headers = {
            "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-cache",
        }

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        authority = headers.get("host", "").lower()
        match = _AUTHORITY.fullmatch(authority)
        name = (match[1] or match[2]) if match else ""
        # Only a name can be pointed at this computer by someone else; a bare address cannot.
        if name not in self.names and not (self.everywhere and _is_address(name)):
            return 400, "this server does not answer to that host name: open the address that serve printed"
        foreign = headers.get("origin", f"http://{authority}").lower() != f"http://{authority}"
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link):
            return 403, "requests from other web sites are refused"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        received = 0
        limit = MAX_UPLOAD_MB if headers.get("content-type", "").startswith("multipart/") else MAX_JSON_MB
        too_large = 413, f"the request is larger than the limit of {limit} MB: use the command line"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit * 2**20:
                raise HTTPException(*too_large)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self.headers)
            await send(message)

        refusal = self._refusal(scope, headers)
        if not refusal and int(headers.get("content-length", 0)) > limit * 2**20:
            refusal = too_large
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self.app
        await answer(scope, counted, marked)
