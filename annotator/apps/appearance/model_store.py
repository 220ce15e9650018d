"""Opening, using and keeping models. Only a worker imports this module, since it loads torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.conf import settings

from annotator.apps.appearance import cache
from annotator.apps.appearance.evaluation import Score, scores_of
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.services import describe
from annotator.apps.appearance.shared_embedding import Shared
from annotator.apps.appearance.training_set import segments_from, training_set_of
from annotator.apps.jobs.runner import Attempt
from annotator.apps.labels.selectors import people_segments
from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration, footage_of
from annotator.vision.progress import Progress
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedding_cache import CROPS_A_TRACK, EmbeddingCache
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.model_card import Recipe, Source, TrainingRange
from annotator.vision.reid.samples import Samples
from calibration.arrays import Ints

_SCORED_FRAMES, _MOST_SCORED_CROPS = 128, 3000


def open_network(start: TrainedModel | str, recipe: Recipe | None = None) -> ReidModel:
    """From a model of the project, or from a backbone's name."""
    checkpoints = Path(settings.HOME) / "appearance" / "checkpoints"
    return ReidModel.open(start if isinstance(start, str) else start.weights, recipe, checkpoints)


def training_range(
    sequence: Sequence, source: Source, first: int, last: int, tracklets: Ints, *, from_labels: bool
) -> TrainingRange:
    """`tracklets` has an entry for each crop."""
    return TrainingRange(
        sequence=sequence.name,
        key=str(sequence.key),
        first=first,
        last=last,
        source=source,
        tracks=len(np.unique(tracklets)),
        crops=len(tracklets),
        from_labels=from_labels,
    )


def write_weights(model: TrainedModel, network: ReidModel, lessons: list[TrainingRange]) -> None:
    network.save(model.weights, lessons)
    describe(model, network.card)


@dataclass(frozen=True)
class SequenceEmbedder:
    """A model at work on a sequence, within a job. What it embeds is stored."""

    model: TrainedModel
    network: ReidModel
    sequence: Sequence
    attempt: Attempt

    def embed_tracks(self, progress: Progress) -> int:
        """Gives every track enough embeddings to be found by. Returns how many crops that took."""
        sequence = self.sequence
        known = people_of(sequence, cache.embeddings(self.model, sequence).read()).embedded
        people, crops = np.unique(known.samples.person, return_counts=True)
        segments = people_segments(sequence).exclude(identity__number__in=people[crops >= CROPS_A_TRACK].tolist())
        samples = training_set_of(sequence, segments, CROPS_A_TRACK).samples
        lacking = samples[known.index_of(samples) < 0].topping_up(known.samples.person, CROPS_A_TRACK)
        return len(self._embed(lacking, progress))

    def score(self, against: Source, progress: Progress) -> list[Score]:
        samples = training_set_of(self.sequence, segments_from(self.sequence, against), _SCORED_FRAMES).samples.clear()
        # Whole frames, since a query is all of one frame's views.
        place = np.unique(samples.frame, return_inverse=True)[1]
        samples = samples[place % (len(samples) // _MOST_SCORED_CROPS + 1) == 0]
        return scores_of(self.network.card, self.sequence, self._embed(samples, progress), against)

    def _embed(self, samples: Samples, progress: Progress) -> Embedded:
        calibration, store = current_calibration(self.sequence), cache.embeddings(self.model, self.sequence)
        footage, shared = footage_of(self.sequence, calibration), Shared(self.attempt, calibration)
        known = store.read_around(samples)
        embedded = EmbeddingCache(footage.cameras, footage.read, self.network, known, shared).embed(samples, progress)
        store.add(embedded)
        return embedded
