"""Adding and removing a project's models, and removing what models hold of a sequence."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction

from annotator.apps.accounts.models import Project
from annotator.apps.registry.models import MAX_NAME, ModelCounter, ModelKind, ModelOrigin, TrainedModel
from annotator.apps.sequences.models import Sequence


@contextmanager
def new_model(project: Project, kind: ModelKind, origin: ModelOrigin, name: str = "") -> Iterator[TrainedModel]:
    """An unsaved model with an empty folder. If the block fails, nothing of it is left."""
    model = TrainedModel(project=project, kind=kind, origin=origin, name=name[:MAX_NAME])
    model.folder.mkdir(parents=True)
    try:
        yield model
    except BaseException:
        shutil.rmtree(model.folder, ignore_errors=True)
        raise


@transaction.atomic
def add_model(model: TrainedModel, sequences: Iterable[Sequence] = ()) -> None:
    counter, _ = ModelCounter.objects.select_for_update().get_or_create(kind=model.kind)
    counter.last = model.number = counter.last + 1
    counter.save()
    model.save()
    model.sequences.set(sequences)


def remove_model(model: TrainedModel) -> None:
    model.delete()
    shutil.rmtree(model.folder, ignore_errors=True)


def remove_files_of(sequence: Sequence) -> None:
    for model in sequence.project.trained_models.all():
        for path in model.folder.glob(f"{sequence.key}-*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
