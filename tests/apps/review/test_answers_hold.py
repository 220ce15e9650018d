"""After any answers, and runs with other rates, ranges and boxes, every answer still holds."""

import uuid
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from annotator.apps.accounts.services import local_user, open_project
from annotator.apps.review import contexts, services
from annotator.apps.review.selectors import queues_of
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.tables import Instants, Tracks
from annotator.formats.scene import Scene
from annotator.formats.tracks_csv import write_tracks
from annotator.vision.review.doubts import Question
from annotator.vision.review.training import spoiled
from calibration.region import Region
from tests.apps.review.staging import stage_run, walk
from tests.apps.review.test_answers import stored
from tests.editing import command
from tests.scenes import corner_cameras

FRAMES, FPS = 96, 8
SEEDS, ROUNDS, ANSWERS_A_ROUND = range(2), 4, 6


@dataclass
class Said:
    """What one answer says about the world. A point is a frame, x and y."""

    doubt: object
    verdict: str
    somebody: list = field(default_factory=list)
    nobody: list = field(default_factory=list)
    same: list = field(default_factory=list)
    different: list = field(default_factory=list)
    # Two places at one time, which one cuboid stands for.
    single: list = field(default_factory=list)
    # Those of these statements that no later answer has overruled.
    standing: set | None = None


def points(rows):
    return [(frame, *xy) for frame, xy in zip(rows.frame.tolist(), rows.cuboids.position[:, :2].tolist(), strict=True)]


