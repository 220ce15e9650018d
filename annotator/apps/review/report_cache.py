"""Runs' reports as the JSON that is sent, kept on disk until something changes that they depend on."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path

from rest_framework.renderers import JSONRenderer

from annotator.apps.review.run_reports import report
from annotator.apps.review.serializers import ReportSerializer
from annotator.apps.runs.models import Run
from annotator.data.files import write_whole
from annotator.server.bulk import one_moment

# Raise it when the same run and labels give another report, or upgraded installations go on showing the old one.
_VERSION = 2
# A page asks for several reports at once, and each needs memory in proportion to its frames.
_scoring = threading.Lock()


def report_json(run: Run, within: Run, scored_class: str | None, radius_m: float) -> bytes:
    """Only on the frames that `within` covers too, so that the two runs can be compared."""
    asked = (max(run.first, within.first), min(run.last, within.last), scored_class, radius_m)
    folder = run.folder / "reports"
    if content := _kept(folder / f"{_digest(asked)}-{_state_of(run)}.json"):
        return content
    with _scoring, one_moment():
        path = folder / f"{_digest(asked)}-{_state_of(run)}.json"
        if not (content := _kept(path)):
            content = JSONRenderer().render(ReportSerializer(report(run, *asked)).data)
            # On a full disk the report is still worth showing.
            with suppress(OSError):
                for outdated in folder.glob(f"{_digest(asked)}-*"):
                    outdated.unlink()
                write_whole(path, content)
    return content


def _kept(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _state_of(run: Run) -> str:
    """With times, since a database that is put back from a copy uses its revisions and versions a second time."""
    sequence, project = run.sequence, run.sequence.project
    edit = sequence.edits.order_by("-revision").values_list("revision", "uuid", "created").first()
    calibration = sequence.calibrations.order_by("-version").values_list("version", "created").first()
    site = (calibration, sequence.region_bounds, sequence.frame_count)
    return _digest((_VERSION, edit, site, project.classes, project.former_classes))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
