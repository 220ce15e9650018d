"""The evidence that a card shows for its doubt."""

from collections import Counter
from collections.abc import Sequence as Many
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from annotator.apps.accounts.class_groups import class_groups, class_to_add
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import CUBOID_FIELDS
from annotator.apps.review.contexts import ReviewRange, basis_near
from annotator.apps.review.faults import faults_of
from annotator.apps.review.pinning import choices_for
from annotator.apps.review.selectors import Queue, Queues
from annotator.apps.review.services import Card
from annotator.apps.review.wording import wording_of
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of, instants_of
from annotator.data.class_groups import people_as_one
from annotator.data.tables import Tracks
from annotator.vision.crops import is_wide
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.ranking import path_of
from annotator.vision.review.shown_cuboids import around_cut, bridge_of, with_neighbours
from annotator.vision.review.visibility import Occlusions, visibility
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera

_CROPS_A_SUBJECT, _CLIP_FRAMES, _CLIP_CAMERAS = 6, 16, 2
_CROPS_A_CHOICE = 2
_NEIGHBOURS_M = 4.0
# A view with less than this share of the best one's clarity would only be in the way.
_POOR = 0.2
# Without a review context, the site's occlusions are learned from this long before and after.
_LEARNED_FROM_S = 20


def frames_per_second(sequence: Sequence) -> float:
    return (sequence.frame_count - 1) / sequence.duration_s if sequence.duration_s else 1.0


def _cuboids_in(sequence: Sequence, stretch: ReviewRange) -> int:
    first, last = stretch.first, stretch.own_last
    instants = instants_of(sequence).between(first, last)
    spans = labels.segments_of(sequence, first, last).values_list("first", "last")
    return sum(len(instants.between(*span)) for span in spans)


def summary(sequence: Sequence, queue: Queues, stretch: ReviewRange, hand: Many[Card] = ()) -> dict[str, Any]:
    """A card in the `hand` is a question, even if it has fallen in the ranking since it was dealt."""
    questions = {each.doubt.key for each in [*queue.worth_asking, *(card.ranked for card in hand)]}
    questions -= {each.doubt.key for each in queue.unsure}
    unsure = sorted(Counter(queue.unsure.values()).items())
    return {
        "revision": queue.revision,
        "first": stretch.first,
        "last": stretch.last,
        "next": stretch.next,
        "questions": len(questions),
        "lesser_questions": sum(each.doubt.key not in questions for each in queue.ranked),
        "unsure": [{"author": author, "count": count} for author, count in unsure],
        "places_to_fix": labels.open_comments(sequence, stretch.first, stretch.own_last).count(),
        "person_frames": _cuboids_in(sequence, stretch),
        "has_evidence": any(len(part.context.evidence.frames) for part in queue.parts),
    }


def points_of(rows: Tracks) -> list[dict[str, Any]]:
    table = np.column_stack([rows.cuboids.position, rows.cuboids.size, rows.cuboids.yaw]).round(3).tolist()
    cuboids = [dict(zip(CUBOID_FIELDS, row, strict=True)) for row in table]
    return [{"frame": frame, "cuboid": cuboid} for frame, cuboid in zip(rows.frame.tolist(), cuboids, strict=True)]


