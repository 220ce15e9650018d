"""What `processes` imports once. None of it may read Django's settings, which differ from process to process."""

import gc
from importlib import import_module

gc.disable()
for name in (
    "annotator.formats.assembly",
    "annotator.formats.registry",
    "annotator.vision.pipeline",
    "annotator.vision.review.context",
    "celery.app.base",
    "celery.apps.worker",
    "django.contrib.postgres.fields",
    "django.core.management",
    "django.db.migrations.executor",
    "django.test",
    "kombu.transport.sqlalchemy",
):
    import_module(name)
gc.freeze()
gc.enable()
gc.set_threshold(50_000)
