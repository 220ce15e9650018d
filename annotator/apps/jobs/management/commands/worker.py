from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.jobs.kinds import LONG, QUEUES
from annotator.apps.jobs.worker import work


class Command(BaseCommand):
    help = "Run jobs, one at a time. `serve` starts one of these for each queue; start more on any machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, default=LONG, help="by default long: detecting and training")

    def handle(self, *, queue: str, **_: Any) -> None:
        work(queue)
