"""Answers that were stored before they had a suggestion or a calibration."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from tests.apps.review.staging import stage_run
from tests.apps.review.test_answers import ANN, BOB, first_card, paths, stored


def test_the_migration_makes_an_earlier_no_bind_the_next_run(hall, reviewer):
    stage_run(hall, [ANN], [ANN, BOB[9:31]], step=3)
    reviewer.answer(first_card(reviewer, "missing"), "no")
    hall.answers.update(suggestion=None, refused=False, calibration_version=99)
    import_module("annotator.apps.review.migrations.0002_refusals").anchor_answers(
        apps, SimpleNamespace(connection=connection)
    )
    stage_run(hall, [ANN, BOB[7:33]])
    assert paths(stored(hall)) == paths(ANN)
