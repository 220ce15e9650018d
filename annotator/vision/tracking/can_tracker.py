"""The tracker of the CAN paper (its section 4.3): tracklets within each camera, then greedy association by appearance.

The paper stops at boxes. To give cuboids, each person's boxes of one frame are fitted together here, an association
that would put somebody in two places is refused, and a track that only doubles another is dropped.
"""

from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from annotator.data.columns import mean_by, rows_by
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.detection.boxes import corners_of, iou
from annotator.vision.pace import Pace
from annotator.vision.progress import Progress, portion
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.pooling import Pooling, alike_pairs
from annotator.vision.reid.reach import within_reach
from annotator.vision.reid.samples import Samples, of_boxes
from annotator.vision.reid.score_calibration import ScoreCalibration, crops_by_camera
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.association.proposals import cuboids
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.measurement.boxes import Boxes, measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.observations import SWAY_M
from annotator.vision.tracking.measurement.rig import NOMINAL_HEIGHT_M, Rig
from annotator.vision.tracking.measurement.smoother import Motion, Paths
from annotator.vision.tracking.measurement.triangulation import fit_people
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Floats, Ints
from calibration.cuboid import headings_of_walk

# Relative to the detector's high scores. The paper's boxes come with their false ones already removed.
_LEAST_SCORE = 0.7
# The paper's gate of 0.5 is for 60 pictures a second. A walker leaves their own box in this long.
_OVERLAP, _LEAST_OVERLAP, _LEAVING_S = 0.5, 0.1, 0.5
_LONGEST_STEP_S = 1.1
# T of eq. 6.
_MOST_DISTANCE = 0.6
_CANDIDATES = 32
# One view places a person only roughly, so this share of the changes between two paths may be too fast.
_STRAY_SHARE = 0.3
_SHORTEST_TRACK_S = 2.0
_SAME_PLACE_M = 0.6
_PLAUSIBLE = 0.1


def track_by_can(
    instants: Instants,
    detections: Detections,
    embedding_cache: EmbeddingCache,
    pooling: Pooling,
    score_calibration: ScoreCalibration,
    pace: Pace,
    progress: Progress,
) -> Solution:
    rig = Rig(embedding_cache.cameras)
    boxes = measure(rig, detections, instant_of_each(rig.cameras, instants, detections))
    boxes = NoiseModel.unknown(len(rig)).with_scores(boxes.score).correct(rig, boxes)
    boxes = boxes[boxes.score >= _LEAST_SCORE]
    embedded = embedding_cache.embed(_samples(rig, detections, boxes), portion(progress, 0, 0.7))
    if not len(embedded):
        return Solution.bare(Tracks.empty(), detections)
    times = instants.times_of(embedded.samples.frame)
    tracklet = within_cameras(embedded, times)
    person, links = _associate(
        embedded.levelled(), times, tracklet, pooling, score_calibration, pace, portion(progress, 0.7, 1)
    )

    of_row = np.full(len(detections), -1)
    for rows in rows_by(person):
        if np.ptp(times[rows]) >= min(_SHORTEST_TRACK_S, np.ptp(instants.time) / 2):
            of_row[embedded.samples.row[rows]] = rows[0]
    boxes = boxes[of_row[boxes.row] >= 0]
    of_row[np.isin(of_row, _doubles(_fitted(rig, instants, boxes, of_row[boxes.row])))] = -1
    boxes = boxes[of_row[boxes.row] >= 0]
    # Samples are in order of time, so a person's first one numbers them in order of appearance.
    of_row[boxes.row] = np.unique(of_row[boxes.row], return_inverse=True)[1] + 1
    candidates = _fitted(rig, instants, boxes, of_row[boxes.row])
    return Solution(candidates.states.in_frame_order(), of_row, links, candidates)


def within_cameras(embedded: Embedded, times: Floats) -> Ints:
    """A tracklet for each sample, from 0: eq. 6 and 7 between each picture and the camera's next."""
    samples, tracklet = embedded.samples, np.arange(len(embedded))
    for own in rows_by(samples.camera):
        pictures = [own[rows] for rows in rows_by(samples.frame[own])]
        for before, after in pairwise(pictures):
            if (seconds := times[after[0]] - times[before[0]]) > _LONGEST_STEP_S:
                continue
            gate = max(_OVERLAP * (1 - seconds / _LEAVING_S), _LEAST_OVERLAP)
            score = _MOST_DISTANCE - (1 - embedded.vectors[before] @ embedded.vectors[after].T)
            score = np.maximum(score, 0) * (
                iou(corners_of(samples.box[before]), corners_of(samples.box[after])) >= gate
            )
            ours, theirs = linear_sum_assignment(score, maximize=True)
            linked = score[ours, theirs] > 0
            tracklet[after[theirs[linked]]] = tracklet[before[ours[linked]]]
    return np.unique(tracklet, return_inverse=True)[1]


