"""Our own format, from Python."""

import hashlib
import json
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from annotator import load_release
from annotator.data.tables import Detections
from annotator.formats.dataset import Embeddings
from annotator.formats.registry import read_labels
from calibration.camera import on_ground
from calibration.errors import InputError
from calibration.ground import Ground, Relief
from calibration.readers.cameras_json import to_records
from calibration.region import Region
from tests.formats.releasing import contents, dataset_of, export, source_of, target_of, with_pictures
from tests.scenes import corner_cameras, walkers

SPLITS = {"train": range(3), "test": range(12, 14)}
BLOCK = "sequences/walk/splits/train/labels/000000.npz"


def published(folder, dataset):
    export("native", folder, dataset)
    sums = {name: hashlib.sha256(content).hexdigest() for name, content in contents(folder).items()}
    (folder / "release.json").write_text(json.dumps({"sha256": sums}))
    return folder


@pytest.fixture
def folder(tmp_path):
    return published(tmp_path / "station", dataset_of(with_pictures(source_of()), splits=SPLITS, unfinished=[2]))


def detections(instants):
    count = len(instants)
    return Detections(instants.frame, instants.frame % 4, np.outer(instants.frame, [1.0, 2, 3, 4]), np.full(count, 0.5))


def embeddings(instants):
    return Embeddings(
        detections(instants), instants.frame * 0 + 2, np.outer(instants.frame, [1, -1]).astype(np.float32)
    )


def test_everything_comes_back_bit_for_bit_from_any_block_of_any_sequence(tmp_path):
    relief = Relief(-1, -1, 0.5, np.array([[100, 200]], np.int32), b"ply")
    cameras = on_ground(corner_cameras(), Ground(0.25, relief))
    cameras[1] = replace(
        cameras[1], time_offset=0.4, time_drift=((0, 0), (9, 0.1)), ignored=(((0, 0), (9, 0), (0, 9)),)
    )
    region, tracks = Region.from_json([[0, 0], [4, 0], [0, 3]]), walkers(70)
    more = {
        "detections": detections,
        "embeddings": embeddings,
        "attributes": {2: {"hat": True}},
        "classes": {3: "pram"},
    }
    sources = source_of(name="yard"), source_of(tracks, "Gare Genève", cameras, region=region, **more)
    release = load_release(published(tmp_path, dataset_of(*sources, splits={"all": range(70)})))
    site, frames = release.sequences[1], release.splits["all"]
    assert (site.name, site.region, site.ground.to_bytes()) == ("Gare Genève", region, cameras[0].ground.to_bytes())
    assert to_records(list(site.cameras.values())) == to_records(cameras)
    assert (len(frames), frames[69].sequence.name, len(frames[69].ids), frames[-1].number) == (140, "yard", 0, 69)
    frame, truth = frames[70 + 61], tracks[tracks.frame == 61].cuboids
    assert (frame.number, frame.time, frame.ids.tolist(), frame.origins) == (61, 6.1, [1, 2, 3], ["interpolated"] * 3)
    assert (frame.classes, frame.attributes) == (["person", "person", "pram"], [{}, {"hat": True}, {}])
    assert all(np.array_equal(values, getattr(truth, name)) for name, values in vars(frame.cuboids).items())
    corners = truth.boxes_in(cameras[2])[0]
    assert frame.boxes("C3").box == pytest.approx(np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]], abs=0.006)
    assert (frame.detections(1).box.tolist(), len(frame.detections("C1"))) == ([[61, 122, 183, 244]], 0)
    assert (frame.embeddings("C2").vector.tolist(), frame.embeddings(1).id.tolist()) == ([[61, -61]], [2])
    assert frame.picture("C1") is None
    with pytest.raises(InputError, match="exported without detections of yard"):
        frames[0].detections(0)
    with pytest.raises(KeyError, match="the cameras are C1, C2, C3, C4"):
        frame.boxes("door")