def shown(sequence: Sequence, queue: Queue, card: Card) -> dict[str, Any]:
    context, doubt = queue.context, card.ranked.doubt
    wording, stretches, crowd = wording_of(doubt.question, context.group.words), doubt.sides, context.crowd
    stretches, is_who = stretches[: len(wording.titles)], doubt.question is Question.WHO
    owners = {each.number: each for each in sequence.identities.filter(number__in=doubt.people)}
    # A suggestion has the class of the track that it continues, if any.
    suggested_class = next((each.label for each in owners.values()), None) or class_to_add(
        sequence.project, context.group, stretches[0].class_name[0]
    )
    samples = [stretch[spread(len(stretch), 4 * _CROPS_A_SUBJECT)] for stretch in stretches]
    views = [views_of(sequence, rows, crowd, context) for rows in samples]
    subjects = [
        {
            "title": title,
            "role": role,
            "suggested": stretch.id[0] < 0 or (doubt.question is Question.FIT and stretch is doubt.context),
            "number": int(stretch.id[0]) if stretch.id[0] >= 0 else None,
            "identity": (owner := owners.get(int(stretch.id[0]))) and owner.uuid,
            "label": owner.label if owner else suggested_class,
            "first": int(stretch.frame[0]),
            "last": int(stretch.frame[-1]),
            "crops": best_crops(rows, seen, _CROPS_A_SUBJECT),
        }
        for title, role, stretch, rows, seen in zip(wording.titles, "abab", stretches, samples, views, strict=False)
    ]
    # A camera is as good as its view of whoever it shows worst.
    merit = np.mean([np.sqrt(seen.mean(axis=0)) for seen in views], axis=0) + np.min([v.mean(axis=0) for v in views], 0)
    cameras = [int(camera) for camera in np.argsort(-merit)[:_CLIP_CAMERAS] if merit[camera] > _POOR * merit.max()]
    played = around_cut(context, doubt) if doubt.question is Question.CUT else stretches
    frames = _clip_frames(context, doubt, played)
    return {
        "id": card.id,
        "key": doubt.key,
        "kind": wording.kind,
        "question": wording.question,
        "noun": context.group.words.person,
        "yes": wording.yes,
        "no": wording.no,
        "faults": faults_of(doubt, context.group.words),
        "unsure_author": queue.unsure_author(doubt),
        "reason": doubt.reason,
        "chance": card.ranked.chance,
        "gain": card.ranked.gain_s * frames_per_second(sequence),
        "frame": doubt.frame,
        "subjects": subjects,
        "choices": shown_choices(sequence, queue, doubt.subjects[0], doubt.context) if is_who else [],
        "cameras": cameras,
        "frames": frames.tolist(),
        "figures": _figures(context, doubt, played, subjects, frames, cameras),
        "boxes": [box for camera in cameras for box in _boxes(context, camera, frames, Tracks.concatenate(samples))],
    }


def shown_choices(sequence: Sequence, queue: Queue, subject: Tracks, own: Tracks | None = None) -> list[dict[str, Any]]:
    choices, shown = choices_for(queue, subject, own), []
    views = views_of(sequence, Tracks.concatenate(choices), queue.context.crowd, queue.context)
    numbers = [int(rows.id[0]) for rows in choices]
    classes = dict(sequence.identities.filter(number__in=numbers).values_list("number", "label"))
    for rows, seen in zip(choices, np.split(views, np.cumsum([len(each) for each in choices])), strict=False):
        number, crops = int(rows.id[0]), best_crops(rows, seen, _CROPS_A_CHOICE)
        shown.append({"number": number, "label": classes.get(number, ""), "place": place_of(rows), "crops": crops})
    return shown


