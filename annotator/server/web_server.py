"""Starting the web server's processes, and the workers."""

import signal
import socket
import sys
from collections.abc import Callable, Sequence
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote

from django.conf import settings

from annotator.apps.accounts.authentication import sign_in_path
from annotator.apps.accounts.services import local_user, open_first_project
from annotator.apps.jobs.kinds import QUEUES
from annotator.server.pools import LOOPBACK, Pool
from annotator.server.supervisor import supervising
from calibration.errors import InputError

_BACKLOG = 2048


def listen(host: str, port: int, *, shared: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG, reuse_port=shared)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}; choose another with --port") from error
    # Connections inherit it. Otherwise an answer's body waits up to 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _for_each_web_process(listener: socket.socket) -> list[socket.socket]:
    """From one listener, the process that wakes first takes most connections. Linux deals them out among several."""
    if sys.platform != "linux":
        return [listener] * settings.WEB_PROCESSES
    # Only now, so that `listen` has refused a port that another server has.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    return [listener, *(listen(*listener.getsockname()[:2], shared=True) for _ in range(settings.WEB_PROCESSES - 1))]


def _children(listener: socket.socket, name: str, queues: Sequence[str]) -> dict[str, tuple[Any, ...]]:
    """This process keeps every listener open, so requests wait while a child is replaced."""
    outer = _for_each_web_process(listener)
    inner = {pool: listen(LOOPBACK, 0) for pool in Pool if pool is not Pool.WEB}
    run, ports = "annotator.server.asgi.run", {pool: each.getsockname()[1] for pool, each in inner.items()}
    return {
        **{f"web process {n}": (run, each, name, Pool.WEB, ports) for n, each in enumerate(outer, 1)},
        **{f"{pool} process": (run, each, name, pool, {}) for pool, each in inner.items()},
        **{f"worker of the {queue} queue": ("annotator.apps.jobs.worker.work", queue) for queue in queues},
    }


def serve(
    listener: socket.socket, host: str, say: Callable[[str], None], landing: str = "/", queues: Sequence[str] = QUEUES
) -> None:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    open_first_project()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with supervising(_children(listener, name, queues)) as keep_alive:
        _announce(listener, name, say, landing)
        keep_alive()


def _announce(listener: socket.socket, name: str, say: Callable[[str], None], landing: str) -> None:
    address, port = listener.getsockname()[:2]
    url = settings.PUBLIC_URL or f"http://{name}:{port}"
    # Where others can reach the server, a log must not hold what makes its reader an admin.
    if sys.stdout.isatty() or (ip_address(address).is_loopback and not settings.PROXIED):
        link = url + sign_in_path(local_user())
        say(f"Data is in {settings.HOME}. Stop with Ctrl+C. Open this link to sign in; it works once:")
        say(link if landing == "/" else f"{link}?next={quote(landing)}")
    else:
        say(f"Data is in {settings.HOME}. Stop with Ctrl+C. For a link that signs you in, run:")
        say(f"annotator sign_in_link --url {url}")
