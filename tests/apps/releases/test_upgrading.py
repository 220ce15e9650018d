import hashlib
import json

import numpy as np
import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator.apps.accounts.services import local_user
from annotator.apps.releases.selectors import release_named, snapshot_of
from annotator.apps.sequences.services import set_offsets
from calibration.errors import InputError
from tests.apps.releases.staging import Curator
from tests.editing import command
from tests.scenes import walkers

FIRST = ("releases", "0001_initial")


def store_as_version_0_1_did(releases, sequence):
    truth, counts = walkers(16), {"frames": 4, "done_frames": 4, "people": 3, "cuboids": 12, "proposed_cuboids": 0}
    truth = truth[(truth.frame < 4) | (truth.frame > 11)]
    release = releases.create(
        sequence_id=sequence.pk,
        author_id=local_user().pk,
        revision=7,
        calibration_id=sequence.calibrations.get(version=1).pk,
        include_proposed=False,
        splits=[{"name": "test", "first": 12, "last": 99} | counts, {"name": "train", "first": 0, "last": 3} | counts],
    )
    path = sequence.folder / "releases" / f"{release.key}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    people = json.dumps([[3, "guard", {"hat": True}], [1, "person", {}], [2, "person", {}], [9, "person", {}]])
    columns = {"frame": truth.frame, "id": truth.id, "score": truth.score} | vars(truth.cuboids)
    np.savez_compressed(path, done=np.arange(16), people=people, occluded=np.array([[13, 2, 1]]), **columns)
    releases.filter(pk=release.pk).update(sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    return path, truth


@pytest.mark.django_db(transaction=True)
def test_releases_of_version_0_1_open_and_export_and_a_damaged_one_stops_nothing(sequence, tmp_path):
    set_offsets(sequence, {"C2": 0.5})
    executor = MigrationExecutor(connection)
    try:
        old = executor.migrate([FIRST]).apps.get_model("releases", "Release").objects
        (path, truth), (damaged, _) = (store_as_version_0_1_did(old, sequence) for _ in range(2))
        damaged.write_bytes(b"cut off")
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())

    release = release_named("walk, export 1")
    (frozen,) = snapshot_of(release).sequences
    rows = frozen.rows(frozen.instants)
    assert np.array_equal(rows.tracks.cuboids.position, truth.cuboids.position)
    assert [(rows.tracks.frame[row], rows.tracks.id[row], camera) for row, camera in np.argwhere(rows.occluded)] == [
        (13, 2, 1)
    ]
    assert (frozen.about.revision, frozen.cameras[1].time_offset, path.exists()) == (7, 0, True)
    assert Curator(sequence).read(release, "statistics/")["origins"] == {"unknown": 24}
    command("export_release", release.name, "--format", "csv", "--pictures", "--out", tmp_path)
    assert (tmp_path / "test/tracks.csv").read_text().count("guard") == 4
    assert json.loads((tmp_path / "test/attributes.json").read_text()) == {"3": {"hat": True}}
    with pytest.raises(InputError, match="missing, or has changed"):
        snapshot_of(release_named("walk, export 2"))
