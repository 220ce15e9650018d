"""A calibration's cameras, each matched with a view and fitted to that view's pictures."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.formats.answers import AS_STORED, ORIENTATIONS, RECORDED, Answers
from annotator.formats.pairing import pair, plain_name
from calibration import reframing
from calibration.camera import AnyCamera, UnplacedCamera, any_placed, ground_of
from calibration.errors import InputError, OpenQuestion
from calibration.readers.registry import CalibrationSource
from calibration.readers.settling import UNKNOWN, Settling
from calibration.readers.stated import StatedCamera, StatedRig

# Pictures from one fixed camera differ by less, in degrees and as a share of the reconstruction's width.
_MOST_TURN, _MOST_SHIFT = 2, 0.02


def _fixed_camera(view: str, rig: StatedRig) -> str | None:
    """The middle one of a reconstruction's pictures that are named after the view, if they agree on its pose."""
    words, placed = plain_name(view), [each for each in rig.cameras if each.R and each.t]
    own = [at for at, each in enumerate(placed) if words and plain_name(each.name)[: len(words)] == words]
    if not own:
        return None
    turns = Rotation.from_matrix(np.array([each.R for each in placed]))
    centres = -turns.inv().apply(np.array([each.t for each in placed]))
    middle = own[int(np.linalg.norm(centres[own] - np.median(centres[own], axis=0), axis=1).argmin())]
    shifts = np.linalg.norm(centres[own] - centres[middle], axis=1) / max(float(np.ptp(centres, axis=0).max()), 1e-9)
    agree = (np.degrees((turns[own] * turns[middle].inv()).magnitude()) < _MOST_TURN) & (shifts < _MOST_SHIFT)
    return placed[middle].name if agree.mean() > 0.75 else None


class Matching:
    def __init__(
        self, source: CalibrationSource, views: Sequence[str], answers: Answers, rig: StatedRig | None = None
    ) -> None:
        self.source, self.rig, self._answers = source, rig or source.read(answers.about_the_calibration), answers
        self.cameras = {camera.name: camera for camera in self.rig.cameras}
        self.notes = list(self.rig.notes)
        # GPS gives a reconstruction metres, but no ground to stand people on.
        rig = replace(self.rig, units=None) if self.rig.reconstruction else self.rig
        self._settling = Settling(rig, source.path, answers.units, answers.lens)
        spelled = {unicodedata.normalize("NFC", name): name for name in self.cameras}
        chosen = {view: spelled.get(camera, camera) for view, camera in answers.pair.items() if view in views}
        for camera in chosen.values():
            if camera and camera not in self.cameras:
                raise InputError(f"there is no camera {camera}; the calibration has {self.listing}", source.path)
        found, by_number = pair(views, list(self.cameras), subset_by_number=not self.rig.reconstruction)
        found = {view: name for view, name in found.items() if view not in chosen and name not in chosen.values()}
        if by_number and found:
            listed = ", ".join(f"{view} is {camera}" for view, camera in found.items())
            self.notes.append(f"The names differ, so the cameras are paired by their numbers: {listed}.")
        for view in views if self.rig.reconstruction else ():
            if view not in found | chosen and (name := _fixed_camera(view, self.rig)):
                found[view] = name
                self.notes.append(f"The reconstruction has several pictures of {view}, which takes the pose of {name}.")
        # The camera of each view that is settled. The empty name is no calibration.
        self.pairs = found | chosen

    @property
    def listing(self) -> str:
        return ", ".join(list(self.cameras)[:20]) + (", ..." if len(self.cameras) > 20 else "")

    def seems_inverted(self, cameras: Sequence[AnyCamera]) -> bool:
        """`cameras` carry the ground."""
        ground = ground_of(cameras)
        return any_placed(cameras) and self.rig.seems_inverted(on_flat_ground=not (ground.level or ground.relief))

    def is_placed(self, camera: StatedCamera) -> bool:
        return camera.R is not None and self._answers.units != UNKNOWN

    def without_view(self, name: str) -> AnyCamera:
        size = self._answers.image_size
        return self._settling.camera(self.cameras[name], None if size == RECORDED else size)

    def for_view(self, view: str, size: tuple[int, int], turns: int) -> AnyCamera:
        """`turns` are those that the view's pictures get for display."""
        if not (name := self.pairs[view]):
            return UnplacedCamera(view, *size)
        others = [other for other, camera in self.pairs.items() if camera == name and other != view]
        if others and self.is_placed(self.cameras[name]):
            raise OpenQuestion(f"{view} and {others[0]} cannot both be camera {name}", "pair", ["RECORDING=CAMERA"])
        given = self._answers.image_size
        if given == RECORDED:
            given = size[::-1] if turns % 2 and self._was_calibrated_as_stored(view, turns) else size
        camera = self._settling.camera(self.cameras[name], given)
        # Another case is the calibration's to decide. Any other name would not be the one in the user's box files.
        camera = replace(camera, name=name if name.casefold() == view.casefold() else view)
        own = (camera.width, camera.height)
        # After a quarter turn the shape shows whether the calibration has had it too. After a half turn nothing does.
        is_shown = turns % 2 and reframing.same_shape(own, size) and not reframing.same_shape(own[::-1], size)
        if turns and camera.K is not None and not is_shown and self._was_calibrated_as_stored(view, turns):
            camera = reframing.turned(camera, turns)
            self.notes.append(f"The pictures of {view} are turned for display, and so is its calibration.")
        camera, note = reframing.fitted(camera, size, self._answers.fit)
        self.notes += [note] if note else []
        return camera

    def _was_calibrated_as_stored(self, view: str, turns: int) -> bool:
        if not self._answers.orientation:
            angle = 180 if turns == 2 else 90
            cause = (
                f"the pictures of {view} are turned by {angle} degrees for display, and a calibration may be of either"
            )
            raise OpenQuestion(cause, "orientation", ORIENTATIONS, self.source.path)
        return self._answers.orientation == AS_STORED
