"""From a folder's files and the user's answers to a scene, in steps that the import page can show one by one."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from annotator.formats import mot_detections, registry, scene_folder, wildtrack
from annotator.formats.answers import Answers
from annotator.formats.datasets import openlabel_labels
from annotator.formats.footage import Playback
from annotator.formats.inventory import Inventory, calibration_at, take_inventory, the_calibration
from annotator.formats.labels import Labels
from annotator.formats.matching import Matching
from annotator.formats.name_choice import Choice
from annotator.formats.name_patterns import Pattern
from annotator.formats.name_times import offsets_by_names
from annotator.formats.recording_files import RecordingFiles
from annotator.formats.recordings import Recording
from annotator.formats.scene import Scene, instants_of, period_s
from annotator.formats.target import Target
from annotator.formats.unknown_classes import KnownClasses
from calibration.camera import AnyCamera, UnplacedCamera, all_placed, on_ground
from calibration.clocks import held_camera
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.ground import in_words, read_ground, sloping_ground
from calibration.readers.registry import CalibrationSource
from calibration.readers.settling import unused_lenses
from calibration.readers.stated import StatedRig


class Assembly:
    """Each step needs those before it, and raises a Question where it needs an answer."""

    def __init__(
        self,
        found: Inventory,
        answers: Answers,
        index: Callable[[RecordingFiles], Recording] = RecordingFiles.index,
        known: KnownClasses | None = None,
        read_labels: Callable[[Path, Target], Labels] = registry.read_labels,
    ) -> None:
        """Without `known` classes, the labels and boxes keep those of their files."""
        self.found, self.answers, self._index, self._known = found, answers, index, known
        self._read_labels = read_labels

    def with_answers(self, **changed: Any) -> "Assembly":
        """For answers that leave the same recordings in use, which are not indexed again."""
        answers = replace(self.answers, **changed)
        return Assembly(self.found, answers, lambda files: self.recordings[files.name], self._known, self._read_labels)

    @cached_property
    def source(self) -> CalibrationSource | None:
        return chosen_source(self.found, self.answers)

    @cached_property
    def _rig(self) -> StatedRig | None:
        return self.source.read(self.answers.about_the_calibration) if self.source else None

    @cached_property
    def recording_files(self) -> list[RecordingFiles]:
        """Also those that are left out."""
        has_rate = bool(self.answers.fps or scene_folder.read_case(self.found.home)[0])
        cameras = [each.name for each in self._rig.cameras] if self._rig else []
        return self.found.media.recordings(Choice(self.answers, cameras, has_rate))

    @cached_property
    def _offered(self) -> dict[str, RecordingFiles]:
        return {each.name: each for each in self.recording_files if each.name not in self.answers.leave_out}

    @cached_property
    def matching(self) -> Matching | None:
        return Matching(self.source, list(self._offered), self.answers, self._rig) if self.source else None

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
        others = [each for each in self.found.calibrations if each.rank > matching.source.rank]
        if others and not self.answers.calibration:
            used, other = (os.path.relpath(each.path, self.found.root) for each in (matching.source, others[0]))
            notes.append(f"The calibration is {used}, although {other} seems to hold one too.")
        return cameras, matching.notes + notes

    @cached_property
    def views(self) -> Scene:
        """The scene without its labels and boxes."""
        answers, root = self.answers, self.found.root
        pairs, notes = self._cameras()
        if not pairs:
            raise InputError("there is neither a recording nor a calibrated camera here", root)
        unused = {each.name.casefold() for each in self.recording_files if each.name not in self.used}
        offsets = {name: offset for name, offset in answers.offset.items() if name.casefold() not in unused}
        recordings = [recording for _, recording in pairs]
        (fps, region), site = scene_folder.read_case(self.found.home), wildtrack.site_of(self.found.home)
        are_timed = bool(self.used) and all(each.is_video or each.series.times for each in self.used.values())
        fps = answers.fps or fps or (site.fps if site and not are_timed else None)
        if not (fps or are_timed) and (fps := mot_detections.rate_of(each.folder for each in self.used.values())):
            notes.append(f"The rate is {fps:g} frames a second, as seqinfo.ini says.")
        stated = self._started([camera for camera, _ in pairs], bool(fps), notes)
        cameras = with_offsets(stated, offsets)
        clocks = [(camera.time_offset, each) for camera, each in zip(cameras, recordings, strict=True) if each]
        own_times = not fps
        if fps:
            recordings = [each and each.at_rate(fps) for each in recordings]
        elif are_timed:
            _, first = min(clocks, key=lambda clock: (len(clock[1].times) < 2, clock[0]))
            fps = int(np.diff(first.numbers).min()) / period_s(first, 1.0) if first.numbers[1:].size else 1.0
        else:
            cause = "pictures carry no times" if clocks else "there are no recordings to take times from"
            raise OpenQuestion(f"{cause}, so the frame numbers need a rate", "fps", [], root)
        mirrored = bool((site and site.mirrored) or (self.matching and self.matching.rig.mirrored))
        region = answers.region or region or (site.region if site else None)
        scene = Scene(cameras, recordings, fps, region, mirrored=mirrored, own_times=own_times, notes=notes)
        return self._with_reference(scene, stated)

    def _started(self, cameras: list[AnyCamera], has_rate: bool, notes: list[str]) -> list[AnyCamera]:
        """With the clock offsets that the times in the names give, unless something else gives them."""
        used = self.used.values()
        # One example of those that differ only in their fixed words.
        if patterns := [*{tuple(Pattern(each.pattern).fields): each.pattern for each in used if each.pattern}.values()]:
            notes.append(f"The files' names are read as {', '.join(patterns[:3])}{', ...' * bool(patterns[3:])}.")
        starts = {each.name: each.series.times[0] for each in used if each.series.times}
        is_stated = any(camera.time_offset for camera in cameras) or any(
            self.answers.offset if each.is_video else has_rate and each.series.numbers for each in used
        )
        if is_stated or len(starts) < len(used) or len(set(starts.values())) < 2:
            return cameras
        if (offsets := offsets_by_names(starts, self.recordings)) is None:
            notes.append("By their names the cameras did not record together, so all are taken to start at once.")
            return cameras
        listed = ", ".join(f"{name} {offset:.3f} s" for name, offset in offsets.items())
        notes.append(f"The times in the names give these clock offsets: {listed}.")
        return with_offsets(cameras, offsets)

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
        plane = self.matching.rig.plane if self.matching and not path and about.level is None else None
        if plane and all_placed(scene.cameras):
            ground = sloping_ground(plane, cameras_json.placed(scene.cameras))
            note = "The objects in the calibration's file do not stand on z = 0, so the ground is fitted to them."
            return replace(
                scene, cameras=on_ground(scene.cameras, ground), notes=[*scene.notes, note, in_words(ground)]
            )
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
            labels = self._read_labels(answers.labels, target(scene))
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
    """Labels in a data set's layout, or in the files of its cameras. Wildtrack's do not fit raw videos."""
    path = found.home / wildtrack.LABELS
    fits = path in found.labels and not (answers.uncalibrated or any(each.is_video for each in found.recordings))
    if fits:
        return replace(answers, labels=path)
    sets = [path for path, title in found.labels.items() if title == openlabel_labels.TITLE]
    source = the_calibration(found) if len(sets) == 1 and not (answers.uncalibrated or answers.calibration) else None
    shared = source and openlabel_labels.recognises(source.path) and source.path.is_relative_to(sets[0])
    return replace(answers, labels=sets[0]) if shared else answers


def read_scene(folder: Path, **answers: Any) -> Scene:
    """`answers` are the fields of `Answers`."""
    found = take_inventory(folder)
    return Assembly(found, with_own_labels(found, Answers(**answers))).scene
