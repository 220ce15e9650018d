"""`make bench-effort`: the seconds until the tracks are right, for a simulated annotator.

docs/figures.md has the rules. Its arguments, if any, name the cases.
"""

import json
import os
import sys
import tempfile
import uuid
from collections import Counter
from contextlib import suppress

import django.core.management
import numpy as np

from annotator.data.tables import Tracks
from tests.benchmarks.cases import Case, require_data
from tests.benchmarks.judge import NO, YES, Judge
from tests.benchmarks.watching import Account, Reached, sweep, watch

NAMES = ["terrace", "pets", "cmc-crowd", "basketball", "wildtrack-test", "wildtrack-crowd"]
FROM_PICTURES = ["basketball"]
WRONG_SHARE = 0.05


def propose(case, name):
    from annotator.apps.sequences.selectors import sequence_named
    from tests.editing import command

    command("import_sequence", case.folder, "--name", name)
    if case.name in FROM_PICTURES:
        command("propose", name, "--wait")
    else:
        command("import_detections", name, case.folder / "detections.csv")
        command("propose", name, "--wait", "--no-appearance")
    return sequence_named(name)


def truth_at(account, instants):
    """Labels made once a second also tell where people are in between."""
    parts, scored = [], account.scored
    for track in account.truth.stretches(scored.frame):
        at = instants.between(*track.frame[[0, -1]])
        cuboids = track.cuboids.interpolated(scored.times_of(track.frame), at.time)
        parts.append(Tracks(at.frame, np.full(len(at), track.id[0]), cuboids, np.ones(len(at))))
    return Tracks.concatenate(parts)


def mistaken(rng, answer, choices):
    others = [NO | {"person": place} for _, place in choices[1:]] + [YES, NO]
    others = [each for each in others if each != answer]
    return others[rng.integers(len(others))]


def answer_cards(account, sequence, look, wrong_share, seed, log):
    """Until the product suggests watching. As on the page, the next card is dealt before this one is answered."""
    from annotator.apps.accounts.services import local_user
    from annotator.apps.review import cards, pinning, selectors, services
    from annotator.apps.review.contexts import stretch_of

    user, client, stretch, rng, hand = local_user(), uuid.uuid4(), stretch_of(sequence), np.random.default_rng(seed), []
    truth = truth_at(account, selectors.queues_of(sequence, stretch).parts[0].context.instants)

    def order(queue):
        return selectors.follow_up(sequence, queue, user) + queue.worth_asking

    while True:
        queue, hand = services.deal(sequence, user, client, stretch, 2, [card.id for card in hand], order)
        if not hand:
            return
        card, choices = hand.pop(0), []
        queue = queue.of(card.ranked.doubt)
        if (doubt := card.ranked.doubt).question == "who":
            stretches = pinning.choices_for(queue, *doubt.sides)
            choices = [(rows, cards.place_of(rows)) for rows in stretches]
        answer = Judge(truth, queue.context.labels).answer(doubt, choices)
        if rng.random() < wrong_share:
            answer = mistaken(rng, answer, choices)
        account.pay("cards", 1)
        services.answer(sequence, user, id=uuid.uuid4(), client=client, card=card.id, **answer)
        chosen = {rows.id[0] for rows, place in choices if place == answer.get("person")}
        hand = [each for each in hand if "fault" not in answer and chosen.isdisjoint(each.ranked.doubt.people)]
        log.append((card.ranked, answer))
        account.take(look())


def clips_of(account, sequence):
    """The product's sweep. Each clip has its scored cuboids, those nearest to its middle first."""
    from annotator.apps.review import selectors
    from annotator.apps.review.contexts import stretch_of

    clips = []
    for clip in selectors.queues_of(sequence, stretch_of(sequence)).sweep:
        own = account.labels[account.labels.id == clip.person].between(clip.first, clip.last)
        clips.append((clip, own[np.argsort(np.abs(own.frame - (clip.first + clip.last) / 2))]))
    return clips


def arm(case, sequence, wrong_share=None, seed=0):
    """With a `wrong_share` it answers cards and sweeps first. It leaves the sequence as it was."""
    from django.db import transaction

    from annotator.apps.labels import selectors as labels
    from annotator.apps.review.selectors import _queues
    from annotator.apps.sequences.selectors import instants_of

    account, log = Account(case, instants := instants_of(sequence)), []

    def look():
        return labels.tracks_at(labels.segments_of(sequence), instants, account.scored)

    with transaction.atomic():
        with suppress(Reached):
            account.take(look())
            if wrong_share is not None:
                answer_cards(account, sequence, look, wrong_share, seed, log)
                sweep(account, clips_of(account, sequence))
            watch(account)
            watch(account)
            raise AssertionError(f"{case.name}: watching twice ends at {account.curve[-1]}")
        transaction.set_rollback(True)
    _queues.clear()
    return account, log


def measure(case, sequence):
    (ours, log), (watching, _) = arm(case, sequence, 0), arm(case, sequence)
    return {
        "seconds": ours.seconds,
        "seconds_watching": watching.seconds,
        "seconds_with_wrong_answers": [arm(case, sequence, WRONG_SHARE, seed)[0].seconds for seed in range(3)],
        "start": ours.curve[0][1:],
        "after_the_cards": ours.curve[len(log)][1:],
        "cards": Counter(ranked.doubt.question for ranked, _ in log),
        "spent": {kind: round(seconds) for kind, seconds in ours.spent.items()},
    }


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {
            "ANNOTATOR_HOME": home,
            "DATABASE_URL": "",
            "DJANGO_SETTINGS_MODULE": "annotator.server.settings",
        }
        # Only now, since Django reads the data folder's name when it starts.
        django.setup()
        django.core.management.call_command("migrate", verbosity=0)
        report = {}
        for name in sys.argv[1:] or NAMES:
            report[name] = measure(Case(name), propose(Case(name), name))
            print(name, report[name], file=sys.stderr, flush=True)
    print(json.dumps(report))
