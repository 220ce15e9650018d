"""A run held against the labels, and an outside tracker's result taken in as a run."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from annotator.accounts.services import clean_name
from annotator.formats import tracks_csv
from annotator.labels import selectors as labels
from annotator.labels.models import Keyframe, Origin, State
from annotator.proposals.models import Run
from annotator.proposals.planning import covered_by
from annotator.proposals.publishing import publish
from annotator.review.boards import evidence_in
from annotator.scenes import selectors as scenes
from annotator.scenes import services as scene_services
from annotator.scenes.models import Sequence
from annotator.tables import Instants, Tracks
from annotator.vision.metrics.mistakes import mistakes, reliability
from annotator.vision.metrics.report import evaluate
from calibration.errors import InputError
from calibration.ground import Ground

MOST_MISTAKES = 2000


def import_run(sequence: Sequence, author: User, path: Path, name: str) -> Run:
    """Its tracks replace the proposals in its range, as our own tracker's would."""
    name = clean_name(name, "run")
    tracks = tracks_csv.read(path, set(scenes.instants_of(sequence).frame.tolist()) or None).tracks.in_frame_order()
    if not len(tracks):
        raise InputError("the file has a header but no tracks", path)
    if sequence.region and not sequence.region.contains(tracks.cuboids.position).any():
        raise InputError("all of its positions lie outside the sequence's region; are they in metres?", path)
    instants, calibration = scene_services.instants_for(sequence, tracks.frame), scenes.current_calibration(sequence)
    scene_services.adopt_frames(sequence, instants)
    tracked = _tracked(instants, tracks)
    first, last = tracked.frame[[0, -1]].tolist()
    rate = (len(tracked) - 1) / (np.ptp(tracked.time) or 1)
    about = {"Tracker": "outside", "Instants a second": f"{rate:.3g}"}
    run = Run(sequence=sequence, name=name, about=about, calibration=calibration, first=first, last=last, rate=rate)
    run.output.parent.mkdir(parents=True, exist_ok=True)
    tracks_csv.write_tracks(run.output, tracks)
    publish(sequence, author, tracks, tracked, calibration.version, lambda people: run.save())
    return run


def _tracked(instants: Instants, tracks: Tracks) -> Instants:
    return covered_by(instants.between(tracks.frame.min(), tracks.frame.max()), np.unique(tracks.frame))


@lru_cache(maxsize=4)
def _rows_in(output: Path) -> Tracks:
    return tracks_csv.read(output).tracks


def output_at(run: Run, wanted: Instants) -> Tracks:
    """The tracker's own rows, interpolated between the instants that it tracked, as its proposals were."""
    instants, tracks = scenes.instants_of(run.sequence), _rows_in(run.output)
    if not len(tracks):
        return tracks
    tracked = evidence_in(run.evidence).frames if run.evidence.exists() else _tracked(instants, tracks).frame
    ground = scenes.current_ground(run.sequence_id)
    rows = Tracks.concatenate(list(_interpolated(tracks, tracked, instants, wanted, ground))).in_frame_order()
    return rows[run.sequence.region.contains(rows.cuboids.position)] if run.sequence.region else rows


def _interpolated(
    tracks: Tracks, tracked: np.ndarray, instants: Instants, wanted: Instants, ground: Ground
) -> Iterator[Tracks]:
    for number, track in tracks.by_id():
        for rows in np.split(
            np.arange(len(track)), np.flatnonzero(np.diff(np.searchsorted(tracked, track.frame)) > 1) + 1
        ):
            stretch = track[rows]
            times, at = instants.times_of(stretch.frame), wanted.between(stretch.frame[0], stretch.frame[-1])
            cuboids, score = (
                stretch.cuboids.interpolated(times, at.time, ground),
                np.interp(at.time, times, stretch.score),
            )
            yield Tracks(at.frame, np.full(len(at), number), cuboids, score)


def report(run: Run, within: Run | None = None) -> dict[str, Any]:
    """Scored on the done frames in which every label is verified; elsewhere the truth is not known.

    With `within`, only on frames that the other run covers too, so that the two can be compared.
    """
    sequence, instants = run.sequence, scenes.instants_of(run.sequence)
    first, last = max(run.first, (within or run).first), min(run.last, (within or run).last)
    span = instants.between(first, last)
    done, segments = span[np.isin(span.frame, scenes.done_frames(sequence))], labels.segments_of(sequence, first, last)
    verified = segments.filter(state=State.VERIFIED)
    _, (truth, unchecked) = labels.at_one_revision(
        sequence,
        lambda: (
            labels.tracks_at(verified, instants, done),
            labels.tracks_at(segments.filter(state__lt=State.VERIFIED), instants, done),
        ),
    )
    scored = done[~np.isin(done.frame, unchecked.frame)]
    truth = truth[np.isin(truth.frame, scored.frame)]
    keyframes = Keyframe.objects.filter(segment__in=verified, frame__range=(first, last))
    page: dict[str, Any] = {
        "run": run,
        "frames": len(scored),
        "frames_left_out": len(done) - len(scored),
        "share_from_models": keyframes.filter(origin=Origin.MODEL).count() / max(keyframes.count(), 1),
    }
    if not len(truth):
        return page | {"metrics": None, "mistakes": [], "mistake_count": 0, "reliability": []}
    found = output_at(run, scored)
    listed = mistakes(truth, found, scored.frame)
    return page | {
        "metrics": evaluate(truth, found, scored.frame),
        "mistakes": sorted(listed, key=lambda each: -each.frames)[:MOST_MISTAKES],
        "mistake_count": len(listed),
        "reliability": reliability(truth, _considered(run, found, scored), scored.frame),
    }


def _considered(run: Run, found: Tracks, scored: Instants) -> Tracks:
    """With the steps that the tracker withheld, or the plot would have nothing below its threshold."""
    if not run.evidence.exists():
        return found
    steps = evidence_in(run.evidence).at(scored.frame).steps
    if not len(steps):
        return found
    region = run.sequence.region
    return steps[region.contains(steps.cuboids.position)] if region else steps