def _associate(
    embedded: Embedded,
    times: Floats,
    tracklet: Ints,
    pooling: Pooling,
    score_calibration: ScoreCalibration,
    pace: Pace,
    progress: Progress,
) -> tuple[Ints, Links]:
    """The largest score first, for as long as it is likelier for one person than for two."""
    samples, own = embedded.samples, rows_by(tracklet)
    picture = samples.frame * (samples.camera.max() + 1) + samples.camera
    pairs = alike_pairs(embedded.vectors, tracklet, _CANDIDATES)
    progress("Associating tracklets", 0)
    score = pooling(embedded, tracklet, pairs)
    probability = expit(score_calibration.log_ratio(score, crops_by_camera(samples.camera, tracklet)[pairs]))
    people, members = DisjointSet(range(len(own))), dict(enumerate(own))
    order = np.argsort(-score, kind="stable")
    order, decided = order[probability[order] > _PLAUSIBLE], []
    for done, edge in enumerate(order.tolist()):
        progress("Associating tracklets", 0.5 + 0.5 * done / len(order))
        a, b = people[pairs[edge, 0]], people[pairs[edge, 1]]
        ours, theirs = members[a], members[b]
        paths = times[ours], samples.position[ours], times[theirs], samples.position[theirs]
        if a == b or np.isin(picture[ours], picture[theirs]).any() or not within_reach(*paths, pace, _STRAY_SHARE):
            continue
        decided.append(edge)
        if probability[edge] > 0.5:
            people.merge(a, b)
            members[people[a]] = np.r_[ours, theirs]
    meetings = np.array([sorted((own[a][-1], own[b][0])) for a, b in pairs[decided].tolist()], np.int64).reshape(-1, 2)
    links = Links(samples.row[meetings], probability[decided], probability[decided] > 0.5)
    return np.array([people[number] for number in range(len(own))])[tracklet], links


def _doubles(candidates: Candidates) -> Ints:
    """The tracks that mostly stand on one that has more boxes: views of somebody that appearance did not match."""
    states = candidates.states
    ids, track = np.unique(states.id, return_inverse=True)
    strength, covered = np.bincount(track, (candidates.boxes >= 0).sum(axis=1))[track], np.zeros(len(states))
    for rows in rows_by(states.frame):
        position = states.cuboids.position[rows]
        near = np.linalg.norm(position[:, None] - position, axis=2) < _SAME_PLACE_M
        covered[rows] = (near & (strength[rows] > strength[rows, None])).any(axis=1)
    return np.asarray(ids[mean_by(track, covered, len(ids)) > 0.5])


def _samples(rig: Rig, detections: Detections, boxes: Boxes) -> Samples:
    """Each box as a person of its own, placed by that view alone."""
    state = fit_people(boxes, np.arange(len(boxes)), len(boxes), NOMINAL_HEIGHT_M)[0].state
    bodies = cuboids(rig, state[:, :2], state[:, 2], np.zeros(len(boxes)))
    alone, parts = Tracks(detections.frame[boxes.row], boxes.row, bodies, boxes.score), [Samples.empty()]
    for own in rows_by(boxes.camera):
        identity = np.full(len(detections), -1)
        identity[boxes.row[own]] = boxes.row[own]
        parts.append(of_boxes(rig.cameras, detections, identity, alone[own]))
    samples = Samples.concatenate(parts)
    return samples[np.lexsort((samples.camera, samples.frame))]


def _fitted(rig: Rig, instants: Instants, boxes: Boxes, person: Ints) -> Candidates:
    keys, state = np.unique(person * len(instants) + boxes.instant, return_inverse=True)
    ids, instant = np.divmod(keys, len(instants))
    fit, times = fit_people(boxes, state, len(keys), NOMINAL_HEIGHT_M)[0], instants.time[instant]
    position = Paths(ids, times, fit.state[:, :2], fit.covariance[:, :2, :2] + SWAY_M**2 * np.eye(2), Motion()).state[
        :, :2
    ]
    yaw, height_m = np.zeros(len(keys)), np.zeros(len(keys))
    for own in rows_by(ids):
        headings = headings_of_walk(times[own], position[own])
        yaw[own], height_m[own] = 0 if headings is None else headings, np.median(fit.state[own, 2])
    rows = np.full((len(keys), len(rig)), -1)
    rows[state, boxes.camera] = boxes.row
    score = mean_by(state, boxes.score, len(keys))
    states = Tracks(instants.frame[instant], ids, cuboids(rig, position, height_m, yaw), score)
    return Candidates(states, rows, rig.coverage(position).sum(axis=1))
