"""A calibration, labels, boxes or a repaired recording for a sequence that is stored already."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property

from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.labelling import add_classes, known_classes
from annotator.apps.accounts.services import unused_name
from annotator.apps.imports.replacing import Replacement, replacement_of
from annotator.apps.labels.importing import labels_for, staged_labels
from annotator.apps.sequences import selectors, services
from annotator.apps.sequences.models import Sequence
from annotator.formats import registry
from annotator.formats.answers import Answers
from annotator.formats.assembly import chosen_source
from annotator.formats.footage import Playback
from annotator.formats.inventory import Inventory
from annotator.formats.matching import Matching
from annotator.formats.recordings import Recording
from annotator.formats.scene import Scene
from calibration.camera import AnyCamera, any_placed, ground_of, on_ground
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.registry import OF_A_KNOWN_TOOL, CalibrationSource


class Addition:
    """Has the steps of an `Assembly`, with the sequence's own cameras in place of recordings to be found."""

    def __init__(self, sequence: Sequence, found: Inventory, answers: Answers) -> None:
        self.sequence, self.found, self.answers = sequence, found, answers
        self.version = selectors.newest_calibration(sequence).version
        self._playback = selectors.playback_of(sequence)

    @cached_property
    def source(self) -> CalibrationSource | None:
        """Cameras that merely come with labels or boxes do not replace the sequence's own, unless they are chosen."""
        answers = self.answers
        if (answers.labels or answers.detections) and not answers.calibration and any_placed(self._playback.cameras):
            has_known = any(each.rank == OF_A_KNOWN_TOOL for each in self.found.calibrations)
            return chosen_source(self.found, answers) if has_known else None
        return chosen_source(self.found, answers)

    @cached_property
    def matching(self) -> Matching | None:
        names = [each.name for each in self._playback.cameras]
        return Matching(self.source, names, self.answers) if self.source else None

    def _calibrated(self, camera: AnyCamera, recording: Recording | None) -> AnyCamera:
        """A camera that the new calibration has nothing for stays as it is, and every camera keeps its clock."""
        matching = self.matching
        if matching and camera.name not in matching.pairs:
            raise OpenQuestion(
                f"which of the calibration's cameras is {camera.name}", "pair", [f"{camera.name}=CAMERA"]
            )
        if not (matching and matching.pairs[camera.name]):
            return camera
        new = matching.for_view(camera.name, (camera.width, camera.height), recording.turns if recording else 0)
        return replace(new, name=camera.name, time_offset=camera.time_offset, time_drift=camera.time_drift)

    @cached_property
    def views(self) -> Scene:
        old, matching = self._playback, self.matching
        cameras = cameras_json.checked([*map(self._calibrated, old.cameras, old.recordings)])
        cameras = on_ground(cameras, ground_of(old.cameras))
        services.require_kept_poses(selectors.newest_calibration(self.sequence), cameras_json.to_records(cameras))
        mirrored = self.sequence.mirrored or bool(matching and matching.rig.mirrored)
        notes = matching.notes if matching else []
        return Scene(
            cameras, [*old.recordings], self.sequence.fps, self.sequence.region, mirrored=mirrored, notes=notes
        )

    @cached_property
    def scene(self) -> Scene:
        views, answers = self.views, self.answers
        playback = Playback(views.cameras, views.recordings, self._playback.instants, views.fps)
        target = replace(
            selectors.target_of(self.sequence, answers.camera, answers), playback=playback, notes=[*views.notes]
        )
        labels = labels_for(self.sequence, answers.labels, target) if answers.labels else None
        detections = registry.read_detections(answers.detections, target) if answers.detections else None
        scene = replace(views, labels=labels, detections=detections, notes=target.notes)
        return scene.with_classes(known_classes(self.sequence.project), answers.classes)

    @cached_property
    def replacement(self) -> Replacement | None:
        """Of several cameras' recordings, the one with that camera's name."""
        if not (camera := self.answers.replace):
            return None
        named = [each for each in self.found.recordings if each.name.casefold() == camera.casefold()]
        paths = [each.folder / name for each in named for name in each.file_names] or self.found.recording_files
        return replacement_of(self.sequence, camera, paths)

    @contextmanager
    def stored(self, author: User, base: int | None, *, uploaded: bool) -> Iterator[None]:
        """All or nothing, in one short transaction, of which the body is a part. `base` is for a new calibration."""
        scene, sequence, answers, replacement = self.scene, self.sequence, self.answers, self.replacement
        if not (self.source or scene.labels or scene.detections or replacement):
            raise InputError("nothing is chosen to be added")
        version = self.version + bool(self.source)
        with (
            staged_labels(sequence, scene.labels, version) if scene.labels else nullcontext() as staged,
            services.staged_detections(sequence.key, scene.detections) if scene.detections else nullcontext() as store,
            replacement.copied(uploaded=uploaded) if replacement else nullcontext() as copies,
            transaction.atomic(),
        ):
            add_classes(sequence.project, scene.new_classes)
            if self.source:
                base = self.version if base is None else base
                services.add_calibration(sequence, scene.cameras, base=base, mirrored=scene.mirrored)
            if staged and answers.labels:
                staged.show(author, answers.labels)
            if store:
                taken = {each.name for each in sequence.detection_sets.filter(imported=True)}
                store(sequence, unused_name(services.set_name(answers.detections), taken))
            if replacement and copies:
                replacement.put_in_use(author, copies, has_new_version=bool(self.source))
            yield
        if replacement:
            replacement.forget_boxes()
