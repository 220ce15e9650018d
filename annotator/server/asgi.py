"""The ASGI application of each serving process."""

import socket
from collections.abc import Mapping
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import uvicorn
from django.conf import settings
from django.http import QueryDict
from django.urls import Resolver404, resolve
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from annotator.server.events.endpoint import Events
from annotator.server.exposure import client_address
from annotator.server.failures import NOT_FOUND, too_large
from annotator.server.forwarding import Forwarder
from annotator.server.handler import ThreadedHandler
from annotator.server.pools import LOOPBACK, Pool
from annotator.server.processes import let_editors_go_first
from annotator.server.views import View

_IDLE_S = 120
_MOST_MESSAGE_BYTES = 1000
_MOST_HEADER_BYTES = 2**18


def pool_of(scope: Scope) -> Pool:
    try:
        view: Any = getattr(resolve(scope["path"]).func, "view_class", object)
    except Resolver404:
        return Pool.WEB
    return view.pool_for(QueryDict(scope["query_string"])) if issubclass(view, View) else Pool.WEB


class Application:
    def __init__(self, pool: Pool, ports: Mapping[Pool, int]) -> None:
        """A web process forwards to the other pools, which listen on `ports`."""
        self._pool, self._django, self._events = pool, ThreadedHandler(), Events()
        self._others = {other: Forwarder(port) for other, port in ports.items()}
        self._proxy = settings.PROXY if pool is Pool.WEB else LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["scheme"] = "https" if settings.BEHIND_TLS else "http"
        scope["client"] = client_address(scope, self._proxy), 0
        if scope["type"] == "websocket":
            await (self._events(scope, receive, send) if self._pool is Pool.WEB else send({"type": "websocket.close"}))
            return
        # It is read whole before a thread is taken, which a slow sender would otherwise hold.
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body, suppress(ClientDisconnect):
            if not await _receive_body(scope, receive, body):
                await too_large()(scope, receive, send)
            elif (pool := pool_of(scope)) is self._pool:
                await self._django(scope, body, receive, send)
            elif pool in self._others:
                await self._others[pool](scope, body, receive, send)
            else:
                await NOT_FOUND(scope, receive, send)


async def _receive_body(scope: Scope, receive: Receive, body: IO[bytes]) -> bool:
    """False if it is too large. The headers then give its length, also if it came in chunks."""
    request, most = Request(scope, receive), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if int(request.headers.get("content-length", 0)) > most:
        return False
    async for chunk in request.stream():
        body.write(chunk)
        if body.tell() > most:
            return False
    kept = [each for each in scope["headers"] if each[0] not in (b"content-length", b"transfer-encoding", b"expect")]
    scope["headers"] = [*kept, (b"content-length", b"%d" % body.tell())]
    body.seek(0)
    return True


def run(listener: socket.socket, host: str, pool: Pool, ports: Mapping[Pool, int]) -> None:
    settings.ALLOWED_HOSTS.append(host)
    if pool is not Pool.WEB:
        let_editors_go_first(5)
    config = uvicorn.Config(
        Application(pool, ports),
        http="h11",
        h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
        ws_max_size=_MOST_MESSAGE_BYTES,
        # Each page would have a compressor of its own, and every edit goes to every page.
        ws_per_message_deflate=False,
        lifespan="off",
        timeout_keep_alive=_IDLE_S,
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
    )
    uvicorn.Server(config).run([listener])
