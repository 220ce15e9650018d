"""The web server, and the workers that it keeps alive."""

import logging
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from urllib.parse import quote

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from waitress.server import create_server

from annotator.accounts.authentication import sign_in_path
from annotator.accounts.services import local_user, open_first_project
from annotator.imports.services import clear_abandoned
from annotator.jobs.celery import prepare_broker
from annotator.jobs.kinds import QUEUES
from annotator.jobs.services import revive
from annotator.processes import start_command
from calibration.errors import InputError

CHECK_EVERY_S = 5
logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}; choose another with --port") from error


def serve(listener: socket.socket, host: str, say: Callable[[str], None], landing: str = "/") -> None:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    server = create_server(get_wsgi_application(), sockets=[listener], threads=8, **settings.WAITRESS)
    open_first_project()
    threading.Thread(target=_supervise, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    link = (settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}") + sign_in_path(local_user())
    say(f"Data is in {settings.HOME}. Stop with Ctrl+C. Open this link to sign in; it works once:")
    say(link if landing == "/" else f"{link}?next={quote(landing)}")
    server.run()


def _start_worker(queue: str) -> subprocess.Popen[bytes]:
    # In its own session, Ctrl+C does not reach it, and so does not fail its job: it ends when the pipe closes.
    return start_command(
        "worker", "--queue", queue, "--while-stdin-is-open", stdin=subprocess.PIPE, start_new_session=True
    )


def _supervise() -> None:
    workers: dict[str, subprocess.Popen[bytes]] = {}
    while True:
        try:
            close_old_connections()
            if not workers:
                prepare_broker()
            for queue in QUEUES:
                if queue not in workers or workers[queue].poll() is not None:
                    workers[queue] = _start_worker(queue)
            revive()
            clear_abandoned()
        except Exception:
            logger.exception("Could not check on the workers")
        time.sleep(CHECK_EVERY_S)
