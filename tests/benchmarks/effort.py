"""Actions to finished tracks on the four cases, by a simulated annotator. docs/figures.md describes the method.

Its arguments, if any, name the cases.
"""

import json
import os
import sys
import tempfile
import zlib

import django.core.management

from tests.benchmarks.cases import Case, require_data

QUALITY = {"terrace": 99, "pets": 98, "wildtrack-test": 98, "wildtrack-crowd": 95}
ORDERS = {
    "actions": lambda queue: queue.worth_asking,
    "actions_no_queue": None,
    "actions_random": lambda queue: sorted(queue.worth_asking, key=lambda each: zlib.crc32(each.doubt.key.encode())),
}


def measure(name):
    # Only now, since Django reads the data folder's name when it starts.
    from annotator.apps.sequences.selectors import sequence_named
    from tests.benchmarks.simulated_annotator import Annotator
    from tests.editing import command

    case, annotators = Case(name), {}
    for figure, order in ORDERS.items():
        copy = f"{name} {figure}"
        command("import_sequence", case.folder, "--name", copy)
        command("import_detections", copy, case.folder / "detections.csv")
        command("propose", copy, "--wait", "--no-appearance")
        annotators[figure] = annotator = Annotator(case, sequence_named(copy), QUALITY[name]).work(order)
        print(name, figure, annotator.actions, annotator.spent, annotator.score, file=sys.stderr, flush=True)
    return annotators


def figures(annotators):
    ranked = annotators["actions"]
    return {figure: each.actions for figure, each in annotators.items()} | {
        "spent_on": ranked.spent,
        "answers_that_corrected": ranked.corrections,
        "start": dict(zip(("MOTA", "IDF1"), (round(value, 1) for value in ranked.curve[0][1:]), strict=True)),
        "end": {name: ranked.score[name] for name in ("MOTA", "IDF1")},
        "estimated_percent_wrong": round(100 * ranked.estimated_share_wrong, 1),
    }


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {
            "ANNOTATOR_HOME": home,
            "DATABASE_URL": "",
            "DJANGO_SETTINGS_MODULE": "annotator.server.settings",
        }
        django.setup()
        django.core.management.call_command("migrate", verbosity=0)
        results = {name: measure(name) for name in sys.argv[1:] or QUALITY}
    print(json.dumps({name: figures(annotators) for name, annotators in results.items()}))
