"""A calibration's cameras, each matched with a view and fitted to that view's pictures."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.formats.answers import AS_STORED, ORIENTATIONS, RECORDED, Answers
from annotator.formats.pairing import pair
from calibration import reframing
from calibration.camera import AnyCamera, UnplacedCamera
from calibration.errors import InputError, OpenQuestion
from calibration.readers.registry import CalibrationSource
from calibration.readers.settling import UNKNOWN, Settling
from calibration.readers.stated import StatedCamera


class Matching:
    def __init__(self, source: CalibrationSource, views: Sequence[str], answers: Answers) -> None:
        self.source, self.rig, self._answers = source, source.read(), answers
        self.cameras = {camera.name: camera for camera in self.rig.cameras}
        self.notes = list(self.rig.notes)
        # GPS gives a reconstruction metres, but no ground to stand people on.
        rig = replace(self.rig, units=None) if self.rig.reconstruction else self.rig
        self._settling = Settling(rig, source.path, answers.units, answers.lens)
        chosen = {view: camera for view, camera in answers.pair.items() if view in views}
        for camera in chosen.values():
            if camera and camera not in self.cameras:
                raise InputError(f"there is no camera {camera}; the calibration has {self.listing}", source.path)
        found, by_number = pair(views, list(self.cameras), subset_by_number=not self.rig.reconstruction)
        found = {view: name for view, name in found.items() if view not in chosen and name not in chosen.values()}
        if by_number and found:
            listed = ", ".join(f"{view} is {camera}" for view, camera in found.items())
            self.notes.append(f"The names differ, so the cameras are paired by their numbers: {listed}.")
        # The camera of each view that is settled. The empty name is no calibration.
        self.pairs = found | chosen

    @property
    def listing(self) -> str:
        return ", ".join(list(self.cameras)[:20]) + (", ..." if len(self.cameras) > 20 else "")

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
