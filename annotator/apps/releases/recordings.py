"""Where a release's pictures come from."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from annotator.apps.releases.frozen.pictures import Recordings, ReleasedPictures
from annotator.apps.releases.frozen.snapshot import Snapshot
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import detection_sets_of, solved_footage_of


def checksums_folder(sequence: Sequence) -> Path:
    """What it remembers holds for this machine's files alone, so it lies outside the folders that are backed up."""
    return Path(settings.HOME) / "checksums" / str(sequence.key)


def recordings_of(calibration: Calibration) -> Recordings:
    """The calibration's clocks say which picture shows a frame."""
    sequence = calibration.sequence
    detected = {each.pk: each.store for each in sequence.detection_sets.filter(imported=False).order_by("pk")}
    stores = [detected.get(each.pk, each.store) for each in detection_sets_of(sequence).order_by("pk")]
    searches = [each for each in detected.values() if each.version]
    return Recordings(solved_footage_of(calibration), checksums_folder(sequence), stores, calibration.solved, searches)


def pictures_of(snapshot: Snapshot, calibrations: Iterable[Calibration]) -> list[ReleasedPictures]:
    """There is a calibration for each of the snapshot's sequences."""
    pairs = zip(snapshot.sequences, calibrations, strict=True)
    return [ReleasedPictures(sequence, recordings_of(calibration)) for sequence, calibration in pairs]