def test_a_zip_with_a_folder_round_it_loads_pickles_and_imports(folder):
    path = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    frames = pickle.loads(pickle.dumps(load_release(path).splits["test"]))
    assert (frames[1].picture("C2") == 131).all()
    assert load_release(path).verify() == len(contents(folder)) - 1
    assert len(read_labels(Path(path), target_of()).tracks) == 15


def test_withheld_labels_are_absent_until_their_archive_is_unpacked_over_the_public_one(tmp_path):
    source = with_pictures(source_of(detections=detections, embeddings=embeddings))
    public = published(tmp_path / "public", dataset_of(source, splits=SPLITS, withheld={"test"}))
    hidden = load_release(public).splits["test"][0]
    assert (hidden.labelled, len(hidden.detections(0)), hidden.picture(0).shape) == (False, 1, (240, 320, 3))
    for ask in (lambda: hidden.ids, lambda: hidden.boxes(0), lambda: hidden.embeddings(0)):
        with pytest.raises(InputError, match="the labels of test are withheld"):
            ask()
    answers = dataset_of(replace(source, pictures=None), splits=SPLITS, withheld={"test"}, answers=True)
    assert list(load_release(published(tmp_path / "answers", answers)).splits) == ["test"]
    shutil.copytree(tmp_path / "answers", public, dirs_exist_ok=True)
    assert [(len(split[0].ids), split[0].picture(0).ndim) for split in load_release(public).splits.values()] == [
        (3, 3)
    ] * 2


def rewritten(path, **changes):
    np.savez(path, **dict(np.load(path)) | changes)


@pytest.mark.parametrize(
    ("damage", "checksums", "message"),
    [
        (lambda out: rewritten(out / BLOCK, yaw=np.ones(9)), True, "000000.npz has changed since"),
        (lambda out: (out / BLOCK).unlink(), True, "000000.npz is missing"),
        (lambda out: (out / "sequences/walk/frames/C1/00000000.jpg").unlink(), True, "00000000.jpg is missing"),
        (lambda out: (out / BLOCK).write_bytes((out / BLOCK).read_bytes()[:900]), False, "000000.npz is damaged"),
        (lambda out: rewritten(out / BLOCK, yaw=np.ones(4)), False, "yaw has the wrong type or shape"),
        (lambda out: rewritten(out / BLOCK, id=np.arange(9)), False, "labels of an unknown person"),
        (
            lambda out: (out / "dataset.json").unlink(),
            False,
            "no dataset.json; export the release in the format native",
        ),
        (
            lambda out: (out / "dataset.json").write_text('{"format": "multicam-annotator", "version": 2}'),
            False,
            "upgrade",
        ),
        (
            lambda out: (out / "dataset.json").write_text(
                (out / "dataset.json").read_text().replace('"walk"', '"../a"')
            ),
            False,
            "folder",
        ),
    ],
)
def test_a_damaged_release_is_refused_with_the_cause(folder, damage, checksums, message):
    if not checksums:
        (folder / "release.json").unlink()
    damage(folder)
    with pytest.raises(InputError, match=message):
        [(frame.ids, frame.picture(0)) for frame in load_release(folder).splits["train"]]


def test_the_manuals_examples_run_and_the_first_loads_neither_django_nor_torch(folder):
    shutil.make_archive(folder, "zip", folder)
    root = Path(__file__).parents[2]
    section = (root / "docs/reference/python.md").read_text().partition("## Read a release")[2].partition("\n## ")[0]
    first, second = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    alone = "assert not {'django', 'torch'} & sys.modules.keys()"
    script = "\n".join([f"import sys; sys.path.insert(0, {str(root)!r})", first, alone, second])
    (folder.parent / "example.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=folder.parent, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "person 2 stands at [2. 0. 0.] m (person)" in done.stdout
    assert len(re.findall(r"4 pictures with 1[012] people", done.stdout)) == 2
