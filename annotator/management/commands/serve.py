from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.jobs.kinds import QUEUES
from annotator.server import arguments, web_server


class Command(BaseCommand):
    help = "Start the web server and the workers, and print a link that signs the local user in."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_address(parser)
        parser.add_argument(
            "--queues",
            nargs="*",
            choices=QUEUES,
            default=list(QUEUES),
            help="those that get a worker here; by default all",
        )

    def handle(self, *, host: str, port: int, queues: list[str], **_: Any) -> None:
        web_server.serve(web_server.listen(host, port), host, partial(print, flush=True), queues=queues)
