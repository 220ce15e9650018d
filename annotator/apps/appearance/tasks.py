"""The jobs. Only a worker imports this module, since it loads torch."""

from django.conf import settings
from django.db import transaction

from annotator.apps.appearance import cache, model_store, services
from annotator.apps.appearance.evaluation import in_words
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.services import TrainingRequest
from annotator.apps.appearance.training_set import by_segment, segments_to_learn, training_set_of
from annotator.apps.jobs.runner import Attempt
from annotator.apps.labels.models import State
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.models import ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.selectors import model_numbered
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of
from annotator.vision.costs import MOST_CROPS
from annotator.vision.plugins import is_plugin
from annotator.vision.progress import Progress, portions
from annotator.vision.reid import sampling
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedder import TrainingCrops
from annotator.vision.reid.embedding_map import MOST_POINTS, laid_out
from annotator.vision.reid.model_card import DEFAULT_BACKBONE, SOURCES, Recipe, Source, TrainingRange
from annotator.vision.reid.samples import cut
from annotator.wording import count_of
from calibration.errors import InputError

_TRAINING_FRAMES = 256


def train(attempt: Attempt) -> None:
    """The model gets its row last, so a training that fails or is cancelled changes nothing."""
    sequence, request = attempt.job.sequence, TrainingRequest(**attempt.job.arguments)
    withheld = withheld_in(sequence.project)
    options, left_out = services.plan_training(sequence, request, withheld)
    attempt.report("Loading the appearance model", 0)
    recipe = Recipe(**{name: getattr(request, name) for name in Recipe.model_fields})
    parent = request.parent_in(sequence.project)
    # A plugin has no weights that could be kept.
    default = DEFAULT_BACKBONE if is_plugin("embedders", settings.BACKBONE) else settings.BACKBONE
    network = model_store.open_network(parent or request.backbone or default, recipe)

    by_sequence = _crops_by_sequence(options, request, withheld, attempt.part(0, 0.1))
    if not by_sequence:
        raise InputError(f"{sampling.TOO_FEW}. Take more frames, or label or propose more people.{left_out}")
    lessons = [trained for _, own in by_sequence.values() for trained in own]
    examples = sampling.side_by_side([own for own, _ in by_sequence.values()])
    network.fit(examples, attempt.part(0.1, 0.85))

    name = f"Trained on {', '.join(each.name for each in by_sequence)}"
    with new_model(sequence.project, ModelKind.APPEARANCE, ModelOrigin.TRAINING, name) as model:
        model_store.write_weights(model, network, lessons)
        scored = sequence if sequence in by_sequence else next(iter(by_sequence))
        embedder = model_store.SequenceEmbedder(model, network, scored, attempt)
        for against in SOURCES:
            model.scores = model.scores or embedder.score(against, attempt.part(0.85, 0.97))
        embedder.embed_tracks(attempt.part(0.97, 1))
        crops, tracks = len(examples.crops), len(examples.different)
        with transaction.atomic():
            add_model(model, by_sequence)
            amount = f"{count_of(crops, 'crop')} of {count_of(tracks, 'track')}"
            outcome = f"Trained appearance model {model.number} on {amount}.{left_out}"
            attempt.finish(" ".join([outcome, *map(in_words, model.scores[:1])]))


def _crops_by_sequence(
    options: dict[Source, list[Sequence]], request: TrainingRequest, withheld: Withheld, progress: Progress
) -> dict[Sequence, tuple[TrainingCrops, list[TrainingRange]]]:
    for source, sequences in options.items():
        by_sequence = {}
        for each, own in portions(progress, sequences):
            if found := _examples(each, source, request, withheld, MOST_CROPS // len(sequences), own):
                by_sequence[each] = found
        if by_sequence:
            return by_sequence
    return {}


def _examples(
    sequence: Sequence,
    source: Source,
    request: TrainingRequest,
    withheld: Withheld,
    most_crops: int,
    progress: Progress,
) -> tuple[TrainingCrops, list[TrainingRange]] | None:
    """With a training range for each stretch between the withheld ones."""
    footage, segments = footage_of(sequence), segments_to_learn(sequence, source, request.first, request.last, withheld)
    instants = footage.instants.between(request.first, request.last)
    instants = instants[~withheld.covers(sequence, instants.frame)]
    training_set = training_set_of(sequence, segments, _TRAINING_FRAMES, instants)
    if source == "tracker":
        training_set = by_segment(training_set, segments)
    samples, crops = cut(footage.cameras, training_set.samples.clear().shared_out(most_crops), footage.read, progress)
    if (selection := sampling.select_for_training(samples, training_set.tracks)) is None:
        return None
    # To the ends of the range, or of its tracks: the frames between those that were sampled are no less familiar.
    first, last = zip(*segments.values_list("first", "last"), strict=True)
    frames, lessons = samples.frame[selection.rows], []
    for start, end in withheld.outside(sequence, min(first), max(last)):
        if len(tracklets := selection.tracklet[(start <= frames) & (frames <= end)]):
            start, end = instants.between(start, end).frame[[0, -1]].tolist()
            labelled = segments.filter(first__lte=end, last__gte=start, state__gt=State.PROPOSED).exists()
            lessons.append(model_store.training_range(sequence, source, start, end, tracklets, from_labels=labelled))
    return selection.examples(crops), lessons


def embed(attempt: Attempt) -> None:
    sequence, purpose = attempt.job.sequence, attempt.job.arguments["purpose"]
    model = model_numbered(sequence.project, ModelKind.APPEARANCE, attempt.job.arguments["model"])
    attempt.report("Loading the appearance model", 0)
    embedder = model_store.SequenceEmbedder(model, model_store.open_network(model), sequence, attempt)
    if purpose == "score":
        if not (scores := embedder.score("verified", attempt.report)):
            raise InputError("a score needs two verified people, each in clear view for some seconds. Verify more.")
        with transaction.atomic():
            services.record_scores(model, scores)
            attempt.finish(" ".join([f"Scored {model.title}.", *map(in_words, scores)]))
        return
    crops = embedder.embed_tracks(attempt.part(0, 0.9))
    if purpose == "map":
        attempt.report("Laying out the map", 0.9)
        attempt.finish(f"Drew a map of {count_of(_draw_map(model, sequence), 'crop')} with {model.title}.")
    else:
        attempt.finish(f"Compared {crops:,} new crops with {model.title}.")


def _draw_map(model: TrainedModel, sequence: Sequence) -> int:
    embedded = people_of(sequence, cache.embeddings(model, sequence).read()).embedded
    if not len(embedded):
        raise InputError("no track is in view of a camera, so there is nothing to draw. Propose or label people first.")
    shown, _ = embedded.recall(embedded.samples.shared_out(MOST_POINTS))
    cache.maps(model, sequence).append(Embedded(shown.samples, laid_out(shown.vectors)))
    return len(shown)
