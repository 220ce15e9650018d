from dataclasses import replace
from datetime import timedelta
from itertools import count

import numpy as np
import pytest
from django.utils import timezone

from annotator.apps.accounts.services import local_user
from annotator.apps.labels import staging
from annotator.apps.labels.models import Origin, State
from annotator.apps.runs import publishing
from annotator.apps.runs.fitting import Fitting
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.formats.tracks_csv import write_tracks
from tests.editing import Editor, command, cuboid, xs
from tests.scenes import walkers


def run(sequence, first=0, last=15, step=1, shift=0.0, without=lambda tracks: tracks.id < 0, then=lambda people: None):
    """Publishes the scene's true tracks, as a perfect tracker would give them."""
    tracked, tracks = instants_of(sequence).between(first, last)[::step], walkers(16)
    tracks = replace(
        tracks, cuboids=replace(tracks.cuboids, position=tracks.cuboids.position + np.array([shift, 0, 0]))
    )
    publish(sequence, local_user(), tracks[np.isin(tracks.frame, tracked.frame) & ~without(tracks)], tracked, 1, then)


def test_a_new_run_replaces_the_proposals_and_leaves_no_rows_behind(sequence, member):
    run(sequence)
    run(sequence, shift=0.1)
    assert member().states() == {number: [(0, 15, "proposed")] for number in (1, 2, 3)}
    assert (xs(sequence)[1][0], sequence.segments.count()) == (-1.9, 3)


def test_a_person_who_is_absent_for_a_stretch_keeps_the_id_and_the_gap(sequence, member):
    run(sequence, step=3, without=lambda tracks: (tracks.id == 1) & (tracks.frame == 6))
    assert member().states()[1] == [(0, 3, "proposed"), (9, 15, "proposed")]


def test_no_run_changes_accepted_or_corrected_work_or_proposes_those_people_again(sequence, member):
    run(sequence)
    editor = member()
    people = editor.refresh()
    editor.do("accept", identities=[people[1]], state="accepted")
    editor.do("set_keyframe", identity=people[2], frame=8, cuboid=cuboid(0.3))
    before = editor.tracks()[:2]
    run(sequence, shift=0.1)
    assert editor.tracks()[:2] == before
    assert list(editor.states()) == [1, 2, 3]


def test_a_proposal_carries_on_a_person_who_was_placed_by_hand(sequence, member):
    editor = member()
    editor.draw({4: -1, 8: 0}, y=-1.5)
    run(sequence, step=3)
    assert editor.states()[1] == [(0, 3, "proposed"), (4, 8, "verified"), (9, 15, "proposed")]
    assert len(editor.states()) == 3


def test_runs_over_adjoining_and_overlapping_ranges_make_one_track_a_person(sequence):
    for first, last in ((0, 5), (6, 11), (9, 15), (3, 7)):
        run(sequence, first, last)
    truth = {number: track.cuboids.position[:, 0].tolist() for number, track in walkers(16).by_id()}
    assert {number: list(track.values()) for number, track in xs(sequence).items()} == truth


@pytest.mark.parametrize("frames_at_once", [1, 5])
def test_a_long_run_is_fitted_around_the_work_a_few_frames_at_a_time(sequence, member, monkeypatch, frames_at_once):
    monkeypatch.setattr("annotator.apps.runs.fitting._FRAMES_AT_ONCE", frames_at_once)
    editor = member()
    editor.draw({4: -1, 8: 0}, y=-1.5)
    for _ in range(2):
        run(sequence, step=3)
        carried_on = [(0, 3, "proposed"), (4, 8, "verified"), (9, 15, "proposed")]
        assert editor.states() == {1: carried_on, 2: [(0, 15, "proposed")], 3: [(0, 15, "proposed")]}


def test_a_done_frame_gets_no_proposals(sequence, tmp_path):
    (tmp_path / "one.csv").write_text("frame,id,x,y\n8,1,3,3\n")
    command("import_labels", "walk", tmp_path / "one.csv", "--complete")
    run(sequence)
    assert [number for number, track in xs(sequence).items() if 8 in track] == [1]
    assert len(xs(sequence)) == 4


def test_the_people_whom_an_imported_file_lacks_are_proposed(sequence, tmp_path):
    write_tracks(tmp_path / "one.csv", walkers(16)[::3])
    command("import_labels", "walk", tmp_path / "one.csv")
    run(sequence)
    assert [len(track) for track in xs(sequence).values()] == [16, 16, 16]


