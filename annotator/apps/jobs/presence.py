"""Which servers and workers are alive, and whether they have the same data folder."""

import os
import socket
import uuid
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator.apps.jobs.models import Process
from annotator.server.home import folder_id
from calibration.errors import InputError

EVERY_S = 10
_GONE_AFTER = timedelta(seconds=4 * EVERY_S)
_THIS = uuid.uuid4()


def name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def alive() -> QuerySet[Process]:
    return Process.objects.filter(seen__gt=Now() - _GONE_AFTER)


def announce(queues: Iterable[str] = ()) -> None:
    """A server has no queues."""
    fields = {"name": name(), "queues": list(queues), "folder": folder_id(settings.HOME), "seen": Now()}
    Process.objects.update_or_create(id=_THIS, defaults=fields)
    Process.objects.filter(seen__lt=Now() - _GONE_AFTER).delete()


def require_the_servers_folder() -> None:
    """Otherwise a worker's results would be written where nobody looks for them."""
    if server := alive().filter(queues=[]).exclude(folder=folder_id(settings.HOME)).first():
        raise InputError(
            f"{settings.HOME} is not the data folder of this database's server ({server.name});"
            " share that folder with this machine, and name it in ANNOTATOR_HOME"
        )
