"""One solution for all classes. People have their own tracker, and the other classes share one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from annotator.data.classes import ObjectClass, is_taken
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.bodies.riders import passengers, riders_of, riding, with_riders
from annotator.vision.tracking.bodies.tracker import BodyTracker
from annotator.vision.tracking.joining import CandidateTable
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Ints
from calibration.camera import Camera

OnCandidates = Callable[[Candidates], None]
# Tracks the people in those rows of the detections, which it numbers from 0.
TrackPeople = Callable[[Ints, Progress, OnCandidates | None], Solution]


def solve_all(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    classes: Sequence[ObjectClass],
    track_people: TrackPeople,
    progress: Progress,
    on_candidates: OnCandidates | None,
) -> Solution:
    """People have the first ids. Their class is `person`, since boxes do not tell the classes of people apart."""
    people = detections.has_class(lambda label: is_taken(label, (each for each in classes if each.person)))
    others = [each for each in classes if not each.person]
    bodies, share = Solution.bare(Tracks.empty(), detections), 0.0
    if (taken := detections.has_class(lambda label: is_taken(label, others))).any():
        rider, share = riders_of(detections, people), float(taken.sum() / (taken | people).sum())
        bodies = BodyTracker(others).solve(
            cameras, instants, with_riders(detections, rider), portion(progress, 0, share)
        )
        people[riding(rider, bodies.identity)] = False
        people[passengers(cameras, detections, people, bodies.tracks)] = False
        if on_candidates:
            on_candidates(bodies.candidates)
    rows, first_tracklet = np.flatnonzero(people), int(bodies.candidates.states.id.max(initial=-1)) + 1

    def among_all(candidates: Candidates) -> Candidates:
        states = replace(candidates.states, id=candidates.states.id + first_tracklet)
        return replace(candidates, states=states, boxes=np.append(rows, -1)[candidates.boxes])

    own = track_people(
        rows, portion(progress, share, 1), on_candidates and (lambda each: on_candidates(among_all(each)))
    )
    last_person = own.tracks.id.max(initial=0)
    identity = np.where(bodies.identity >= 0, bodies.identity + last_person, -1)
    identity[rows] = np.where(own.identity >= 0, own.identity, identity[rows])
    return Solution(
        Tracks.concatenate([own.tracks, replace(bodies.tracks, id=bodies.tracks.id + last_person)]).in_frame_order(),
        identity,
        Links.concatenate([replace(own.links, rows=rows[own.links.rows]), bodies.links]),
        CandidateTable.concatenate(
            [_with_cameras(each, len(cameras)) for each in (bodies.candidates, among_all(own.candidates))]
        ),
    )


def _with_cameras(candidates: Candidates, count: int) -> CandidateTable:
    """A tracker that gives only its tracks names no box."""
    boxes = np.pad(candidates.boxes, ((0, 0), (0, count - candidates.boxes.shape[1])), constant_values=-1)
    return CandidateTable(candidates.states, boxes, candidates.coverage)
