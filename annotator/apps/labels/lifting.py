"""Labels from per-camera boxes with identities: a cuboid is fitted to each object's boxes in each frame."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.apps.labels.identifying import Identifying, Objects
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import track_name
from annotator.data.columns import rows_by
from annotator.data.tables import Instants, Tracks
from annotator.formats import registry
from annotator.formats.answers import BY_CATEGORY, BY_POSITION
from annotator.formats.box_files import read_boxes
from annotator.formats.boxes import Boxes
from annotator.formats.csv_rows import whole_number
from annotator.formats.dataset import STATES
from annotator.formats.datasets.collecting import checked
from annotator.formats.labels import CLASS_NAME, Labels, PlaceToFix, checked_attributes
from annotator.formats.target import Target
from annotator.formats.unknown_classes import LEAVE_OUT, OTHERS, KnownClasses
from annotator.vision.lifting.fitting import Lifted, lift
from annotator.wording import count_of, frame_span
from calibration.arrays import Bools, Ints
from calibration.errors import InputError

# The attribute that keeps what the file calls a track, where that is no number.
NAME = "name"
MAX_PLACES_TO_FIX = 200
_PLACES_NAMED = 5
# Disagreements with less time between them are one place to fix.
_SAME_PLACE_S = 2.0


def read_labels(
    path: Path, target: Target, known: KnownClasses, sequence: Sequence | None = None, *, asks: bool = True
) -> Labels:
    """Of any kind. Unless it `asks`, a category that is neither a person nor of a known class is left out."""
    answers = target.answers
    if not (registry.holds_only_boxes(path) or answers.columns):
        if answers.more_labels:
            raise InputError("only files of 2D boxes are imported together; give these one by one, or their folder")
        if not answers.identity:
            return registry.read_labels(path, target)
    registry.require_calibration(path, target)
    boxes, instants = _by_frame(read_boxes([path, *answers.more_labels], target, as_labels=True), target, path)
    identifying = Identifying(target, instants, known, answers.classes, path)
    objects = identifying.objects(boxes, answers.identity)
    lifted = lift(identifying.cameras, instants.time, objects.views, objects.classes, objects.airborne)
    disputed, views = lifted.outvoted.any(axis=1), lifted.used.sum(axis=1)
    if answers.identity != BY_POSITION and disputed.sum() > max((disputed | (views > 1)).sum() / 2, 5):
        cause = "the views disagree about where most objects are, also when they are matched by position"
        raise InputError(f"{cause}; check the calibration, the clocks, and which camera each file is from", path)

    for name in (name for name in objects.class_names if not CLASS_NAME.match(name)):
        raise InputError(f"class {name[:60]!r} must be up to 50 letters, digits, spaces and . / - _", path)
    ids, named = _numbered(objects.names, sequence)
    frames, classes = instants.frame[lifted.instant], np.array(objects.class_names, object)[lifted.track]
    tracks = checked(Tracks(frames, ids[lifted.track], lifted.cuboids, np.ones(len(frames)), classes), path)
    sure = _alike_across_gaps((views > 1) & ~disputed, lifted, frames, target)
    labels = Labels(
        tracks,
        frames[:0],
        {number: checked_attributes({NAME: name}, path) for number, name in named.items()},
        state=np.where(sure, STATES.index("verified"), STATES.index("accepted")),
        unstated_frames=instants.frame,
    )
    if answers.identity == BY_CATEGORY and not asks:
        labels = _without_strangers(labels, objects, known, answers.classes, target.notes)
    kept = np.isin(tracks.id, labels.tracks.id)
    target.notes.append(
        f"Fitted the cuboids to 2D boxes. {sure[kept].sum():,} are verified, since several views agree on them."
        + (f" The other {rest:,} are only accepted, so check them." if (rest := (~sure[kept]).sum()) else "")
    )
    return replace(labels, places_to_fix=_places_to_fix(lifted[kept], tracks[kept], instants, named, target))


def _by_frame(boxes: Boxes, target: Target, path: Path) -> tuple[Boxes, Instants]:
    """The boxes, numbered by frame instead of by picture, and the frames that have any."""
    playback, found = target.playback, boxes.detections
    if not len(instants := playback.instants):
        frames = np.unique(found.frame)
        return boxes, Instants(frames, np.asarray(frames * playback.periods_s[0]))
    # The scores carry each box's row through.
    shown = playback.at_frames(replace(found, score=np.arange(len(found), dtype=float)), instants.frame)
    if not len(shown):
        raise InputError("none of its boxes is in a frame of the sequence", path)
    if lost := len(found) - len(np.unique(shown.score)):
        target.notes.append(f"Left out {count_of(lost, 'box', 'boxes')} of pictures that no frame shows.")
    return replace(boxes[shown.score.astype(np.int64)], detections=shown), instants.at(np.unique(shown.frame))


def _numbered(names: list[str], sequence: Sequence | None) -> tuple[Ints, dict[int, str]]:
    """Each track's number, and the names that are not numbers. A name that the sequence has keeps its track."""
    stored = dict(sequence.identities.exclude(number=None).values_list("number", "attributes")) if sequence else {}
    earlier = {values[NAME]: number for number, values in stored.items() if number is not None and NAME in values}
    own = {name: number for name in names if (number := whole_number(name)) is not None and str(number) == name}
    taken, ids = set(own.values()), []
    stated = {name: number for name, number in earlier.items() if number not in taken} | own
    free = max([0, *taken, *filter(None, stored)]) + 1
    for name in names:
        ids.append(stated.get(name, free))
        free += name not in stated
    return np.array(ids), {number: name for number, name in zip(ids, names, strict=True) if name and name not in own}


