from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "annotator.apps.runs"
    # Stored databases name their tables and migrations by it.
    label = "proposals"
