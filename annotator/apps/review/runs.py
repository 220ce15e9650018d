"""A run's own output, and an outside tracker's result taken in as a run."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Count

from annotator.apps.accounts.labelling import current_name, person_classes
from annotator.apps.accounts.services import clean_name
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Keyframe, State
from annotator.apps.review.contexts import evidence_in
from annotator.apps.runs.models import Run
from annotator.apps.runs.planning import covered_by
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences import services as sequence_services
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Instants, Tracks
from annotator.formats import tracks_csv
from annotator.formats.labels import Labels
from annotator.vision.metrics.report import in_region
from calibration.cuboid import Cuboids, wrap_angle
from calibration.errors import InputError
from calibration.similarity import world_move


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
    instants, calibration = (
        sequence_services.instants_for(sequence, tracks.frame),
        sequences.current_calibration(sequence),
    )
    sequence_services.adopt_frames(sequence, instants)
    tracked = _tracked(instants, tracks)
    first, last = tracked.frame[[0, -1]].tolist()
    rate = (len(tracked) - 1) / (np.ptp(tracked.time) or 1)
    covered = int((np.interp(instants.frame, tracked.frame, np.isin(tracked.frame, tracks.frame), 0, 0) == 1).sum())
    share = f"{covered:,} of the sequence's {len(instants):,} frames ({100 * covered // len(instants)}%)"
    about = {"Tracker": "outside", "Instants a second": f"{rate:.3g}", "Has tracks in": share}
    run = Run(sequence=sequence, name=name, about=about, calibration=calibration, first=first, last=last, rate=rate)
    run.output.parent.mkdir(parents=True, exist_ok=True)
    tracks_csv.write_tracks(run.output, tracks)
    publish(sequence, author, tracks, tracked, calibration.version, lambda people: run.save(), has_classes=True)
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
    return run.sequence.frames.filter(number__range=(run.first, run.last)).count()


def _tracked(instants: Instants, tracks: Tracks) -> Instants:
    return covered_by(instants.between(tracks.frame.min(), tracks.frame.max()), np.unique(tracks.frame))


@lru_cache(maxsize=4)
def _read(output: Path) -> Labels:
    return tracks_csv.read(output)


def in_the_labels_world(run: Run, rows: Tracks) -> Tracks:
    """A later calibration may have other coordinates. The run is only shifted, turned and scaled: its errors stay."""
    if not sequences.versions_unlike(run.calibration):
        return rows
    own = labels.segments_of(run.sequence, run.first, run.last).exclude(state=State.PROPOSED)
    counts = Keyframe.objects.filter(segment__in=own).values_list("calibration_version").annotate(count=Count("pk"))
    if not (usual := counts.order_by("-count", "-calibration_version").first()):
        return rows
    move = world_move(
        sequences.rig_of(run.calibration), sequences.rig_of(run.sequence.calibrations.get(version=usual[0]))
    )
    cuboids = rows.cuboids
    moved = Cuboids(move.apply(cuboids.position), cuboids.size, wrap_angle(cuboids.yaw + move.turn))
    return replace(rows, cuboids=moved)


def output_at(run: Run, wanted: Instants) -> Tracks:
    """The tracker's own rows, interpolated between the instants that it tracked, as its proposals were."""
    instants, tracks = sequences.instants_of(run.sequence), _read(run.output).tracks
    if not len(tracks):
        return tracks
    tracks = in_the_labels_world(run, tracks)
    tracked = evidence_in(run.evidence).frames if run.evidence.exists() else _tracked(instants, tracks).frame
    ground = sequences.current_ground(run.sequence_id)
    stretches = ((each, wanted.between(*each.frame[[0, -1]])) for each in tracks.stretches(tracked))
    rows = Tracks.concatenate([each.interpolated(instants, at, ground) for each, at in stretches]).in_frame_order()
    renamed = {number: current_name(run.sequence.project, name) for number, name in rows.classes.items()}
    return in_region(run.sequence.region, rows.with_classes(renamed))
