"""An outside tracker's result taken in as a run."""

from pathlib import Path

import numpy as np
from django.contrib.auth.models import User

from annotator.apps.accounts.labelling import current_name, person_classes
from annotator.apps.accounts.services import clean_name
from annotator.apps.labels import selectors as labels
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import save_output
from annotator.apps.runs.planning import covered_by
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences import services as sequence_services
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from calibration.errors import InputError


def import_run(sequence: Sequence, author: User, path: Path, name: str) -> Run:
    """Its tracks replace the proposals in its range, as our own tracker's would."""
    name = clean_name(name, "run")
    frames = set(sequences.instants_of(sequence).frame.tolist()) or None
    given = tracks_csv.read(path, frames, usual_class=person_classes(sequence.project)[0])
    if not len(tracks := given.tracks.in_frame_order()):
        raise InputError("the file has a header but no tracks", path)
    if sequence.region and not sequence.region.contains(tracks.cuboids.position).any():
        raise InputError("all of its positions lie outside the sequence's region; are they in metres?", path)
    tracks = _in_the_project(sequence, tracks, path)
    instants = sequence_services.instants_for(sequence, tracks.frame)
    calibration = sequences.current_calibration(sequence)
    sequence_services.adopt_frames(sequence, instants)
    tracked = covered_by(instants.between(tracks.frame[0], tracks.frame[-1]), np.unique(tracks.frame))
    first, last = tracked.frame[[0, -1]].tolist()
    rate = (len(tracked) - 1) / (np.ptp(tracked.time) or 1)
    covered = int((np.interp(instants.frame, tracked.frame, np.isin(tracked.frame, tracks.frame), 0, 0) == 1).sum())
    share = f"{covered:,} of the sequence's {len(instants):,} frames ({100 * covered // len(instants)}%)"
    about = {"Tracker": "outside", "Instants a second": f"{rate:.3g}", "Has tracks in": share}
    run = Run(sequence=sequence, name=name, about=about, calibration=calibration, first=first, last=last, rate=rate)
    save_output(run, tracks, tracked.frame)
    publish(sequence, author, tracks, tracked, calibration.version, lambda people: run.save(), searched=None)
    return run


def _in_the_project(sequence: Sequence, tracks: Tracks, path: Path) -> Tracks:
    """With each class as the project spells it. A usual name for people is its first person class."""
    in_use = labels.segments_of(sequence).values_list("identity__label", flat=True).distinct()
    own, people = [each["name"] for each in sequence.project.classes], person_classes(sequence.project)
    named = {number: current_name(sequence.project, name) for number, name in tracks.classes.items()}
    known = {name.casefold(): name for name in in_use}
    known |= {name.casefold(): people[0] for name in people} | {name.casefold(): name for name in own}
    if lacking := sorted({name for name in named.values() if name.casefold() not in known}):
        raise InputError(
            f"the project has no class {', '.join(lacking[:10])}; it has {', '.join(own)}."
            " Add the class in the project's settings, or take those rows out of the file",
            path,
        )
    return tracks.with_classes({number: known[name.casefold()] for number, name in named.items()})


def frames_spanned(run: Run) -> int:
    return len(sequences.instants_of(run.sequence).between(run.first, run.last))
