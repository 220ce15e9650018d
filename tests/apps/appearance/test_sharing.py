import shutil

import numpy as np
import pytest

from annotator.apps.appearance import shared_embedding
from annotator.apps.appearance.cache import embeddings
from annotator.apps.appearance.selectors import model_in_use
from annotator.apps.jobs import services
from annotator.apps.jobs.runner import run_job
from tests.editing import command

pytestmark = pytest.mark.django_db(transaction=True)


def test_embedding_in_subtasks_of_one_camera_gives_what_one_worker_gives(labelled, member, monkeypatch):
    command("train_reid", "walk", "--steps", 2, "--wait")
    store, cameras, embed = embeddings(model_in_use(labelled), labelled), [], shared_embedding.embed_samples
    alone = store.read()
    shutil.rmtree(store.store.folder)

    def embedding(network, all_cameras, samples, *others):
        cameras.append(set(samples.camera.tolist()))
        return embed(network, all_cameras, samples, *others)

    for name, value in {"LEAST_SHARED_CROPS": 1, "_FEWEST_A_SUBTASK": 8, "embed_samples": embedding}.items():
        monkeypatch.setattr(shared_embedding, name, value)
    monkeypatch.setattr(services, "send", lambda job: None)
    run_job(member().post("embeddings/", {}).json()["id"], shares=True)
    shared = store.read()
    assert len(cameras) > 4
    assert all(len(each) == 1 for each in cameras)
    assert len(shared) == 96
    assert np.allclose(alone.vectors[alone.index_of(shared.samples)], shared.vectors, atol=2e-3)
