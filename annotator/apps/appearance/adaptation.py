"""The appearance model of a run: which it starts from, and keeping what it learns. It loads torch."""

from django.conf import settings

from annotator.apps.appearance import cache, model_store
from annotator.apps.appearance.evaluation import scores_of
from annotator.apps.registry.models import ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Detections, Instants
from annotator.formats.footage import Footage
from annotator.vision.plugins import is_plugin, load_plugin
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedder import Embedder
from annotator.vision.reid.embedding_cache import Embedding, EmbeddingCache
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.samples import of_boxes_in_parts
from annotator.vision.reid.sampling import TOO_FEW
from annotator.vision.tracking.offline import Solution
from annotator.wording import count_of


class Adaptation:
    def __init__(
        self,
        sequence: Sequence,
        footage: Footage,
        instants: Instants,
        start: TrainedModel | None,
        embedding: Embedding,
    ) -> None:
        """Without a model to `start` from, it takes the server's backbone or plugin."""
        self._sequence, self._start = sequence, start
        self._first, self._last = instants.frame[[0, -1]].tolist()
        if start is None and is_plugin("embedders", settings.BACKBONE):
            embedder: Embedder = load_plugin("embedders", settings.BACKBONE, Embedder)
        else:
            embedder = model_store.open_network(start or settings.BACKBONE)
        self._store = cache.embeddings(start, sequence) if start else None
        known = self._store.read(self._first, self._last) if self._store else None
        self.embedding_cache = EmbeddingCache(footage.cameras, footage.read, embedder, known, embedding)

    def keep(self, detections: Detections, solution: Solution) -> str:
        """Stores the model and the embeddings, for searches and later runs. Returns what was used, in words."""
        sequence, embedding_cache, network = self._sequence, self.embedding_cache, self.embedding_cache.embedder
        if not embedding_cache.used:
            return f"not used: {TOO_FEW}"
        origin = self._start.title if self._start else settings.BACKBONE
        # Where the final tracks have them, which is where a search will look for them.
        parts = of_boxes_in_parts(embedding_cache.cameras, detections, solution.identity, solution.tracks)
        embedded = Embedded.concatenate([embedding_cache.known.recall(samples)[0] for samples in parts])
        if not (isinstance(network, ReidModel) and network.training_crops):
            if self._store:
                self._store.add(embedded)
            return f"{origin}, as it was" if self._start else origin
        trained = model_store.training_range(
            sequence, "tracker", self._first, self._last, network.training_crops.tracklet, from_labels=False
        )
        with new_model(sequence.project, ModelKind.APPEARANCE, ModelOrigin.RUN, f"Adapted to {sequence.name}") as model:
            model_store.write_weights(model, network, [trained])
            model.scores = scores_of(network.card, sequence, embedded, "tracker")
            cache.embeddings(model, sequence).append(embedded)
            add_model(model, [sequence])
        return f"{model.title}, trained by this run from {origin} for {count_of(network.card.curve[-1].step, 'step')}"
