import time
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import runner, services
from annotator.apps.jobs.kinds import KINDS, SHORT, Kind
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from calibration.errors import InputError

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(services.celery.run, "apply_async", lambda arguments, queue: messages.append(arguments))
    return messages


@pytest.fixture
def start(sequence, member, monkeypatch, sent):
    def with_handler(handler):
        monkeypatch.setattr(runner, "HEARTBEAT_S", 0.01)
        monkeypatch.setattr(runner, "import_string", lambda name: handler)
        monkeypatch.setitem(KINDS, "trial", Kind("", SHORT, Action.EDIT))
        return services.start("trial", sequence, member().user, {})

    return with_handler


def outcome(job):
    job.refresh_from_db()
    return job.state, job.message


def fall_silent():
    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))


def test_a_message_holds_only_the_id_and_a_second_one_does_nothing(start, sent):
    attempts = []
    job = start(lambda attempt: (attempts.append(1), attempt.finish("All done.")))
    assert sent == [(job.pk,)]
    run_job(job.pk)
    run_job(job.pk)
    assert (attempts, outcome(job)) == ([1], ("done", "All done."))


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("no such folder"), "no such folder"), (OSError("disk full"), "OSError: disk full")],
)
def test_a_failure_is_told_in_a_sentence(start, error, message):
    def fail(attempt):
        raise error

    job = start(fail)
    run_job(job.pk)
    assert outcome(job) == ("failed", message)


def test_progress_reaches_the_row_and_a_cancel_reaches_the_handler(start):
    def work(attempt):
        for _ in range(3000):
            attempt.part(0.5, 1)("Working", 0.5)
            if Job.objects.filter(stage="Working", progress=0.75).exists():
                services.cancel(job)
            time.sleep(0.01)
        reached_the_end.append(True)

    job, reached_the_end = start(work), []
    run_job(job.pk)
    assert (outcome(job)[0], reached_the_end) == ("cancelled", [])


def test_a_job_cancelled_in_the_queue_never_starts(start):
    job = start(lambda attempt: attempt.finish("Ran."))
    services.cancel(job)
    run_job(job.pk)
    assert (outcome(job)[0], job.attempts) == ("cancelled", 0)


def test_a_silent_workers_job_goes_to_another_and_the_first_can_no_longer_finish_it(start, sent, monkeypatch):
    def work(attempt):
        if attempt.job.attempts == 1:
            services.revive()
            assert len(sent) == 1, "a job that is alive is left alone"
            fall_silent()
            services.revive()
        attempt.finish(f"Attempt {attempt.job.attempts}.")

    job = start(work)
    monkeypatch.setattr(runner, "HEARTBEAT_S", 600)
    run_job(job.pk)
    assert (outcome(job), len(sent)) == (("queued", ""), 2)
    run_job(job.pk)
    assert outcome(job) == ("done", "Attempt 2.")


def test_a_job_that_keeps_killing_its_worker_is_given_up(start):
    job = start(None)
    Job.objects.update(state="running", attempts=services.MAX_ATTEMPTS)
    fall_silent()
    services.revive()
    assert outcome(job)[0] == "failed"
