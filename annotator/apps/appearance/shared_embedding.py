"""Embedding on all workers at once, by camera and stretch of time. Only a worker imports this module."""

import hashlib
from collections.abc import Sequence as Many
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from annotator.apps.jobs import subtasks
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import Attempt
from annotator.apps.sequences.models import Calibration
from annotator.apps.sequences.selectors import footage_of
from annotator.data.files import write_whole
from annotator.data.store import Arrays, Store
from annotator.vision.progress import Progress
from annotator.vision.reid.embedded import Embedded, embed_samples
from annotator.vision.reid.embedder import Embedder
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.samples import Pictures, Samples
from calibration.camera import Camera

# Fewer are done before another worker would have loaded the model.
LEAST_SHARED_CROPS = 1500
_FEWEST_A_SUBTASK, _MOST_A_SUBTASK = 256, 4096


def _folder(job: Job) -> Path:
    """Files in it are named by their content, so a second attempt finds what the first has done."""
    return job.scratch / "embedding"


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _read(store: Store) -> Arrays | None:
    """Only one part, since work that was done twice has left the same rows twice."""
    return parts[0].read() if (parts := store.parts()) else None


def _result(folder: Path, arguments: dict[str, str | int]) -> Store:
    return Store(folder / "{model}-{calibration}-{samples}".format(**arguments))


@dataclass(frozen=True)
class Shared:
    """Stands in for `embed_samples` within a job."""

    attempt: Attempt
    calibration: Calibration

    def __call__(
        self, embedder: Embedder, cameras: Many[Camera], samples: Samples, pictures: Pictures, progress: Progress
    ) -> Embedded:
        # A plugin has no weights that could be handed over.
        if len(samples) < LEAST_SHARED_CROPS or not self.attempt.shares or not isinstance(embedder, ReidModel):
            return embed_samples(embedder, cameras, samples, pictures, progress)
        size = subtasks.subtask_size(len(samples), _FEWEST_A_SUBTASK, _MOST_A_SUBTASK)
        folder, model = _folder(self.attempt.job), _name(weights := embedder.to_bytes())
        write_whole(folder / f"{model}.safetensors", weights)
        everything: list[dict[str, str | int]] = []
        for camera in np.unique(samples.camera):
            own = samples[samples.camera == camera]
            for start in range(0, len(own), size):
                columns = own[start : start + size].columns()
                name = _name(b"".join(column.tobytes() for column in columns.values()))
                Store(folder / name).add(columns)
                everything.append({"model": model, "calibration": self.calibration.pk, "samples": name})
        lacking = [each for each in everything if not _result(folder, each).parts()]
        with subtasks.shared_out(self.attempt, "embed_crops", lacking) as shared:
            shared.complete(0, len(lacking), "Comparing appearance", progress)
        return Embedded.concatenate([Embedded.from_columns(_read(_result(folder, each))) for each in everything])


_opened = lru_cache(maxsize=1)(ReidModel.open)


def embed_crops(attempt: Attempt) -> None:
    """One subtask."""
    job, arguments = attempt.job, attempt.job.arguments
    assert job.parent
    folder = _folder(job.parent)
    # A training embeds whichever sequence it learned from, which need not be the job's.
    calibration = Calibration.objects.get(pk=arguments["calibration"])
    footage = footage_of(calibration.sequence, calibration)
    samples = Samples.from_columns(_read(Store(folder / arguments["samples"])))
    network = _opened(folder / f"{arguments['model']}.safetensors")
    embedded = embed_samples(network, footage.cameras, samples, footage.read, attempt.report)
    _result(folder, arguments).add(embedded.columns())
