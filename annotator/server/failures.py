"""Answers to requests that fail outside a view's own rules: a sentence, as JSON under /api/ and as a page elsewhere."""

import errno
import logging
import sqlite3
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER

logger = logging.getLogger(__name__)
_POSTGRESQL_DISK_FULL = "53100"


class Failure(NamedTuple):
    status: int
    title: str
    sentence: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """As the answer to a request that does not reach Django."""
        await JSONResponse({"detail": self.sentence}, self.status)(scope, receive, send)


DISK_FULL = Failure(507, "The disk is full", "The server's disk is full, so nothing can be saved until there is room.")
NO_DATABASE = Failure(503, "Try again shortly", "The server cannot use its database at the moment.")
NOT_FOUND = Failure(404, "Not found", "This does not exist, or belongs to a project that you are not a member of.")
RESTARTING = Failure(
    503, "Try again shortly", "The server's process for this request has stopped, and is starting again."
)


def too_large() -> Failure:
    return Failure(413, "Too large", f"A request may hold at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB.")


def code_of(error: BaseException) -> int | str | None:
    """SQLite's or PostgreSQL's."""
    cause = error.__cause__ or error
    return getattr(cause, "sqlite_errorcode", None) or getattr(cause, "sqlstate", None)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return code_of(error) in (sqlite3.SQLITE_FULL, _POSTGRESQL_DISK_FULL)


def outage_of(error: BaseException | None) -> Failure | None:
    """None unless the machine is at fault, and the same request may succeed later."""
    if isinstance(error, OSError) and is_disk_full(error):
        outage = DISK_FULL
    elif isinstance(error, OperationalError | InterfaceError | sqlite3.OperationalError):
        outage = DISK_FULL if is_disk_full(error) else NO_DATABASE
    else:
        return None
    logger.error("%s %r", outage.sentence, error)
    return outage


def tell(request: HttpRequest, failure: Failure) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": failure.sentence}, status=failure.status)
    return HttpResponse(render_to_string("annotator/failure.html", failure._asdict()), status=failure.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return tell(request, too_large())
    if isinstance(exception, DisallowedHost):
        sentence = "The server does not answer to this name. Its operator can set ANNOTATOR_PUBLIC_URL."
        return tell(request, Failure(400, "Unknown address", sentence))
    return tell(request, Failure(400, "Bad request", "The request is malformed, or has too many fields."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return tell(request, Failure(403, "Not allowed", str(exception) or "You are not allowed to do that."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    sentence = "This form is out of date, or came from another site. Go back, reload the page and try again."
    return tell(request, Failure(403, "Not sent", f"{sentence} {reason}"))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return tell(request, NOT_FOUND)


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    wait_s = settings.AXES_COOLOFF_TIME.seconds
    sentence = f"There have been too many wrong passwords for that name. Try again in {wait_s // 60} minutes."
    response = tell(request, Failure(429, "Too many attempts", sentence))
    response["Retry-After"] = wait_s
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    fault = Failure(500, "Something went wrong", "The server failed on this request. Its log says why.")
    return tell(request, outage_of(sys.exception()) or fault)


class HugeIdsMiddleware(MiddlewareMixin):
    """No id, camera or frame is this large, and neither the databases nor NumPy can be asked for every number."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], args: Any, ids: dict[str, Any]) -> None:
        if any(isinstance(value, int) and value > MAX_WHOLE_NUMBER for value in ids.values()):
            raise Http404
