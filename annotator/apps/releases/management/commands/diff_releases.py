from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.releases.arguments import add_release
from annotator.apps.releases.selectors import changes, release_named
from annotator.wording import count_of


def _counts(added: int, removed: int, changed: int, **_: Any) -> str:
    return f"{count_of(added, 'cuboid')} added, {removed:,} removed, {changed:,} changed"


class Command(BaseCommand):
    help = "Say what has changed from one release to another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("earlier", metavar="EARLIER")
        add_release(parser)

    def handle(self, **options: Any) -> None:
        earlier, release = (release_named(options[each], options["project"]) for each in ("earlier", "release"))
        found = changes(earlier, release)
        lines = list(found.notes)
        for sequence in found.sequences:
            lines.append(f"{sequence.name}: {_counts(**vars(sequence))}.")
            lines += (f"  {note}" for note in sequence.notes)
            for person in sequence.people:
                what = "; ".join(filter(None, [_counts(**vars(person)), person.note]))
                lines.append(f"  {person.name}, from frame {person.frame}: {what}")
            if more := sequence.people_changed - len(sequence.people):
                lines.append(f"  And {count_of(more, 'more track')}.")
        self.stdout.write("\n".join(lines))
