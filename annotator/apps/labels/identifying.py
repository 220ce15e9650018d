"""Which of a file's boxes show one object, and what that object is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode

import numpy as np

from annotator.data.classes import PERSON, ObjectClass, preset_for, usual_class
from annotator.data.columns import rows_by
from annotator.data.tables import Instants
from annotator.formats.answers import BY_CATEGORY, BY_ID, BY_POSITION
from annotator.formats.boxes import Boxes
from annotator.formats.target import Target
from annotator.formats.unknown_classes import OTHERS, KnownClasses
from annotator.vision.lifting.agreement import matched
from annotator.vision.lifting.centres import Centres
from annotator.vision.lifting.views import Views, measured
from annotator.wording import count_of
from calibration.arrays import Bools, Ints, Names
from calibration.camera import Camera, ground_of, with_stand_ins
from calibration.errors import InputError, OpenQuestion

_LEAST_HEIGHT_M, _MOST_WIDTH_M = 0.6, 2.0


@dataclass(frozen=True)
class Objects:
    """The views are in track order, and the other fields have an entry for each track."""

    views: Views
    # What the file calls each. Empty where its boxes were matched by position.
    names: list[str]
    # Its class by the file, and what is assumed of that class.
    class_names: list[str]
    classes: list[ObjectClass]
    airborne: Bools


@dataclass(frozen=True)
class Identifying:
    target: Target
    instants: Instants
    known: KnownClasses
    # About unknown classes.
    answers: Mapping[str, str]
    path: Path

    @property
    def cameras(self) -> list[Camera]:
        return with_stand_ins(self.target.playback.cameras)

    def objects(self, boxes: Boxes, identity: str | None) -> Objects:
        """The boxes are numbered by frame."""
        by_category = identity == BY_CATEGORY or (identity == BY_POSITION and not boxes.identity.any())
        names = boxes.detections.class_name if by_category else boxes.identity
        if identity in (None, BY_ID) and not names.any():
            if not _names_objects(boxes, boxes.detections.class_name):
                raise InputError("its boxes have no ids, so import them as detections, and propose tracks", self.path)
            cause = "its boxes have no ids, but each category may be the name of one object"
            raise OpenQuestion(cause, "identity", [BY_CATEGORY], self.path)
        views = Views.of(self.cameras, self.instants, boxes.detections, np.arange(len(boxes)))
        for unusable, why in (
            (names == "", "without an id"),
            (~views.tangents.exists, "that no calibrated view shows"),
        ):
            if unusable.any():
                self.target.notes.append(f"Left out {count_of(unusable.sum(), 'box', 'boxes')} {why}.")
        if not (usable := (names != "") & views.tangents.exists).any():
            raise InputError("none of its boxes lies in the picture of a calibrated camera", self.path)
        boxes, names, views = boxes[usable], names[usable], views[usable]
        if not _names_objects(boxes, names):
            what = "category" if by_category else "id"
            raise InputError(f"most of its boxes share their {what} with another box of the same picture", self.path)

        texts, stated = np.unique(names.astype(str), return_inverse=True)
        # A track of one camera.
        own = np.unique((views.camera * len(texts) + stated) * 2 + boxes.local, return_inverse=True)[1]
        if identity != BY_POSITION and not boxes.local.any():
            found = self._described(replace(views, track=stated), boxes, texts.tolist(), by_category)
            if len(np.unique(views.camera)) > 1:
                self._refuse_local_ids(views, own, stated, self._matched(views, own, found, stated))
            return found
        alone = self._described(replace(views, track=own), boxes, [*names[_first_of(own)]], by_category)
        track = self._matched(views, own, alone, own)
        if identity != BY_POSITION:
            # An identity that the file states goes before the match, and claims the tracks that are matched to it.
            claim = np.full(track.max() + 1, -1)
            claim[track[~boxes.local]] = stated[~boxes.local]
            track = np.where(boxes.local, np.where(claim[track] < 0, len(texts) + track, claim[track]), stated)
        else:
            track = len(texts) + track
        keys, track = np.unique(track, return_inverse=True)
        self.target.notes.append(
            f"Matched the cameras' own tracks by position: {own.max() + 1:,} became {count_of(len(keys), 'object')}."
        )
        if len(keys) == own.max() + 1 and np.ptp(views.camera):
            self.target.notes.append("No two tracks match. If the views overlap, check the calibration and the clocks.")
        named = [str(texts[key]) if key < len(texts) else "" for key in keys]
        classes = np.array(alone.class_names, object)[own]
        boxes = replace(boxes, detections=replace(boxes.detections, class_name=classes))
        return self._described(replace(views, track=track), boxes, named, by_category=False)

    def _matched(self, views: Views, own: Ints, objects: Objects, track: Ints) -> Ints:
        """Each box's object by position alone. Its `track` among `objects` says what kind of thing it shows."""
        size, ground = np.array([each.size for each in objects.classes]), ground_of(self.cameras).smoothed
        centres = Centres.of(views.tangents, size[track], ground, ~objects.airborne[track])
        kind = np.unique([each.name.casefold() for each in objects.classes], return_inverse=True)[1]
        return matched(replace(views, track=own), centres, self.instants.time, kind[track[_first_of(own)]])[own]

    def _refuse_local_ids(self, views: Views, own: Ints, stated: Ints, by_position: Ints) -> None:
        """Most of such a camera's tracks stand where another camera has a track with another id."""
        first = _first_of(own)
        camera, stated, place = views.camera[first], stated[first], by_position[first]
        pair = np.unique(np.c_[stated, place], axis=0, return_inverse=True)[1].ravel()
        confirmed, met = np.bincount(pair)[pair] > 1, np.zeros(len(first), bool)
        for rows in rows_by(place):
            met[rows] = len({*camera[rows]}) > 1
        against, favour = (np.bincount(camera, each) for each in (met & ~confirmed, confirmed))
        if odd := [self.target.names[index] for index in np.flatnonzero((against > favour) & (against > 1))]:
            cause = f"the ids of {', '.join(odd)} seem to be each camera's own: others give the same object another id"
            raise OpenQuestion(cause, "identity", [BY_POSITION], self.path)

    def _described(self, views: Views, boxes: Boxes, names: Sequence[str], by_category: bool) -> Objects:
        stated = [mode(boxes.detections.class_name[rows]) for rows in rows_by(views.track)]
        views = views.in_track_order()
        sizes, airborne = measured(views, ground_of(self.cameras).smoothed, len(names))
        class_names = (
            [self._class_in(*pair) for pair in zip(names, sizes.tolist(), strict=True)] if by_category else stated
        )
        classes = {name: self._assumed(name) for name in class_names}
        for name, kind in classes.items():
            own = sizes[np.array(class_names) == name]
            if not (self.known.spelled(kind.name) or preset_for(kind.name) or np.isnan(own).all()):
                length, width, height = np.nanmedian(own, axis=0).clip(0.02, 20).tolist()
                classes[name] = replace(kind, size=(length, width, height))
        kinds = [classes[name] for name in class_names]
        airborne &= [each.moves == "freely" and not each.person for each in kinds]
        return Objects(views, [*names], class_names, kinds, airborne)

    def _class_in(self, category: str, size: Sequence[float]) -> str:
        """Of a category that names one object. It is a person unless its name or its size says otherwise."""
        parent = self.target.supercategories.get(category, "")
        words = [category, *re.findall(r"[^\W\d_]+", category)]
        small_or_wide = size[2] < _LEAST_HEIGHT_M or size[1] > _MOST_WIDTH_M
        for word in [*words, parent]:
            if (self.known.spelled(word) or preset_for(word)) and not self._assumed(word).person:
                return word
            if self.known.spelled(word) and not small_or_wide:
                return word
        return (re.sub(r"[\W\d_]+$", "", category) or category) if small_or_wide else PERSON

    def _assumed(self, name: str) -> ObjectClass:
        answers = {key.casefold(): answer for key, answer in self.answers.items()}
        answer = answers.get(name.casefold(), "" if self.known.spelled(name) else answers.get(OTHERS, ""))
        own = self.known.spelled(answer) or self.known.spelled(name)
        return next((each for each in self.known.classes if each.name == own), usual_class(name))


def _first_of(group: Ints) -> Ints:
    return np.unique(group, return_index=True)[1]


def _names_objects(boxes: Boxes, names: Names) -> bool:
    """A few boxes may repeat a name in their picture by mistake."""
    keys = np.c_[boxes.detections.camera, boxes.detections.frame, np.unique(names.astype(str), return_inverse=True)[1]]
    return bool((np.unique(keys, axis=0, return_counts=True)[1] == 1).sum() > len(keys) / 2)
