import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import runner, services, subtasks
from annotator.apps.jobs.kinds import KINDS, LONG, SUBTASKS, Kind
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from calibration.errors import InputError

pytestmark = pytest.mark.django_db(transaction=True)


class Trial:
    """A job of six subtasks. The test plays the broker, and any other worker."""

    def __init__(self, sequence, user, monkeypatch):
        self.messages, self.worked, self.on_subtask = [], [], lambda attempt: None
        monkeypatch.setattr(services.celery.run, "apply_async", lambda ids, queue: self.messages.append(ids[0]))
        handlers = {
            "parent": self._parent,
            "subtask": self._subtask,
            "annotator.apps.jobs.subtasks.work": subtasks.work,
        }
        for module in (runner, subtasks):
            monkeypatch.setattr(module, "import_string", handlers.get)
        monkeypatch.setattr(subtasks, "_LOOK_EVERY_S", 0.01)
        monkeypatch.setitem(KINDS, "trial", Kind("parent", LONG, Action.EDIT))
        monkeypatch.setitem(SUBTASKS, "part", "subtask")
        self.job = services.start("trial", sequence, user, {})

    def _parent(self, attempt):
        attempt.job.scratch.mkdir(parents=True, exist_ok=True)
        with subtasks.shared_out(attempt, "part", [{"number": number} for number in range(6)]) as shared:
            shared.complete(0, 6, "Working", attempt.report)
        attempt.finish("All done.")

    def _subtask(self, attempt):
        self.on_subtask(attempt)
        self.worked.append((attempt.job.arguments["number"], threading.current_thread().name))

    def run(self):
        run_job(self.job.pk, shares=True)
        self.job.refresh_from_db()
        return self.job.state, self.job.message

    def elsewhere(self, *messages):
        def deliver():
            for message in messages:
                run_job(message, shares=True)
            connection.close()

        worker = threading.Thread(target=deliver, name="other")
        worker.start()
        worker.join()


@pytest.fixture
def trial(sequence, member, monkeypatch):
    return Trial(sequence, member().user, monkeypatch)


def test_one_worker_is_enough_and_the_messages_that_it_leaves_do_nothing(trial):
    assert trial.run() == ("done", "All done.")
    trial.elsewhere(*trial.messages)
    assert trial.worked == [(number, "MainThread") for number in range(6)]
    assert (Job.objects.count(), trial.job.scratch.exists()) == (1, False)


def test_another_worker_takes_the_subtask_on_offer_once_however_often_its_message_comes(trial):
    def help_out(attempt):
        if threading.current_thread().name != "other":
            trial.elsewhere(*[trial.messages[-1]] * 2)

    trial.on_subtask = help_out
    assert trial.run()[0] == "done"
    assert sorted(trial.worked) == [(number, "other" if number % 2 else "MainThread") for number in range(6)]


def test_the_subtask_of_a_killed_worker_is_done_by_another(trial):
    def kill_the_holder_of_the_next(attempt):
        if attempt.job.arguments["number"] == 0:
            long_ago = timezone.now() - timedelta(minutes=5)
            Job.objects.filter(pk=trial.messages[-1]).update(state="running", attempts=1, heartbeat=long_ago)
        elif attempt.job.arguments["number"] == 5:
            services.revive()

    trial.on_subtask = kill_the_holder_of_the_next
    assert trial.run()[0] == "done"
    assert [number for number, _ in trial.worked] == [0, 2, 3, 4, 5, 1]


def test_a_subtask_that_fails_fails_the_job_with_its_reason(trial):
    def fail(attempt):
        if attempt.job.arguments["number"] == 2:
            raise InputError("no such picture")

    trial.on_subtask = fail
    assert (trial.run(), len(trial.worked), Job.objects.count()) == (("failed", "no such picture"), 2, 1)


def test_cancelling_stops_the_subtasks_and_no_list_shows_them(trial, member):
    http, seen = member().http, []

    def cancel(attempt):
        seen.append(
            ([job["id"] for job in http.get("/api/jobs/").json()], http.get(f"/api/jobs/{attempt.job.pk}/").status_code)
        )
        services.cancel(trial.job)

    trial.on_subtask = cancel
    assert (trial.run()[0], seen, Job.objects.count()) == ("cancelled", [([trial.job.pk], 404)], 1)


def test_losing_the_database_does_not_fail_a_job_and_a_checkpoint_forgives_earlier_attempts(trial):
    def lose_it(attempt):
        attempt.gained_ground()
        raise OperationalError("the server closed the connection")

    Job.objects.update(attempts=services.MAX_ATTEMPTS - 1)
    trial.on_subtask = lose_it
    with pytest.raises(OperationalError):
        trial.run()
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=5))
    services.revive()
    trial.on_subtask = lambda attempt: None
    assert trial.run() == ("done", "All done.")
