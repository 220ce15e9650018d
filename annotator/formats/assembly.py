"""From a folder's files and the user's answers to a scene, in steps that the import page can show one by one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from annotator.formats import registry, scene_folder, wildtrack
from annotator.formats.answers import Answers
from annotator.formats.footage import Playback
from annotator.formats.inventory import Inventory, calibration_at, take_inventory, the_calibration
from annotator.formats.matching import Matching
from annotator.formats.recording_files import RecordingFiles
from annotator.formats.recordings import Recording
from annotator.formats.scene import Scene, instants_of, period_s
from annotator.formats.target import Target
from annotator.formats.unknown_classes import KnownClasses
from calibration.camera import AnyCamera, UnplacedCamera, all_placed, on_ground
from calibration.clocks import held_camera
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.ground import in_words, read_ground
from calibration.readers.registry import CalibrationSource
from calibration.readers.settling import unused_lenses


class Assembly:
    """Each step needs those before it, and raises a Question where it needs an answer."""

    def __init__(
        self,
        found: Inventory,
        answers: Answers,
        index: Callable[[RecordingFiles], Recording] = RecordingFiles.index,
        known: KnownClasses | None = None,
    ) -> None:
        """Without `known` classes, the labels and boxes keep those of their files."""
        self.found, self.answers, self._index, self._known = found, answers, index, known
        self._offered = {each.name: each for each in found.recordings if each.name not in answers.leave_out}

    def with_answers(self, **changed: Any) -> "Assembly":
        """For answers that leave the same recordings in use, which are not indexed again."""
        return Assembly(
            self.found, replace(self.answers, **changed), lambda files: self.recordings[files.name], self._known
        )

    @cached_property
    def source(self) -> CalibrationSource | None:
        return chosen_source(self.found, self.answers)

    @cached_property
    def matching(self) -> Matching | None:
        return Matching(self.source, list(self._offered), self.answers) if self.source else None

    @cached_property
    def used(self) -> dict[str, RecordingFiles]:
        """Once every camera has its recording, any other is a bystander, such as a preview."""
        matching = self.matching
        if matching and all(
            matching.is_placed(each) and name in matching.pairs.values() for name, each in matching.cameras.items()
        ):
            return {name: each for name, each in self._offered.items() if name in matching.pairs}
        return self._offered

    @cached_property
    def recordings(self) -> dict[str, Recording]:
        if len(self.used) > cameras_json.MAX_CAMERAS:
            cause = f"there are {len(self.used):,} recordings, and a sequence has at most {cameras_json.MAX_CAMERAS}"
            raise InputError(cause, self.found.root)
        return {name: self._index(each) for name, each in self.used.items()}

    def _cameras(self) -> tuple[list[tuple[AnyCamera, Recording | None]], list[str]]:
        """In the calibration's order, and what the user should know of them."""
        matching, recordings = self.matching, self.recordings
        if not matching:
            return [(UnplacedCamera(name, *each.size), each) for name, each in recordings.items()], []
        for name, files in self.used.items():
            if name not in matching.pairs:
                cause = f"unknown camera; the name {name} is none of {matching.listing}"
                raise OpenQuestion(cause, "pair", [f"{name}=CAMERA"], files.path)
        spare = {each.name for each in unused_lenses(matching.rig)}
        if recordings and (matching.rig.reconstruction or not any(map(matching.is_placed, matching.rig.cameras))):
            spare = set(matching.cameras)
        cameras: list[tuple[AnyCamera, Recording | None]] = []
        for camera in [*matching.cameras, ""]:
            views = {name: each for name, each in recordings.items() if matching.pairs[name] == camera}
            cameras += [(matching.for_view(name, each.size, each.turns), each) for name, each in views.items()]
            if camera and not views and camera not in spare and camera not in self.answers.leave_out:
                cameras.append((matching.without_view(camera), None))
        notes = [f"Left out {name}, which is no camera's recording." for name in self._offered if name not in self.used]
        return cameras, matching.notes + notes

    @cached_property
    def views(self) -> Scene:
        """The scene without its labels and boxes."""
        answers, root = self.answers, self.found.root
        pairs, notes = self._cameras()
        if not pairs:
            raise InputError("there is neither a recording nor a calibrated camera here", root)
        unused = {each.name.casefold() for each in self.found.recordings if each.name not in self.used}
        offsets = {name: offset for name, offset in answers.offset.items() if name.casefold() not in unused}
        cameras = with_offsets([camera for camera, _ in pairs], offsets)
        recordings = [recording for _, recording in pairs]
        (fps, region), site = scene_folder.read_case(self.found.home), wildtrack.site_of(self.found.home)
        videos = [(camera.time_offset, each) for camera, each in zip(cameras, recordings, strict=True) if each]
        only_videos = bool(videos) and all(each.video_timestamps for _, each in videos)
        fps = answers.fps or fps or (site.fps if site and not only_videos else None)
        own_times = not fps
        if fps:
            recordings = [each and each.at_rate(fps) for each in recordings]
        elif only_videos:
            fps = 1 / period_s(min(videos, key=lambda video: video[0])[1], 1.0)
        else:
            cause = "pictures carry no times" if videos else "there are no recordings to take times from"
            raise OpenQuestion(f"{cause}, so the frame numbers need a rate", "fps", [], root)
        mirrored = bool((site and site.mirrored) or (self.matching and self.matching.rig.mirrored))
        region = answers.region or region or (site.region if site else None)
        scene = Scene(cameras, recordings, fps, region, mirrored=mirrored, own_times=own_times, notes=notes)
        return self._with_reference(scene, [camera for camera, _ in pairs])

    def _with_reference(self, scene: Scene, stated: list[AnyCamera]) -> Scene:
        """Labels were made under the clocks that the calibration states, and stay with the cameras that keep those."""
        by_start = sorted(zip(scene.cameras, stated, strict=True), key=lambda pair: pair[0].time_offset)
        corrections = {
            new.name: new.time_offset - old.time_offset for new, old in by_start if new.name in scene.recorded
        }
        if wanted := self.answers.reference:
            if not (name := next((each for each in corrections if each.casefold() == wanted.casefold()), None)):
                raise InputError(f"there is no recording {wanted}; the recordings are {', '.join(scene.recorded)}")
        elif self.answers.labels and corrections:
            name = held_camera(corrections, min(period_s(each, scene.fps) for each in scene.recorded.values()) / 2)
        else:
            return scene
        offsets = {camera.name: camera.time_offset for camera in scene.cameras}
        if offsets[name] == min(offsets[each] for each in corrections):
            return scene
        note = f"The frames are the pictures of {name}. What other cameras recorded before it started is left out."
        return replace(scene, reference=name, notes=[*scene.notes, note])

    @cached_property
    def grounded(self) -> Scene:
        """The views, on the folder's ground."""
        scene, (path, about) = self.views, scene_folder.ground_in(self.found.home, self.answers)
        if not (path or about.level):
            return scene
        if not all_placed(scene.cameras):
            note = "Left out the ground, which needs calibrated cameras. Add it on the ground's page afterwards."
            return replace(scene, notes=[*scene.notes, note])
        ground = read_ground(path, cameras_json.placed(scene.cameras), about)
        cameras, notes = on_ground(scene.cameras, ground), [*scene.notes, in_words(ground)]
        return replace(scene, cameras=cameras, notes=notes, ground_name=path.name if path else "")

    @cached_property
    def scene(self) -> Scene:
        scene, answers, notes = self.grounded, self.answers, list(self.grounded.notes)

        def target(framed: Scene) -> Target:
            playback = Playback(scene.cameras, scene.recordings, instants_of(framed), scene.fps)
            return Target(playback, answers.camera, notes, answers=answers)

        if answers.labels:
            labels = registry.read_labels(answers.labels, target(scene))
            scene = replace(scene, labels=labels.completed() if answers.complete else labels)
        if answers.detections:
            # Without pictures, the boxes bring frames of their own, as the labels do.
            into = target(scene if any(scene.recordings) else self.views)
            scene = replace(scene, detections=registry.read_detections(answers.detections, into))
        scene = replace(scene, stride=answers.stride, notes=notes)
        return scene.with_classes(self._known, answers.classes) if self._known else scene


