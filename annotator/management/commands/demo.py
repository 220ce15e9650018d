from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.demo.building import build_demo
from annotator.server import arguments, web_server


class Command(BaseCommand):
    help = "Build a synthetic station hall with proposals to review (once), then serve it."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_address(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        say = partial(print, flush=True)
        # A port that is taken should be told before the build, not after it.
        web_server.listen(host, port).close()
        sequence = build_demo(say)
        web_server.serve(web_server.listen(host, port), host, say, landing=f"/sequences/{sequence.pk}/")
