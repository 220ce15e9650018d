"""Tracking on all workers at once, a window each. Only a worker imports this module, since it loads torch."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from annotator.apps.jobs import subtasks
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import Attempt
from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import Calibration
from annotator.apps.sequences.selectors import footage_of
from annotator.data.files import whole_file
from annotator.data.store import Arrays
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion, reporting
from annotator.vision.tracking.association.linking import Links, Round
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.graph.appearance import Appearance, SimilarityCalibration
from annotator.vision.tracking.joining import CandidateTable, Span
from annotator.vision.tracking.offline import OfflineTracker, Solution
from annotator.vision.tracking.scoring import SHIPPED_WEIGHTS, Networks
from annotator.vision.tracking.settings import Settings
from annotator.vision.tracking.windows import Window


@dataclass(frozen=True)
class SharedWindows:
    """Stands in for `windows.one_by_one` within a job."""

    attempt: Attempt
    # Those of the windows' cameras and weights.
    calibration: Calibration
    model: TrainedModel | None

    def __call__(self, whole: Window, spans: Sequence[Span], progress: Progress) -> Iterator[Solution]:
        job, appearance = self.attempt.job, whole.appearance
        common = {
            "calibration": self.calibration.pk,
            "model": self.model and self.model.pk,
            "weights": hashlib.sha256((self.model.weights if self.model else SHIPPED_WEIGHTS).read_bytes()).hexdigest(),
            "settings": asdict(whole.tracker.settings),
            "rounds": [asdict(each) for each in whole.tracker.rounds],
            "similarity": appearance and [asdict(appearance.of_boxes), asdict(appearance.of_tracklets)],
        }
        names, lacking = [], []
        for span in reporting(portion(progress, 0, 0.01), "Tracking", spans):
            tables = _tables_of(whole.within(span))
            names.append(name := _name(common, tables))
            if not _path(job, name, "solution").exists():
                _write(_path(job, name, "window"), tables)
                lacking.append(common | {"name": name})
        done = 0.01 + 0.97 * (1 - len(lacking) / len(names))
        with subtasks.shared_out(self.attempt, "track_window", lacking) as shared:
            shared.complete(0, len(lacking), "Tracking", portion(progress, done, 0.98))
        for name in reporting(portion(progress, 0.98, 1), "Joining the tracks", names):
            found = _read(_path(job, name, "solution"))
            tracks, links = Tracks.from_columns(found["tracks"]), Links.from_columns(found["links"])
            yield Solution(tracks, found["boxes"]["identity"], links, CandidateTable.from_columns(found["candidates"]))


def track_window(attempt: Attempt) -> None:
    """One subtask."""
    job, arguments = attempt.job.parent, attempt.job.arguments
    assert job
    if (result := _path(job, arguments["name"], "solution")).exists():
        return
    solution = _window(job, arguments).solve(attempt.report)
    tables = {
        "tracks": solution.tracks.columns(),
        "boxes": {"identity": solution.identity},
        "links": solution.links.columns(),
        "candidates": CandidateTable(**vars(solution.candidates)).columns(),
    }
    _write(result, tables)
    attempt.gained_ground()


def _tables_of(window: Window) -> dict[str, Arrays]:
    tables = {"instants": window.instants.columns(), "detections": window.detections.columns()}
    tables["constraints"] = {name: np.array(pairs, np.int64) for name, pairs in vars(window.constraints).items()}
    if appearance := window.appearance:
        tables["appearance"] = {"rows": appearance.rows, "vectors": appearance.vectors}
    return tables


def _window(job: Job, arguments: Mapping[str, Any]) -> Window:
    tables, appearance = _read(_path(job, arguments["name"], "window")), None
    if similarity := arguments["similarity"]:
        embedded = tables["appearance"]
        appearance = Appearance(
            embedded["rows"], embedded["vectors"], *(SimilarityCalibration(**each) for each in similarity)
        )
    networks = Networks.load(arguments["model"] and TrainedModel.objects.get(pk=arguments["model"]).weights)
    return Window(
        OfflineTracker(networks, Settings(**arguments["settings"]), [Round(**each) for each in arguments["rounds"]]),
        footage_of(job.sequence, Calibration.objects.get(pk=arguments["calibration"])).cameras,
        Instants.from_columns(tables["instants"]),
        Detections.from_columns(tables["detections"]),
        appearance,
        Constraints(**{name: pairs.tolist() for name, pairs in tables["constraints"].items()}),
    )


def _path(job: Job, name: str, part: str) -> Path:
    return job.scratch / "windows" / f"{name}.{part}.npz"


def _name(arguments: Mapping[str, Any], tables: Mapping[str, Arrays]) -> str:
    """From all that a solution depends on, so a second attempt finds what the first has done unless it is stale."""
    digest = hashlib.sha256(json.dumps(arguments).encode())
    for column in _flat(tables).values():
        digest.update(column.tobytes())
    return digest.hexdigest()[:32]


def _flat(tables: Mapping[str, Arrays]) -> dict[str, Any]:
    return {
        f"{table}.{name}": column.astype(str) if column.dtype == object else column
        for table, columns in tables.items()
        for name, column in columns.items()
    }


def _write(path: Path, tables: Mapping[str, Arrays]) -> None:
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, **_flat(tables))


def _read(path: Path) -> dict[str, Arrays]:
    tables: dict[str, Arrays] = {}
    with np.load(path) as file:
        for key, column in file.items():
            table, name = key.split(".")
            tables.setdefault(table, {})[name] = _shared_strings(column) if column.dtype.kind == "U" else column
    return tables


def _shared_strings(text: np.ndarray) -> np.ndarray:
    names, index = np.unique(text, return_inverse=True)
    return names.astype(object)[index]