def chosen_source(found: Inventory, answers: Answers) -> CalibrationSource | None:
    if answers.uncalibrated:
        return None
    if answers.calibration:
        listed = [each for each in found.calibrations if each.path == answers.calibration]
        return listed[0] if listed else calibration_at(answers.calibration)
    if source := the_calibration(found):
        return source
    cause = "no such file, and no other calibration; name one with --calibration, or go without by --uncalibrated"
    raise InputError(cause, found.root / "cameras.json")


def with_offsets(cameras: Sequence[AnyCamera], offsets: Mapping[str, float]) -> list[AnyCamera]:
    """With those clock offsets, by name, and checked as a stored calibration is."""
    shifted = {camera.name.casefold(): camera for camera in cameras_json.checked(cameras)}
    for name, offset in offsets.items():
        if name.casefold() not in shifted:
            raise InputError(f"there is no camera {name}; the cameras are {', '.join(each.name for each in cameras)}")
        shifted[name.casefold()] = replace(shifted[name.casefold()], time_offset=offset)
    return cameras_json.checked([*shifted.values()])


def with_own_labels(found: Inventory, answers: Answers) -> Answers:
    """Labels that are part of a data set's layout are imported with it. They do not fit its raw videos."""
    path = found.home / wildtrack.LABELS
    fits = path in found.labels and not (answers.uncalibrated or any(each.is_video for each in found.recordings))
    return replace(answers, labels=path) if fits else answers


def read_scene(folder: Path, **answers: Any) -> Scene:
    """`answers` are the fields of `Answers`."""
    found = take_inventory(folder)
    return Assembly(found, with_own_labels(found, Answers(**answers))).scene