def _alike_across_gaps(sure: Bools, lifted: Lifted, frames: Ints, target: Target) -> Bools:
    """A segment has one state, so rows that are interpolated across unlabelled frames share their lowest."""
    place = np.searchsorted(target.playback.instants.frame, frames)
    bridged = (np.diff(lifted.track) == 0) & (np.diff(lifted.instant) == 1) & (np.diff(place) > 1)
    segment = np.cumsum(np.r_[False, ~bridged])
    return np.asarray((np.bincount(segment, ~sure) == 0)[segment])


def _without_strangers(
    labels: Labels, objects: Objects, known: KnownClasses, answers: Mapping[str, str], notes: list[str]
) -> Labels:
    """A category that is no person has a class only by our reading, so the import does not stop to ask about it."""
    answered, sizes = (
        {name.casefold() for name in answers},
        dict(zip(objects.class_names, objects.classes, strict=True)),
    )
    strangers = [name for name in sizes if not (known.spelled(name) or {OTHERS, name.casefold()} & answered)]
    if len(strangers) == len(sizes):
        return labels
    for name in strangers:
        notes.append(
            f"Left out {name}, which is {sizes[name].size[2]:.1f} m high, and of no class that {known.owner} has."
            f" To add it, import again with --classes {name}=add"
            f" {' '.join(f'{each}={LEAVE_OUT}' for each in sizes if each not in strangers)}."
        )
    return labels.only(~labels.tracks.has_class(strangers.__contains__))


def _places_to_fix(
    lifted: Lifted, tracks: Tracks, instants: Instants, named: Mapping[int, str], target: Target
) -> list[PlaceToFix]:
    """One for each stretch in which a track's views disagree. Of too many, the longest."""
    rows, names, classes = np.flatnonzero(lifted.outvoted.any(axis=1)), np.array(target.names), tracks.classes
    new = np.diff(instants.time[lifted.instant[rows]], prepend=-np.inf) > _SAME_PLACE_S
    stretches = [rows[each] for each in rows_by(np.cumsum(new | (np.diff(lifted.track[rows], prepend=-1) != 0)))]
    places = []
    for own in sorted(stretches, key=len, reverse=True)[:MAX_PLACES_TO_FIX]:
        number, (first, last) = int(tracks.id[own[0]]), tracks.frame[own[[0, -1]]].tolist()
        used, outvoted = (", ".join(names[each[own].any(axis=0)]) for each in (lifted.used, lifted.outvoted))
        doubled = (lifted.used & lifted.outvoted)[own].any(axis=0)
        fault = f"{', '.join(names[doubled])} has two boxes" if doubled.any() else f"{outvoted} has its box elsewhere"
        who = named.get(number) or track_name(classes[number], number)
        text = f"The imported views of {who} disagree in {frame_span(first, last)}: {fault}. The cuboid follows {used}."
        places.append(PlaceToFix(first, number, text))
    if places:
        target.notes.append(
            f"The views disagree in {count_of(len(stretches), 'place')}. The review page lists"
            f" {'each' if len(places) == len(stretches) else f'the longest {len(places)}'} under Places to fix."
        )
        target.notes.extend(place.text for place in places[:_PLACES_NAMED])
    return places
