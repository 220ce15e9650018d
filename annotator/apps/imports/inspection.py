"""What the page shows of an import: all that can be told with the answers so far, and the next question."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotator.apps.imports import services
from annotator.apps.imports.additions import Addition
from annotator.apps.imports.indexes import Unfinished
from annotator.apps.imports.models import Import
from annotator.apps.sequences.ground import ground_around
from annotator.apps.sequences.selectors import playback_of
from annotator.formats.assembly import Assembly
from annotator.formats.inventory import MAX_NAMED, OTHER_TABLE, Inventory
from annotator.formats.recording_files import RecordingFiles
from annotator.formats.recordings import Recording
from annotator.formats.scene import Scene, instants_of, period_s
from annotator.formats.unknown_classes import ClassQuestion
from annotator.formats.video import pixel_aspect_of
from calibration.camera import Camera, ground_of
from calibration.doubts import doubts_about
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json

# After this long at indexing, a request answers with how far it has come.
TIME_LIMIT_S = 2.0


def inspect(draft: Import, given: dict[str, Any]) -> dict[str, Any]:
    with services.working_on(draft):
        found = services.look_at(draft)
        steps = services.assemble(draft, found, given, TIME_LIMIT_S)
        report: dict[str, Any] = _contents(found, draft) | {"cameras": [], "keys": [], "seems_inverted": False}
        report["version"] = steps.version if isinstance(steps, Addition) else None
        report |= dict.fromkeys(["calibration", "reading", "question", "classes", "problem", "preview", "summary"])
        try:
            _follow(steps, report)
        except Unfinished as unfinished:
            report["reading"] = str(unfinished)
        except OpenQuestion as question:
            report["question"] = question.to_json()
            report["classes"] = report["question"] if isinstance(question, ClassQuestion) else None
        except InputError as error:
            report["problem"] = services.as_the_user_knows(str(error), draft)
    return report


def _contents(found: Inventory, draft: Import) -> dict[str, Any]:
    def listing(titles: Iterable[tuple[Path, str]]) -> list[dict[str, Any]]:
        return [
            {"path": services.name_of(path, found), "format": title, "unsure": title == OTHER_TABLE}
            for path, title in titles
        ]

    recording_files = set(found.recording_files if draft.sequence else ())
    unrecognised = [path for path in found.unrecognised if path not in recording_files]
    views = [(each.name, 0, False) for each in playback_of(draft.sequence).cameras] if draft.sequence else None
    return {
        "suggested_name": "" if found.root == draft.root and not draft.server_folder else found.root.name[:100],
        "calibrations": listing((source.path, source.title) for source in found.calibrations),
        "labels": listing(found.labels.items()),
        "detections": listing(found.detections.items()),
        **_unused(unrecognised, found),
        "recording_files": len(recording_files),
        "views": [_view(*each) for each in views] if views else _views(found.recordings),
    }


def _unused(paths: list[Path], found: Inventory) -> dict[str, Any]:
    names = [services.name_of(path, found) for path in paths[:MAX_NAMED]]
    return {"unrecognised": names, "unrecognised_count": len(paths)}


def _view(name: str, files: int, is_video: bool) -> dict[str, Any]:
    return {"name": name, "files": files, "is_video": is_video, "camera": None, "left_out": False, "clock": None}


def _views(recordings: list[RecordingFiles]) -> list[dict[str, Any]]:
    return [_view(each.name, len(each.file_names), each.is_video) for each in recordings]


def _follow(steps: Assembly | Addition, report: dict[str, Any]) -> None:
    """Each step's result goes into the report before the next can raise."""
    report["calibration"] = steps.source and services.name_of(steps.source.path, steps.found)
    report["keys"] = steps.source.key_choices(steps.answers.about_the_calibration) if steps.source else []
    if isinstance(steps, Assembly):
        report["views"] = _views(steps.recording_files)
        report |= _unused(steps.found.passed_over(steps.recording_files), steps.found)
    report["cameras"] = list(steps.matching.cameras) if steps.matching else []
    for view in report["views"]:
        view["camera"] = steps.matching.pairs.get(view["name"]) if steps.matching else ""
    if isinstance(steps, Assembly):
        for view in report["views"]:
            view["left_out"] = view["name"] not in steps.used
        for view in report["views"]:
            view["clock"] = None if view["left_out"] else _clock(steps.recordings[view["name"]], 1.0)
    report["preview"] = preview(steps.views)
    grounded = steps.grounded if isinstance(steps, Assembly) else steps.views
    report["seems_inverted"] = bool(steps.matching and steps.matching.seems_inverted(grounded.cameras))
    scene = steps.scene
    report["preview"] = preview(scene)
    report["classes"] = scene.classes and scene.classes.question and scene.classes.question.to_json()
    instants = instants_of(scene) if isinstance(steps, Assembly) else playback_of(steps.sequence).instants
    report["summary"] = {
        "frame_count": len(instants),
        "labels": scene.labels and scene.labels.summary(),
        "done_frames": len(scene.labels.done_frames) if scene.labels else 0,
        "unstated_frames": len(scene.labels.unstated_frames) if scene.labels else 0,
        "box_count": len(scene.detections or ()),
        "replaced": steps.replacement.summary() if isinstance(steps, Addition) and steps.replacement else None,
    }


def _clock(recording: Recording, fps: float) -> dict[str, Any]:
    return {
        "width": recording.size[0],
        "height": recording.size[1],
        "pixel_aspect": pixel_aspect_of(recording.file_of(0), recording.turns),
        "pictures": len(recording.times),
        "first_s": recording.times[0],
        "last_s": recording.times[-1],
        "period_s": period_s(recording, fps),
        "is_video": bool(recording.video_timestamps),
    }


def preview(scene: Scene) -> dict[str, Any]:
    """The views of a scene, for drawing a grid over them."""
    records = cameras_json.to_records(scene.cameras)
    placed = [camera for camera in scene.cameras if isinstance(camera, Camera)]
    return {
        "views": [
            {"camera": record, "clock": each and _clock(each, scene.fps)}
            for record, each in zip(records, scene.recordings, strict=True)
        ],
        "fps": scene.fps,
        "own_times": scene.own_times,
        "reference": scene.reference,
        "region": scene.region and scene.region.bounds,
        "region_polygon": scene.region and scene.region.corners,
        "ground_level": ground_of(scene.cameras).level,
        "ground": ground_around(placed, scene.region).bounds if placed else None,
        "notes": scene.notes,
        "doubts": list(doubts_about(scene.cameras, scene.region)),
    }