def test_work_done_while_a_run_is_being_stored_is_respected(sequence, member, monkeypatch):
    run(sequence)
    editor, add = member(), staging.StagingArea.add

    def add_while_someone_accepts(shelf, keyframes):
        assert len(editor.states()) == 3, "nothing shows before the run is published"
        editor.do("accept", identities=[editor.refresh()[1]], state="accepted")
        return add(shelf, keyframes)

    monkeypatch.setattr(staging.StagingArea, "add", add_while_someone_accepts)
    run(sequence, shift=0.1)
    assert [segments[0][2] for segments in editor.states().values()] == ["accepted", "proposed", "proposed"]


def test_a_team_that_keeps_drawing_new_tracks_does_not_keep_a_run_fitting(sequence, member, monkeypatch):
    editor, identified, drawn = member(), Fitting._identified, []

    def while_someone_draws(fitting):
        drawn.append(editor.draw({0: 50 + len(drawn)}))
        return identified(fitting)

    monkeypatch.setattr(Fitting, "_identified", while_someone_draws)
    run(sequence)
    assert sorted(segments[0][2] for segments in editor.states().values()) == ["proposed"] * 3 + ["verified"] * 3


def test_an_edit_to_a_proposal_that_a_run_has_replaced_conflicts(sequence, member):
    run(sequence)
    editor = member()
    person = editor.refresh()[1]
    run(sequence)
    refused = editor.attempt("set_keyframe", identity=person, frame=0, cuboid=cuboid(0))
    assert (refused.status_code, refused.json()["detail"][:9]) == (409, "A new run")


def test_a_run_that_is_stopped_while_publishing_changes_nothing(sequence):
    def stop(people):
        raise KeyboardInterrupt

    run(sequence)
    before = xs(sequence)
    with pytest.raises(KeyboardInterrupt):
        run(sequence, shift=0.1, then=stop)
    assert (xs(sequence), sequence.segments.count()) == (before, 3)


def _meddle(editor, kind):
    people = editor.refresh()
    if kind == "renumber":
        editor.do("renumber", identity=people[4], number=50)
    elif kind == "mark_done":
        editor.do("mark_done", first=12, last=13, done=True)
    elif kind == "move":
        editor.do("set_keyframe", identity=people[4], frame=8, cuboid=cuboid(3, 3))
    elif kind == "place":
        editor.draw({2: -1.5, 5: -0.75}, y=1.5)
    else:
        editor.do("delete", identity=people[2])


@pytest.mark.parametrize("kind", ["renumber", "mark_done", "move", "place", "delete"])
@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.generated
def test_an_edit_during_the_storing_counts_as_made_before_it_or_if_it_only_moves_a_keyframe_after(
    sequence, scene_folder, monkeypatch, kind, rounds
):
    results, outcome = [], Fitting.outcome
    monkeypatch.setattr(publishing, "_ROUNDS", rounds)
    for meanwhile in (False, True):
        own = create_sequence(sequence.project, f"meanwhile {meanwhile}", read_scene(scene_folder))
        run(own)
        editor, calls = Editor(own, "annotator"), count()
        editor.draw({4: -1, 8: 0}, y=-1.5)

        def interrupted(fitting, editor=editor, calls=calls):
            result = outcome(fitting)
            if next(calls) == 0:
                _meddle(editor, kind)
            return result

        with monkeypatch.context() as patch:
            if meanwhile:
                patch.setattr(Fitting, "outcome", interrupted)
            elif kind != "move":
                _meddle(editor, kind)
            run(own, shift=0.1)
        if kind == "move" and not meanwhile:
            _meddle(editor, kind)
        results.append((editor.states(), xs(own)))
    assert results[0] == results[1]


def test_the_shelf_of_a_killed_run_is_cleared_after_a_day_and_deleted_work_is_not(sequence, member):
    editor = member()
    deletion = editor.do("delete", identity=editor.draw({0: 0, 5: 1}))
    for age in (0, 2):
        identity = sequence.identities.create(staged=timezone.now() - timedelta(days=age))
        staging.StagingArea(identity, State.PROPOSED, Origin.MODEL, 1).add(walkers(4, people=1))
    staging.clear_abandoned_staging()
    assert sequence.segments.count() == 2
    editor.do("undo", target=deletion)
    assert editor.states() == {1: [(0, 5, "verified")]}
