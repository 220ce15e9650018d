"""Requests to one server: its token, its errors, and sending again what is safe to send again."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any, TypeVar

import httpx2
from pydantic_core import from_json

from annotator.client.errors import Conflict, Question, Refused, Unreachable
from calibration.errors import InputError

T = TypeVar("T")
# Finishing the import of hours of labels takes minutes.
_TIMEOUT = httpx2.Timeout(900, connect=10)
_OUTAGES = (502, 503, 504)


class Connection:
    def __init__(self, url: str, token: str) -> None:
        # Neither is quoted in an error: one may have been given for the other.
        if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
            raise InputError("the server's address must look like https://labels.example.org")
        if not re.fullmatch(r"[\w-]+", token := token.strip(), re.ASCII):
            raise InputError("give a token, or set ANNOTATOR_TOKEN; `annotator make_token` prints one")
        self.url = url.rstrip("/")
        # Tells servers and users apart, without giving the token away.
        self.key = hashlib.sha256(f"{self.url} {token}".encode()).hexdigest()
        # For how long a request is sent again.
        self.patience_s = 0.0
        self._http = httpx2.Client(
            base_url=f"{self.url}/api/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=_TIMEOUT,
            follow_redirects=False,
            # A proxy from the environment could read the token in plain HTTP.
            trust_env=url.startswith("https:"),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, route: str, **query: Any) -> Any:
        return self._json_of(self.request("GET", route, params=query))

    def send(self, method: str, route: str, body: object, *, repeatable: bool = False) -> Any:
        content, headers = json.dumps(body, default=_plain), {"Content-Type": "application/json"}
        return self._json_of(self.request(method, route, repeatable=repeatable, content=content, headers=headers))

    def request(self, method: str, route: str, *, repeatable: bool = True, **options: Any) -> httpx2.Response:
        return self._patiently(lambda: self._checked(self._http.request(method, route, **options)), repeatable)

    def download(self, route: str, path: Path) -> None:
        """After a break it goes on where it stopped."""
        tag = ""

        def rest() -> None:
            nonlocal tag
            resuming = {"Range": f"bytes={file.tell()}-", "If-Range": tag} if tag and file.tell() else {}
            with self._http.stream("GET", route, headers={"Accept-Encoding": "identity", **resuming}) as response:
                if self._checked(response).status_code != 206:
                    file.seek(0)
                    file.truncate()
                tag = response.headers.get("ETag", "")
                file.writelines(response.iter_bytes())

        with path.open("wb") as file:
            self._patiently(rest, repeatable=True, progress=file.tell)

    def _patiently(self, attempt: Callable[[], T], repeatable: bool, progress: Callable[[], int] = lambda: 0) -> T:
        waited_s, pause_s, furthest = 0.0, 0.1, 0
        while True:
            try:
                return attempt()
            except (httpx2.RequestError, Refused) as error:
                if isinstance(error, Refused) and error.status not in _OUTAGES:
                    raise
                if progress() > furthest:
                    waited_s, furthest = 0.0, progress()
                # Only these two show that the request has not left.
                safe = repeatable or isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
                if not safe or waited_s >= self.patience_s:
                    doubt = "" if safe else " It may have carried out the request, so look before you send it again."
                    raise Unreachable(f"{self.url} does not answer ({str(error) or 'timed out'}).{doubt}") from error
            time.sleep(pause_s)
            waited_s, pause_s = waited_s + pause_s, min(2 * pause_s, 5)

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        status = response.status_code
        if response.is_success:
            return response
        if status < 400:
            place = response.headers.get("Location", "another address")
            raise Refused(f"{self.url} redirects to {place}. If you trust that server, connect to it instead.", status)
        try:
            answer = json.loads(response.read())
            sentence = answer["detail"]
        except (ValueError, LookupError, TypeError):
            raise Refused(f"{self.url} answered {status} {response.reason_phrase}.", status) from None
        if "question" in answer:
            raise Question.of(answer["question"])
        raise (Conflict if status == 409 else Refused)(sentence, status)

    def _json_of(self, response: httpx2.Response) -> Any:
        try:
            return from_json(response.content)
        except ValueError:
            raise Unreachable(f"{self.url} does not answer like an annotator's server.") from None


def given(**fields: Any) -> dict[str, Any]:
    """The server has the defaults of the others."""
    return {name: value for name, value in fields.items() if value is not None}


def named(name: str, by_name: Mapping[str, T], what: str) -> T:
    if name not in by_name:
        raise InputError(f"there is no {what} {name!r}; there are {', '.join(map(repr, by_name)) or 'none'}")
    return by_name[name]


def _plain(value: Any) -> Any:
    if isinstance(value, PurePath):
        return value.as_posix()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"a {type(value).__name__} cannot be sent; give numbers, text, lists or dictionaries")
