"""Actions to finished tracks on the four cases, by a simulated annotator. docs/doubts.md describes the method.

With a path as its argument, it also draws the curves there.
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
LEGEND = {"actions": "ranked queue", "actions_random": "the same questions, unranked", "actions_no_queue": "no queue"}


def measure(name):
    # Only now, since Django reads the data folder's name when it starts.
    from annotator.scenes.selectors import sequence_named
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


def draw(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.3), layout="constrained")
    for axes, (name, annotators) in zip(figure.subplots(1, len(results)), results.items(), strict=True):
        for key, label in LEGEND.items():
            actions, _, idf1 = zip(*annotators[key].curve, strict=True)
            axes.step(
                actions, idf1, where="post", label=label, marker="o", markevery=[-1], zorder=3 + (key == "actions")
            )
        axes.axhline(QUALITY[name], color="grey", linewidth=0.7, linestyle="--")
        axes.set(title=name, xlabel="actions of a simulated annotator")
    figure.axes[0].set_ylabel("IDF1")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"ANNOTATOR_HOME": home, "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "annotator.settings"}
        django.setup()
        django.core.management.call_command("migrate", verbosity=0)
        results = {name: measure(name) for name in QUALITY}
    if sys.argv[1:]:
        draw(results, sys.argv[1])
    print(json.dumps({name: figures(annotators) for name, annotators in results.items()}))
