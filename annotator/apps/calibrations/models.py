from django.db import models

from annotator.apps.sequences.models import Calibration, Sequence


class Worksheet(models.Model):
    """A sequence's marks. They outlive any calibration that is solved from them."""

    sequence = models.OneToOneField(Sequence, models.CASCADE, primary_key=True)
    # See `calibration.solving.marks.Marks`.
    marks = models.JSONField(default=dict)
    revision = models.PositiveIntegerField(default=0)
    # How often the floor plan and the point cloud have been replaced.
    plan_version = models.PositiveIntegerField(default=0, db_default=0)
    cloud_version = models.PositiveIntegerField(default=0, db_default=0)


class Refinement(models.Model):
    """What the people say about one calibration. It changes nothing until its cameras are saved as a version."""

    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="refinements")
    report = models.JSONField()
    # Null where refining does not help.
    cameras = models.JSONField(null=True)
