from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator import arguments, serving
from annotator.jobs.kinds import QUEUES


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
        serving.serve(serving.listen(host, port), host, partial(print, flush=True), queues=queues)
