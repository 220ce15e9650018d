"""Large files as answers. A browser seeks in a video, and resumes a download, by asking for a range of bytes."""

import io
import os
import re
from pathlib import Path

from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from rest_framework.request import Request

# RFC 9110 lets a server answer any other Range header, such as one of several ranges, with the whole file.
_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


class _Part(io.FileIO):
    """A file that ends at `stop`."""

    stop = 0

    def read(self, size: int | None = -1, /) -> bytes:
        left = max(self.stop - self.tell(), 0)
        return super().read(left if size is None or size < 0 else min(size, left))


def _wanted(header: str, size: int) -> range | None:
    if not (match := _RANGE.fullmatch(header)):
        return None
    first, last, tail = match.groups()
    if tail:
        return range(max(size - int(tail), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def download(request: Request, path: Path, name: str = "") -> HttpResponseBase:
    """`name` is what the browser saves it as; by default the file's own."""
    file = _Part(path)
    status = os.fstat(file.fileno())
    size, tag = status.st_size, f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
    # The rest of another file must not be joined to what the browser has of this one.
    unchanged = request.headers.get("If-Range", tag) == tag
    part = _wanted(request.headers.get("Range", ""), size) if unchanged else None
    if part is not None and not part:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    sent = part or range(size)
    file.seek(sent.start)
    file.stop = sent.stop
    headers = {"Accept-Ranges": "bytes", "ETag": tag, "Cache-Control": "private, no-cache"}
    if part:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    response = FileResponse(
        file, as_attachment=True, filename=name or path.name, status=206 if part else 200, headers=headers
    )
    response["Content-Length"] = len(sent)
    return response