def place_of(rows: Tracks) -> dict[str, float]:
    frame, x, y = path_of(rows)[len(rows) // 2].tolist()
    return {"frame": int(frame), "x": x, "y": y}


def _boxes(context: ReviewContext, camera: int, frames: Ints, subjects: Tracks) -> list[dict[str, float]]:
    """Without pictures, they are all the evidence there is."""
    own = context.detections[(context.detections.camera == camera) & np.isin(context.detections.frame, frames)]
    corners = np.c_[own.box[:, :2], own.box[:, :2] + own.box[:, 2:]]
    near = own[np.flatnonzero(_is_beside(corners, subjects, context.cameras[camera]))]
    return [
        {"frame": frame, "camera": camera} | dict(zip(("left", "top", "width", "height"), box, strict=True))
        for frame, box in zip(near.frame.tolist(), near.box.round(1).tolist(), strict=True)
    ]


def _is_beside(corners: Floats, subjects: Tracks, camera: Camera) -> Bools:
    """For each box (left, top, right, bottom), whether it is near one of the subjects in that camera's picture."""
    bounds, visible = subjects.cuboids.boxes_in(camera)
    middles, heights = (bounds[visible, :2] + bounds[visible, 2:]) / 2, bounds[visible, 3] - bounds[visible, 1]
    return np.asarray((cdist((corners[:, :2] + corners[:, 2:]) / 2, middles) < 1.5 * heights).any(axis=1))


def spread(count: int, most: int) -> Ints:
    return np.unique(np.linspace(0, count - 1, most).round().astype(np.int64))


def _clip_frames(context: ReviewContext, doubt: Doubt, stretches: Many[Tracks]) -> Ints:
    frames = np.unique(np.concatenate([stretch.frame for stretch in stretches]))
    if doubt.question is Question.FIT:
        frames = with_neighbours(context, stretches[0]).frame
    elif doubt.question is Question.JOIN:
        frames = np.union1d(frames, bridge_of(context, *stretches).frame)
    if doubt.question is Question.SWAP or len(frames) < _CLIP_FRAMES / 2:
        first, last = np.searchsorted(context.instants.frame, frames[[0, -1]])
        frames = np.union1d(frames, context.instants.frame[max(first - 1, 0) : last + 2][:_CLIP_FRAMES])
    return frames[spread(len(frames), _CLIP_FRAMES)]


def _figures(
    context: ReviewContext,
    doubt: Doubt,
    stretches: Many[Tracks],
    subjects: list[dict[str, Any]],
    frames: Ints,
    cameras: list[int],
) -> list[dict[str, Any]]:
    """Who is drawn in the clip and on the map: those asked about, and whoever else is labelled near them."""
    rows = context.crowd[np.isin(context.crowd.frame, frames)]
    drawn = []
    for stretch, subject in list(zip(stretches, subjects, strict=True))[:2]:
        whole = rows[rows.id == stretch.id[0]]
        is_whole = doubt.question in (Question.SWAP, Question.FIT) and not subject["suggested"]
        own = whole if is_whole else stretch[np.isin(stretch.frame, frames)]
        drawn.append({name: subject[name] for name in ("role", "suggested", "number")} | {"points": points_of(own)})
    if doubt.question is Question.JOIN:
        bridge = bridge_of(context, *stretches)
        drawn[0]["points"] += points_of(bridge[np.isin(bridge.frame, frames)])
    asked = Tracks.concatenate([stretch[spread(len(stretch), 8)] for stretch in stretches])
    near = cdist(rows.cuboids.position, asked.cuboids.position).min(axis=1) < _NEIGHBOURS_M * context.scale
    # Somebody far behind is in the clip too, and would look unlabelled.
    for camera in cameras:
        bounds, visible = rows.cuboids.boxes_in(context.cameras[camera])
        near[visible] |= _is_beside(bounds[visible], asked, context.cameras[camera])
    others = np.isin(rows.id, rows.id[near])
    for figure in drawn:
        if figure["number"] is not None:
            others &= (rows.id != figure["number"]) | ~np.isin(rows.frame, [each["frame"] for each in figure["points"]])
    for number, track in rows[others].by_id():
        drawn.append({"role": "other", "suggested": False, "number": number, "points": points_of(track)})
    return drawn


def views_of(sequence: Sequence, rows: Tracks, crowd: Tracks, context: ReviewContext | None = None) -> Floats:
    """(rows, cameras): how well each view shows each row. Without a `context`, it reads the boxes near the rows.

    Zero where a camera has no picture, unless none has any: then the clip is drawn over the ground grid.
    """
    footage, groups = footage_of(sequence), class_groups(sequence.project)
    rows, crowd = (people_as_one(each, groups[0]) for each in (rows, crowd[np.isin(crowd.frame, rows.frame)]))
    if context is None:
        group = next((each for each in groups if each.has(rows.class_name[0])), groups[0])
        near = basis_near(sequence, np.unique(rows.frame), _LEARNED_FROM_S).of(group)
        boxes, occlusions = near.detections, Occlusions(footage.cameras, near.evidence, near.detections)
    else:
        boxes, occlusions = context.detections, context.remembered((), _occlusions)
    seen = visibility(footage.cameras, rows, crowd, boxes[np.isin(boxes.frame, rows.frame)], occlusions)
    for camera, recording in enumerate(footage.recordings) if any(footage.recordings) else ():
        seen[:, camera] *= recording is not None and footage.pictures_at(camera, rows.frame) >= 0
    # Between equally good views, the order of the cameras decides, and not a rounding error.
    return seen.round(6)


def _occlusions(context: ReviewContext) -> Occlusions:
    return Occlusions(context.cameras, context.evidence, context.detections)


def best_crops(rows: Tracks, seen: Floats, count: int) -> list[dict[str, Any]]:
    """The clearest, spread over the time and, as far as they are any good, over the cameras. Fewer if they are wide."""
    if len(rows) and is_wide(rows.cuboids.size[0]):
        count = max(count // 2, 2)
    seen, points, chosen = np.where(seen > _POOR * seen.max(initial=0), seen, 0), points_of(rows), []
    for turn in range(count):
        part = np.array_split(np.arange(len(rows)), min(count, len(rows)))[turn % len(rows)]
        row, camera = np.unravel_index(seen[part].argmax(), seen[part].shape)
        if seen[part[row], camera] > 0:
            chosen.append(points[part[row]] | {"camera": int(camera)})
            seen[:, camera] *= 0.6
            seen[part[row], camera] = 0
    return sorted(chosen, key=lambda crop: crop["frame"])
