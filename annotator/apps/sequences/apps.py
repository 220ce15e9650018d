from django.apps import AppConfig


class SequencesConfig(AppConfig):
    name = "annotator.apps.sequences"
    # Stored databases name their tables and migrations by it.
    label = "scenes"
