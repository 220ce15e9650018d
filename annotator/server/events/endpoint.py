"""The WebSocket of a page."""

import asyncio
import io
from contextlib import suppress

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.db import DatabaseError, InterfaceError, connection
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from annotator.server.events.broadcaster import Broadcaster
from annotator.server.events.pages import Page, Place

PATH = "/api/events/"


def _page_of(request: ASGIRequest) -> Page | None:
    """A browser sends the cookie also when another site's page connects, so the origin must be the server's."""
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    try:
        origins = f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS
        user = get_user(request) if request.path == PATH and request.headers.get("Origin") in origins else None
    except (DisallowedHost, DatabaseError, InterfaceError):
        return None
    finally:
        connection.close()
    return Page(user, request.session.session_key or "") if isinstance(user, User) else None


class Events:
    def __init__(self) -> None:
        self._broadcaster = Broadcaster()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket = WebSocket(scope, receive, send)
        page = await asyncio.to_thread(_page_of, ASGIRequest({**scope, "method": "GET"}, io.BytesIO()))
        if page is None:
            await socket.close()
            return
        await socket.accept()
        listening = asyncio.create_task(_listen(socket, page))
        try:
            with self._broadcaster.including(page), suppress(WebSocketDisconnect):
                while (message := await page.unsent.get()) is not None and not listening.done():
                    await socket.send_text(message)
        finally:
            listening.cancel()


async def _listen(socket: WebSocket, page: Page) -> None:
    with suppress(ValidationError):
        while text := (await socket.receive()).get("text"):
            page.place = Place.model_validate_json(text)
    page.offer(None)