def meaning_of(doubt, verdict):
    said, yes, question = Said(doubt, verdict), verdict == "yes", doubt.question
    asked, middles = points(doubt.subjects[0]), [points(each)[len(each) // 2] for each in doubt.subjects]
    if question in ("join", "cut") or (question == "double" and not yes):
        (said.same if yes else said.different).append(middles)
    elif question == "who":
        (said.same if yes else said.different).append([middles[0], points(doubt.context)[len(doubt.context) // 2]])
    elif question == "double":
        said.single.append(middles)
    elif question == "swap":
        said.same += [[middles[0], middles[3 if yes else 2]], [middles[1], middles[2 if yes else 3]]]
    elif question == "fit":
        said.somebody, said.nobody = (asked, points(doubt.context))[:: 1 if yes else -1]
    elif yes:
        said.somebody = middles if question == "real" else asked
        said.same = [[middles[0], points(doubt.context)[0]]] if question == "goes_on" else []
    else:
        said.nobody = asked
    return said


def nearest(labels, point):
    here = labels[labels.frame == point[0]]
    metres = np.r_[np.linalg.norm(here.cuboids.position[:, :2] - point[1:], axis=1), np.inf]
    return metres.min(), np.r_[here.id, -1][metres.argmin()]


def facts(labels, said, clear_m):
    """Those of an answer's statements that are true of the labels."""

    def who(point):
        metres, number = nearest(labels, point)
        return number if metres < 0.25 else None

    def around(point):
        here = labels[labels.frame == point[0]]
        return set(here.id[np.linalg.norm(here.cuboids.position[:, :2] - point[1:], axis=1) < clear_m])

    true = {("somebody at", point) for point in said.somebody if who(point)}
    true |= {("nobody at", point) for point in said.nobody if nearest(labels, point)[0] > clear_m}
    true |= {("one person", a, b) for a, b in said.same if who(a) and who(a) == who(b)}
    true |= {("one cuboid", a, b) for a, b in said.single if len(around(a) | around(b)) == 1}
    return true | {("two people", a, b) for a, b in said.different if who(a) and who(b) and who(a) != who(b)}


def asks_again(doubt, said):
    """The same question, about the same places, within half a second."""

    def alike(ours, theirs):
        at = [np.interp(ours.frame, theirs.frame, theirs.cuboids.position[:, axis], np.inf, np.inf) for axis in (0, 1)]
        return (np.linalg.norm(np.transpose(at) - ours.cuboids.position[:, :2], axis=1) < 0.3).mean() >= 0.5

    old = said.doubt
    if doubt.question != old.question or abs(doubt.frame - old.frame) > FPS / 2:
        return False
    if doubt.question == "swap":
        return all(any(alike(ours, theirs) for ours in doubt.subjects) for theirs in old.subjects)
    return all(alike(ours, theirs) for ours, theirs in zip(doubt.subjects, old.subjects, strict=True))


def with_other_boxes(rng, tracks):
    offsets = np.c_[rng.normal(0, 0.05, (tracks.id.max() + 1, 2)), np.zeros(tracks.id.max() + 1)][tracks.id]
    return replace(tracks, cuboids=replace(tracks.cuboids, position=tracks.cuboids.position + offsets))


def play(seed, answered, checked, folder):
    rng, user, client = np.random.default_rng(seed), local_user(), uuid.uuid4()
    scene = Scene(corner_cameras(), [None] * 4, FPS, Region(-6, -6, 6, 6))
    sequence = create_sequence(open_project("Lab"), f"hall {seed}", scene)
    adopt_frames(sequence, Instants(np.arange(FRAMES), np.arange(FRAMES) / FPS))
    lives = [(rng.integers(24), FRAMES - 1 - rng.integers(24)) for _ in range(10)]
    truth = Tracks.concatenate(
        [walk(n + 1, *life, *rng.uniform(-5, 5, (2, 2)).tolist()) for n, life in enumerate(lives)]
    )
    instants, stretch, everything = instants_of(sequence), contexts.stretch_of(sequence), []

    def rarest_first(queue):
        counts = {question: answered[question, "yes"] + answered[question, "no"] for question in Question}
        return sorted(queue.ranked, key=lambda each: counts[each.doubt.question])

    def mistaken():
        tracks = truth
        for _ in range(4):
            tracks = spoiled(rng, instants, tracks)
        return tracks

    stage_run(sequence, [first := mistaken()], [truth], step=2)
    for _ in range(ROUNDS):
        for _ in range(ANSWERS_A_ROUND):
            (card,) = services.deal(sequence, user, client, stretch, 1, order=rarest_first)[1]
            doubt = card.ranked.doubt
            verdict = min(rng.permutation(["yes", "no"]).tolist(), key=lambda each: answered[doubt.question, each])
            services.answer(sequence, user, id=uuid.uuid4(), client=client, card=card.id, verdict=verdict)
            answered[doubt.question, verdict] += 1
            everything.append(meaning_of(doubt, verdict))

        # A later answer may overrule an earlier one. No run may, whether it is right, repeats mistakes or makes others.
        labels = stored(sequence)
        for said in everything:
            true = facts(labels, said, clear_m=0.9)
            said.standing = true if said.standing is None else said.standing & true
        for tracks in (truth, first, mistaken()):
            labels, tracks = stored(sequence), with_other_boxes(rng, tracks)
            before = [said.standing & facts(labels, said, clear_m=0.9) for said in everything]
            if rng.random() < 0.25:
                write_tracks(folder / "outside.csv", tracks.in_frame_order())
                command("import_run", sequence.name, folder / "outside.csv")
            else:
                within = slice(*rng.choice([[0, FRAMES], [rng.integers(30), FRAMES - rng.integers(30)]]))
                stage_run(sequence, [tracks], [with_other_boxes(rng, truth)], int(rng.integers(1, 5)), within)
            labels, ranked = stored(sequence), queues_of(sequence, stretch).ranked
            for said, true in zip(everything, before, strict=True):
                what = f"seed {seed}: {said.verdict} to {said.doubt.key}"
                assert true - facts(labels, said, clear_m=0.3) == set(), what
                assert [each.doubt.key for each in ranked if asks_again(each.doubt, said)] == [], what
                checked[said.doubt.question, said.verdict] += bool(true)


@pytest.mark.thorough
def test_every_answer_holds_through_runs_with_other_settings(db, tmp_path):
    answered, checked = Counter(), Counter()
    for seed in SEEDS:
        play(seed, answered, checked, tmp_path)
    print(
        {
            f"{question} {verdict}": (count, checked[question, verdict])
            for (question, verdict), count in answered.items()
        }
    )
    assert set(+checked) == {(question, verdict) for question in Question for verdict in ("yes", "no")}
