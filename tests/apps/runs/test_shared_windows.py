"""A run whose windows are subtasks. The scene's 4 s are cut into three."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotator.apps.accounts.services import local_user
from annotator.apps.jobs import services
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import Attempt, run_job
from annotator.apps.runs import shared_windows
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.sequences.selectors import boxes_at, current_calibration
from annotator.data.columns import unit
from annotator.vision.review.evidence import Evidence
from annotator.vision.tracking import windows
from annotator.vision.tracking.association.linking import CONFIDENT_ROUNDS
from annotator.vision.tracking.graph.appearance import Appearance, SimilarityCalibration
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.settings import Settings
from tests.editing import command, xs

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.networks]
PROPOSED = ("done", "Proposed 3 people in frames 0-15.")


class Killed(BaseException):
    """Nothing catches it, so the job is left as a killed worker leaves it."""


class Trial:
    """The test plays the broker. `solved` has the first frame of each window that the tracker has finished."""

    def __init__(self, sequence, monkeypatch):
        self.solved, self._most, solve = [], None, windows.Window.solve

        def counting(window, progress):
            if len(self.solved) == self._most:
                raise Killed
            self.solved.append(int(window.instants.frame[0]))
            return solve(window, progress)

        monkeypatch.setattr(windows.Window, "solve", counting)
        monkeypatch.setattr(services.celery.run, "apply_async", lambda ids, queue: None)
        self.job = services.start("propose", sequence, local_user(), {"appearance": False})

    def run(self):
        run_job(self.job.pk, shares=True)
        self.job.refresh_from_db()
        return self.job.state, self.job.message

    def kill_after(self, count):
        """The server then queues the job again."""
        self._most = len(self.solved) + count
        with pytest.raises(Killed):
            self.run()
        self._most = None
        Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))
        services.revive()


@pytest.fixture
def trial(sequence, scene_folder, monkeypatch):
    for name, value in {"BOXES_A_WINDOW": 64, "OVERLAP_S": 0.75, "_OVERLAP_FRAMES": 3}.items():
        monkeypatch.setattr(windows, name, value)
    monkeypatch.setattr(windows, "_LEAST_OVERLAPS_A_WINDOW", 1)
    command("import_detections", "walk", scene_folder / "detections.csv")
    return Trial(sequence, monkeypatch)


def test_the_windows_make_one_run_and_leave_nothing_behind(trial, sequence):
    assert (trial.run(), trial.solved) == (PROPOSED, [0, 2, 7])
    assert [len(track) for track in xs(sequence).values()] == [16] * 3
    states = Evidence.read(sequence.runs.get().evidence, np.arange(16)).states
    assert [track.frame.tolist() for _, track in states.by_id()] == [list(range(16))] * 3
    assert (Job.objects.count(), trial.job.scratch.exists()) == (1, False)


def test_a_killed_run_tracks_no_finished_window_again_and_does_not_use_up_its_attempts(trial, sequence, monkeypatch):
    monkeypatch.setattr(services, "MAX_ATTEMPTS", 2)
    trial.kill_after(1)
    trial.kill_after(1)
    assert (trial.run(), trial.solved) == (PROPOSED, [0, 2, 7])
    assert [len(track) for track in xs(sequence).values()] == [16] * 3


def test_only_the_window_whose_boxes_have_changed_is_tracked_again(trial, scene_folder, tmp_path):
    trial.kill_after(2)
    header, _, *rest = (scene_folder / "detections.csv").read_text().splitlines()
    (tmp_path / "other.csv").write_text("\n".join([header, "0,C1,1,1,9,9,0.5,person", *rest]))
    command("import_detections", "walk", tmp_path / "other.csv")
    assert (trial.run(), trial.solved) == (PROPOSED, [0, 2, 0, 7])


def test_windows_of_an_earlier_calibration_are_not_used(trial, sequence):
    trial.kill_after(2)
    calibration = current_calibration(sequence)
    calibration.pk, calibration.version = None, calibration.version + 1
    calibration.save()
    assert (trial.run(), trial.solved) == (PROPOSED, [0, 2, 0, 2, 7])


def test_windows_of_other_weights_are_not_used(trial, monkeypatch, tmp_path):
    trial.kill_after(2)
    (tmp_path / "weights").write_bytes(b"those of a later version")
    monkeypatch.setattr(shared_windows, "SHIPPED_WEIGHTS", tmp_path / "weights")
    assert (trial.run(), trial.solved) == (PROPOSED, [0, 2, 0, 2, 7])


def test_a_short_run_makes_no_subtask(trial, monkeypatch):
    monkeypatch.setattr(windows, "BOXES_A_WINDOW", 192)
    monkeypatch.setattr(shared_windows, "track_window", None)
    assert (trial.run(), trial.solved) == (PROPOSED, [0])


def test_a_subtask_gets_the_appearance_rounds_and_settings_that_the_job_has(trial, sequence):
    plan, attempt = plan_run(sequence, RunRequest()), Attempt(trial.job)
    Job.objects.update(state="running")
    detections = boxes_at(plan.imported, plan.footage, plan.instants.frame)
    rows = np.arange(0, len(detections), 2)
    vectors = unit(np.random.default_rng(0).normal(size=(len(rows), 4)))
    appearance = Appearance(rows, vectors, SimilarityCalibration(2, -1), SimilarityCalibration(3, -2))
    tracker = OfflineTracker(settings=Settings(window_s=0.5), rounds=CONFIDENT_ROUNDS)
    whole = windows.Window(tracker, plan.footage.cameras, plan.instants, detections, appearance)
    shared = windows.solve_in_windows(whole, runner=shared_windows.SharedWindows(attempt, plan.calibration, None))
    here = windows.solve_in_windows(whole)
    assert (trial.solved, len(here.links) > 0) == ([0, 2, 7] * 2, True)
    np.testing.assert_equal(shared.tracks.columns(), here.tracks.columns())
    np.testing.assert_equal(shared.links.columns(), here.links.columns())
