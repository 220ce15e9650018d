from django.apps import AppConfig


class CalibrationsConfig(AppConfig):
    name = "annotator.apps.calibrations"
    # Stored databases name their tables and migrations by it.
    label = "calibrating"
