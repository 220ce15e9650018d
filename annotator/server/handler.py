"""Django's views, in a few threads that keep their database connections.

Django's own ASGI handler opens a connection for each request, and reads a whole download into memory.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, TypeVar

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.signals import request_started
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

T = TypeVar("T")
_THREADS = 8
_BLOCK_BYTES = 2**18


class ThreadedHandler(BaseHandler):
    def __init__(self) -> None:
        self.load_middleware()
        self._threads = ThreadPoolExecutor(_THREADS)

    async def __call__(self, scope: Scope, body: IO[bytes], receive: Receive, send: Send) -> None:
        response = await self._in_thread(self._respond, ASGIRequest(scope, body))
        if isinstance(response, StreamingHttpResponse):
            answer: Response = StreamingResponse(self._blocks(iter(response)), response.status_code)
        else:
            assert isinstance(response, HttpResponse)
            answer = Response(response.content, response.status_code)
        headers = [*response.items(), *(("Set-Cookie", each.OutputString()) for each in response.cookies.values())]
        answer.raw_headers = [(name.encode("latin1"), value.encode("latin1")) for name, value in headers]
        try:
            await answer(scope, receive, send)
        finally:
            if response.streaming:
                await self._in_thread(response.close)

    def _respond(self, request: ASGIRequest) -> HttpResponseBase:
        request_started.send(sender=type(self), scope=request.scope)
        response = self.get_response(request)
        if isinstance(response, FileResponse):
            response.block_size = _BLOCK_BYTES
        if not response.streaming:
            response.close()
        return response

    async def _blocks(self, content: Iterator[bytes]) -> AsyncIterator[bytes]:
        """No thread is held between two blocks, since a paused video may wait for hours."""
        while (block := await self._in_thread(next, content, None)) is not None:
            yield block

    async def _in_thread(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._threads.submit(function, *arguments))
