"""Saving marks, and starting a refinement."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.calibrations import selectors
from annotator.apps.calibrations.models import Worksheet
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import UNFINISHED, Job
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration, detection_sets_of
from annotator.server.rest import Conflict
from calibration.errors import InputError
from calibration.solving.marks import Marks


@transaction.atomic
def save_marks(sequence: Sequence, marks: Marks, base: int) -> int:
    """Returns the new revision. Sending the same marks again is safe."""
    marks.check(selectors.cameras_of(sequence))
    sheet = Worksheet.objects.select_for_update().get_or_create(sequence=sequence)[0]
    if selectors.MARKS.validate_python(sheet.marks) != marks:
        if base != sheet.revision:
            raise Conflict("these marks have meanwhile been changed in another tab, or by someone else.")
        sheet.marks, sheet.revision = asdict(marks), base + 1
        sheet.save()
    return sheet.revision


@transaction.atomic
def start_refining(sequence: Sequence, author: User, keep_clock: str | None = None) -> Job:
    """Or returns the job that is already under way."""
    posed = [camera["name"] for camera in current_calibration(sequence).cameras if "R" in camera]
    if keep_clock is not None and keep_clock not in posed:
        raise InputError(f"there is no calibrated camera {keep_clock}")
    if not detection_sets_of(sequence).exists():
        raise InputError(f"{sequence.name} has no boxes of people yet. Import some, or propose tracks once")
    under_way = sequence.jobs.filter(kind="refine", state__in=UNFINISHED).first()
    return under_way or jobs.start("refine", sequence, author, {"keep_clock": keep_clock})
