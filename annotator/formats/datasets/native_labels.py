"""The labels of a release in our own format, to be imported with all that it knows of them."""

from pathlib import Path

import numpy as np

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.dataset import Rows
from annotator.formats.datasets import native
from annotator.formats.datasets.collecting import checked
from annotator.formats.datasets.loading import LoadedRelease
from annotator.formats.datasets.native_files import Files
from annotator.formats.labels import Labels, checked_attributes, checked_spans
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import Mark

_INDEX = Mark((".json",), rf'"format"\s*:\s*"{native.FORMAT}"')


def recognises(path: Path) -> bool:
    if path.suffix.lower() != ".zip":
        return path.name == native.INDEX and _INDEX(path)
    try:
        return bool(Files(path))
    except InputError:
        return False


def read(path: Path, target: Target) -> Labels:
    """Those of every split that has them."""
    release = LoadedRelease(path)
    sequence = release.sequences[target.among([each.name for each in release.sequences], path)]
    clips = [clip for split in release.splits.values() for clip in split.clips if clip.sequence is sequence]
    if withheld := [clip.split for clip in clips if not clip.labelled]:
        target.notes.append(f"The labels of {', '.join(withheld)} are withheld: import their archive too.")
    if not (clips := [clip for clip in clips if clip.labelled]):
        raise InputError(f"it holds no labels of {sequence.name}", path)
    blocks = [clip.rows(place) for clip in clips for place in range(0, len(clip.instants), release.frames_per_block)]
    if not blocks:
        raise InputError(f"it holds no frames of {sequence.name}", path)
    rows = Rows.concatenate(blocks)
    tracks = checked(rows.tracks, path)
    people = {number: person for clip in clips for number, person in clip.people.items()}
    spans = {
        number: [span for clip in clips if number in clip.people for span in clip.people[number].attribute_spans]
        for number in people
    }
    own = {index: target.names.index(name) for index, name in enumerate(sequence.cameras) if name in target.names}
    marks = np.argwhere(rows.occluded).tolist()
    frames = np.concatenate([clip.instants.frame for clip in clips])
    if not ((frames >= 0) & (frames <= MAX_WHOLE_NUMBER)).all():
        raise InputError(f"its frames are not numbered from 0 to {MAX_WHOLE_NUMBER}", path)
    return Labels(
        tracks.with_classes({number: person.class_name for number, person in people.items()}),
        np.unique(frames[np.concatenate([clip.done for clip in clips])]),
        {number: checked_attributes(person.attributes, path) for number, person in people.items()},
        {(int(tracks.frame[row]), int(tracks.id[row]), own[camera]) for row, camera in marks if camera in own},
        # Also what lies between its splits, so that nobody is interpolated through frames that it left out.
        np.union1d(frames, target.playback.instants.between(frames.min(), frames.max()).frame),
        rows.origin,
        rows.state,
        attribute_spans={number: checked_spans(own, path) for number, own in spans.items()},
    )
