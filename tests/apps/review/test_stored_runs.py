"""A run's output and evidence are read by range, and its report is kept until something changes."""

from importlib import import_module
from itertools import combinations_with_replacement

import numpy as np
import pytest
from django.apps import apps

from annotator.apps.labels.models import Edit, Keyframe
from annotator.apps.review import run_reports
from annotator.apps.runs.outputs import output_at
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from annotator.formats.tracks_csv import write_tracks
from annotator.vision.review.evidence import Evidence
from tests.apps.calibrations.staging import save_site
from tests.apps.review.staging import as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB
from tests.editing import Editor
from tests.scenes import cuboid

# At every third frame. Ann misses frame 6 alone, and nobody is there from frame 13 to 26.
WITH_HOLES = [ANN[:4:3], ANN[9:13:3], ANN[27::3], BOB[:13:3]]


def same(ours, theirs):
    for name, column in theirs.columns().items():
        found = ours.columns()[name]
        assert found == pytest.approx(column, abs=1e-5) if column.dtype == float else (found == column).all()


def same_evidence(ours, theirs):
    same(ours.states, theirs.states)
    for name in ("frames", "views", "coverage", "links", "link_probability"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.fixture
def evidence():
    rng, states = np.random.default_rng(0), Tracks.concatenate([ANN[::3], BOB[6::3]])
    views, links = rng.integers(1, 5, len(states)), rng.integers(0, len(states), (200, 2))
    return Evidence(np.arange(0, 40, 3), states, views, views + 0.5, links, rng.random(200))


def test_any_range_of_a_run_is_interpolated_from_the_rows_around_it_and_not_across_a_hole(hall, imported):
    run, instants = imported("import_run", WITH_HOLES), instants_of(hall)
    whole = Tracks.concatenate([ANN[:4], ANN[9:13], ANN[27:], BOB[:13]]).in_frame_order()
    for first, last in combinations_with_replacement([0, 1, 2, 4, 8, 11, 13, 20, 28, 39], 2):
        expected = whole[(whole.frame >= first) & (whole.frame <= last)]
        same(output_at(run, instants.between(first, last)), expected)


@pytest.mark.parametrize("frames", [range(40), range(7, 20), range(0, 40, 6), range(1, 3), range(50, 60), range(0)])
def test_a_range_of_evidence_has_the_links_between_its_own_states(evidence, tmp_path, frames):
    evidence.save(tmp_path)
    frames = np.array(frames, np.int64)
    same_evidence(Evidence.read(tmp_path, frames), evidence.at(frames))


def test_a_report_is_the_same_however_its_frames_are_cut(hall, imported, monkeypatch):
    imported("import_labels", [ANN, BOB])
    run = imported("import_run", [ANN[:30:3], as_id(7, ANN[30::3]), walk(8, 3, 21, (0, 0), score=0.3)[::3]])
    whole = run_reports.report(run, 0, 39, None)
    monkeypatch.setattr(run_reports, "_WINDOW", 7)
    assert run_reports.report(run, 0, 39, None) == whole
    assert (whole["metrics"]["switches"], len(whole["reliability"])) == (1, 2)


def test_a_report_is_scored_once_and_again_after_each_change(hall, imported, django_assert_max_num_queries):
    imported("import_labels", [ANN, BOB])
    run, editor = imported("import_run", [ANN]), Editor(hall, "admin")

    def missed():
        return editor.get(f"past-runs/{run.pk}/")["metrics"]["missed"]

    assert missed() == 40
    with django_assert_max_num_queries(12) as queries:
        assert missed() == 40
    assert not any("keyframe" in query["sql"] for query in queries)
    bob = editor.refresh()[2]
    editor.do("mark_done", first=0, last=9, done=False)
    assert missed() == 30
    editor.do("set_keyframe", identity=bob, frame=20, cuboid=cuboid(9, 9))
    assert missed() < 30
    assert save_site(editor, region=[[-4, -4], [4, -4], [4, 0], [-4, 0]]).status_code == 204
    assert missed() == 0
    labelling = editor.http.get(url := f"/api/projects/{hall.project_id}/labelling/").json()
    labelling["classes"][0]["name"] = "walker"
    assert editor.http.put(url, labelling, format="json").status_code == 200
    assert [each["name"] for each in editor.get(f"past-runs/{run.pk}/")["classes"]] == ["walker"]
    assert len(list((run.folder / "reports").iterdir())) == 1


def test_a_report_is_not_shown_for_another_history_with_the_same_revision(hall, imported):
    imported("import_labels", [ANN])
    run, editor = imported("import_run", [ANN]), Editor(hall, "annotator")
    assert editor.get(f"past-runs/{run.pk}/")["metrics"]["missed"] == 0
    # As when a copy of the database is put back, and other edits are made.
    Keyframe.objects.update(y=2)
    Edit.objects.update(created=hall.created)
    assert editor.get(f"past-runs/{run.pk}/")["metrics"]["missed"] == 40


def test_the_migration_stores_the_files_of_0_2_0_and_passes_over_damaged_ones(hall, imported, evidence):
    stage_run(hall, [ANN])
    stage_run(hall, [ANN])
    outside, instants = imported("import_run", WITH_HOLES), instants_of(hall)
    damaged, own, _ = hall.runs.order_by("pk")
    expected = output_at(outside, instants)
    write_tracks(outside.folder.with_suffix(".csv"), Tracks.concatenate(WITH_HOLES).in_frame_order())
    # Our tracker says which frames it tracked: it missed Ann at frame 3.
    write_tracks(own.folder.with_suffix(".csv"), ANN[np.array([0, 6, 9])])
    arrays = evidence.states.columns() | {name: each for name, each in vars(evidence).items() if name != "states"}
    del arrays["class_name"]
    np.savez(own.folder.with_suffix(".npz"), **arrays)
    damaged.folder.with_suffix(".npz").write_bytes(own.folder.with_suffix(".npz").read_bytes()[:900])

    migration = import_module("annotator.apps.runs.migrations.0003_store_output_and_evidence").Migration
    for _ in range(2):
        migration.operations[0].code(apps, None)
    same(output_at(outside, instants), expected)
    same(output_at(own, instants), ANN[np.array([0, 6, 7, 8, 9])])
    same_evidence(Evidence.read(own.evidence, instants.frame), evidence)
    assert (len(output_at(damaged, instants)), Evidence.exists(damaged.evidence)) == (0, False)
    assert own.folder.with_suffix(".csv").exists()
