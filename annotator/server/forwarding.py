"""Handing a request to the process of another pool, and its answer back."""

import logging
from typing import IO

import httpx2
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from annotator.server.failures import RESTARTING
from annotator.server.pools import LOOPBACK

_OF_ONE_HOP = (b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"date", b"x-forwarded-for")
logger = logging.getLogger(__name__)


def _passed_on(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _OF_ONE_HOP]


class Forwarder:
    def __init__(self, port: int) -> None:
        # Not a client, which would keep one user's cookies for the next.
        self._transport = httpx2.AsyncHTTPTransport(verify=False, limits=httpx2.Limits(max_connections=None))
        self._address = f"http://{LOOPBACK}:{port}/"

    async def __call__(self, scope: Scope, body: IO[bytes], receive: Receive, send: Send) -> None:
        headers = [*_passed_on(scope["headers"]), (b"x-forwarded-for", scope["client"][0].encode("latin1"))]
        target = {"target": scope["raw_path"] + b"?" * bool(scope["query_string"]) + scope["query_string"]}
        request = httpx2.Request(
            scope["method"], self._address, headers=headers, content=body.read(), extensions=target
        )
        try:
            response = await self._transport.handle_async_request(request)
        except httpx2.TransportError as error:
            logger.error("A process did not answer %s: %r", scope["path"], error)
            await RESTARTING(scope, receive, send)
            return
        try:
            answer = StreamingResponse(response.aiter_raw(), response.status_code)
            answer.raw_headers = _passed_on(response.headers.raw)
            await answer(scope, receive, send)
        finally:
            await response.aclose()
