"""The web server."""

import ctypes
import gc
import platform
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from ipaddress import ip_address
from urllib.parse import quote

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotator.apps.accounts.authentication import sign_in_path
from annotator.apps.accounts.services import local_user, open_first_project
from annotator.apps.jobs.kinds import QUEUES
from annotator.server.supervisor import supervise
from calibration.errors import InputError

_M_ARENA_MAX = -8


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}; choose another with --port") from error


def serve(
    listener: socket.socket, host: str, say: Callable[[str], None], landing: str = "/", queues: Sequence[str] = QUEUES
) -> None:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread has its own heap, which stays as large as its largest request has made it.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    server = create_server(get_wsgi_application(), sockets=[listener], threads=8, **settings.WAITRESS)
    # Now, so that the first request does not wait for every view to be imported.
    import_module(settings.ROOT_URLCONF)
    open_first_project()
    supervise(queues)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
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
    # A thread gives up the interpreter at each query, and by default may wait 5 ms to get it back, holding a lock.
    sys.setswitchinterval(0.0005)
    # Otherwise each full collection walks through all that has been imported, while every request waits.
    gc.freeze()
    server.run()
