"""An outside tracker's result taken in as a run."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.labelling import add_classes, known_classes
from annotator.apps.accounts.services import clean_name
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import save_output
from annotator.apps.runs.planning import covered_by
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences import services as sequence_services
from annotator.apps.sequences.models import Sequence
from annotator.formats import tracks_csv
from annotator.formats.unknown_classes import SettledClasses
from calibration.errors import InputError


def import_run(
    sequence: Sequence,
    author: User,
    path: Path,
    name: str,
    classes: Mapping[str, str] | None = None,
    *,
    can_add: bool = True,
) -> Run:
    """Its tracks replace the proposals in its range, as our own tracker's would."""
    name = clean_name(name, "run")
    frames = set(sequences.instants_of(sequence).frame.tolist()) or None
    given = tracks_csv.read(path, frames)
    if not len(tracks := given.tracks.in_frame_order()):
        raise InputError("the file has a header but no tracks", path)
    if sequence.region and not sequence.region.contains(tracks.cuboids.position).any():
        raise InputError("all of its positions lie outside the sequence's region; are they in metres?", path)
    settled = SettledClasses(known_classes(sequence.project, can_add=can_add), classes or {}, tracks)
    tracks = settled.tracks(tracks)
    instants = sequence_services.instants_for(sequence, tracks.frame)
    calibration = sequences.current_calibration(sequence)
    with transaction.atomic():
        add_classes(sequence.project, settled.added)
        sequence_services.adopt_frames(sequence, instants)
    tracked = covered_by(instants.between(tracks.frame[0], tracks.frame[-1]), np.unique(tracks.frame))
    first, last = tracked.frame[[0, -1]].tolist()
    rate = (len(tracked) - 1) / (np.ptp(tracked.time) or 1)
    covered = int((np.interp(instants.frame, tracked.frame, np.isin(tracked.frame, tracks.frame), 0, 0) == 1).sum())
    share = f"{covered:,} of the sequence's {len(instants):,} frames ({100 * covered // len(instants)}%)"
    about = {"Tracker": "outside", "Instants a second": f"{rate:.3g}", "Has tracks in": share}
    if settled.notes:
        about["Classes"] = " ".join(settled.notes)
    run = Run(sequence=sequence, name=name, about=about, calibration=calibration, first=first, last=last, rate=rate)
    save_output(run, tracks, tracked.frame)
    publish(sequence, author, tracks, tracked, calibration.version, lambda people: run.save(), searched=None)
    return run


def frames_spanned(run: Run) -> int:
    return len(sequences.instants_of(run.sequence).between(run.first, run.last))
