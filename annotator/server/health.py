"""Whether the server can do its work, for a monitor or a load balancer."""

import shutil
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.jobs.selectors import queue_health
from annotator.server.rest import Shape

LEAST_FREE_BYTES = 2**28


class QueueHealthSerializer(Shape):
    workers = serializers.IntegerField()
    waiting = serializers.IntegerField()


class HealthSerializer(Shape):
    ok = serializers.BooleanField(help_text="Whether the next three all hold.")
    database = serializers.BooleanField()
    disk = serializers.BooleanField(help_text="The data folder has room.")
    workers = serializers.BooleanField(help_text="Every queue has a live worker.")
    free_gb = serializers.FloatField(required=False, help_text="Only with a session or a token.")
    queues = serializers.DictField(child=QueueHealthSerializer(), required=False, help_text="Likewise.")


class HealthView(APIView):
    permission_classes = [AllowAny]

    def perform_authentication(self, request: Request) -> None:
        """Left until the database is known to answer."""

    @extend_schema(responses={200: HealthSerializer, 503: HealthSerializer}, tags=["health"])
    def get(self, request: Request) -> Response:
        """Check the database, the disk and the workers.

        It is 503 if labels cannot be saved. Without workers they can, so that alone is 200 with `ok` false.
        """
        queues, free, signed_in = None, 0, False
        with suppress(OSError):
            free = shutil.disk_usage(settings.HOME).free
        with suppress(OperationalError, InterfaceError):
            queues, signed_in = queue_health(), request.user.is_authenticated
        checks = {"database": queues is not None, "disk": free >= LEAST_FREE_BYTES}
        status = 200 if all(checks.values()) else 503
        checks["workers"] = queues is not None and all(queue["workers"] for queue in queues.values())
        details: dict[str, Any] = {"free_gb": round(free / 2**30, 1), "queues": queues} if signed_in else {}
        return Response(
            {"ok": all(checks.values()), **checks, **details}, status, headers={"Cache-Control": "no-store"}
        )
