"""The classes that come with a `wildtrack` export, used as MVDet's and TrackTacular's training code uses them."""

import ast
import gc
import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from calibration.camera import Camera
from calibration.ground import Ground
from calibration.lens import OpenCVLens
from tests.formats.releasing import contents, dataset_of, export, source_of, tracks_of, with_pictures
from tests.formats.test_conventions import spot_in
from tests.scenes import corner_cameras

SPLITS = {"train": [0, 7, 20], "test": [21, 30]}
PLACES = {0: (1.7, -1.5), 7: (-1.8, 1.6), 20: (0.013, 0.4), 21: (1.9, 1.8), 30: (-1.6, -1.9)}
SIDES = ("xmin", "ymin", "xmax", "ymax")


def site(origin, cameras=2, **more):
    """One tiny person, who is a bright spot in pictures of two sizes that were taken through a wide lens."""
    origin, rig = np.array(origin, float), []
    for index in range(cameras):
        centre = origin + np.array([4 * np.cos(index + 1), 4 * np.sin(index + 1), 4])
        size, lens = [(160, 120), (150, 122)][index % 2], OpenCVLens([-0.4, 0.1, 0.002, -0.001])
        camera = Camera.looking_at(f"C{index}", centre=centre, target=origin, size=size, focal=100, lens=lens)
        rig.append(replace(camera, ground=Ground(origin[2])))
    points = {frame: origin + np.array([*place, 0]) for frame, place in PLACES.items()}

    def picture(camera, frame):
        (x, y), _ = rig[camera].project(points[frame])
        rows, columns = np.indices((rig[camera].height, rig[camera].width))
        return np.dstack([255 * np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / 8)] * 3).astype(np.uint8)

    tracks = tracks_of(*((frame, 3, *point, 0.01, 0.01, 0.01, 0) for frame, point in points.items()))
    return source_of(tracks, cameras=rig, pictures=picture, **more)


def load(folder, name, *splits):
    return runpy.run_path(str(folder / "site_dataset.py"))[name](*(folder / split for split in splits))


def frames_of(base, train):
    """Their frame data sets: one folder of labels, cut at nine tenths of the frame numbers."""
    cut = int(base.num_frame * 0.9)
    numbers = range(cut) if train else range(cut, base.num_frame)
    pictures = base.get_image_fpaths(numbers)
    for path in sorted(Path(base.root, "annotations_positions").iterdir()):
        if int(path.stem) in numbers:
            yield json.loads(path.read_text()), [pictures[cam][int(path.stem)] for cam in range(base.num_cam)]


def numbers_of(base, train):
    return [int(Path(pictures[0]).stem) for _, pictures in frames_of(base, train)]


@pytest.mark.parametrize(
    ("origin", "more"),
    [((2, 3, 0), {"cameras": 7}), ((612_345, 5_211_106, 431.5), {"cameras": 11}), ((10, -8, 0), {"mirrored": True})],
)
def test_a_grid_cell_lands_on_its_person_and_their_box_with_no_lens_model(tmp_path, origin, more):
    source = site(origin, **more)
    export("wildtrack", tmp_path, dataset_of(source, splits=SPLITS))
    before, errors = contents(tmp_path), []
    for name, matrix in (
        ("MVDetSite", "worldgrid2worldcoord_mat"),
        ("TrackTacularSite", "worldcoord_from_worldgrid_mat"),
    ):
        base = load(tmp_path, name, "train", "test")
        assert [numbers_of(base, True), numbers_of(base, False)] == list(SPLITS.values())
        for (person,), pictures in (*frames_of(base, True), *frames_of(base, False)):
            cell = base.get_worldgrid_from_pos(person["positionID"])
            assert ((cell >= 0) & (cell < base.worldgrid_shape)).all()
            for cam, path in enumerate(pictures):
                pose = np.float32(base.extrinsic_matrices[cam])
                x, y, depth = (
                    np.float32(base.intrinsic_matrices[cam]) @ pose[:, [0, 1, 3]] @ getattr(base, matrix) @ [*cell, 1]
                )
                # In centimetres, in front of a camera that is above the ground.
                assert 300 < depth < 800
                assert -pose[:, 2] @ pose[:, 3] == pytest.approx(400, abs=0.1)
                picture = Image.open(path)
                picture = picture.resize(base.img_shape[::-1]) if name == "MVDetSite" else picture
                box = np.reshape([person["views"][cam][side] for side in SIDES], (2, 2))
                errors.append(np.abs([spot_in(picture), box.mean(axis=0)] - np.array([x, y]) / depth).max(axis=1))
    assert len(errors) == 2 * len(PLACES) * len(source.cameras)
    assert (np.max(errors, axis=0) < [0.6, 1.5]).all()
    root = Path(base.root)
    del base
    gc.collect()
    assert (contents(tmp_path), root.exists()) == (before, False)


def test_one_split_is_cut_at_nine_tenths_of_the_frames_that_the_project_can_load(tmp_path):
    cameras = [*corner_cameras((32, 24))[:2]]
    cameras[1] = Camera.looking_at(
        "sky", centre=(0, 0, 4), target=(0, 9, 9), size=(32, 24), focal=30, lens=OpenCVLens()
    )
    frames = range(10**9, 10**9 + 12)
    tracks = tracks_of(*((frame, 1, x, 0) for frame, x in zip(frames[1:], [-6, 8.5, *[0] * 9], strict=True)))
    export("wildtrack", tmp_path, dataset_of(with_pictures(source_of(tracks, cameras=cameras)), splits={"all": frames}))
    (tmp_path / f"all/Image_subsets/C2/{frames[5]}.png").unlink()
    with pytest.warns(UserWarning, match="left out 1 frames") as told:
        mvdet, tracktacular = (load(tmp_path, name, "all") for name in ("MVDetSite", "TrackTacularSite"))
    assert ["nobody" in str(each.message) for each in told] == [False, False, True]
    assert [numbers_of(mvdet, True), numbers_of(mvdet, False)] == [[*frames[:5], *frames[6:10]], [*frames[10:]]]
    assert numbers_of(tracktacular, True) == [*frames[1:5], *frames[6:11]]
    assert [
        {people[0]["views"][1]["xmax"] for people, _ in frames_of(each, False)} for each in (mvdet, tracktacular)
    ] == [
        {-1},
        {-(10**6)},
    ]
    model = tracktacular.settings()["model"]
    assert tracktacular.worldgrid_shape == [600, 40]
    assert (model["resolution"], model["bounds"], model["num_cameras"]) == ([10, 4, 151], [0, 604, 0, 40, 0, 200], 2)


def test_withheld_labels_on_another_grid_share_one_with_the_training_labels(tmp_path):
    source = with_pictures(source_of(tracks_of((0, 1, 1, 2), (1, 1, -21, 30)), cameras=corner_cameras((32, 24))))
    dataset = dataset_of(source, splits={"train": [0], "test": [1]}, withheld={"test"})
    export("wildtrack", tmp_path, dataset)
    with pytest.raises(ValueError, match="withheld labels"):
        load(tmp_path, "MVDetSite", "train", "test")
    export("wildtrack", tmp_path, replace(dataset, answers=True))
    base = load(tmp_path, "MVDetSite", "train", "test")
    train, test = (base.get_worldgrid_from_pos(next(frames_of(base, side))[0][0]["positionID"]) for side in (1, 0))
    assert (test - train).tolist() == [-22 * 40, 28 * 40]


def test_no_name_reaches_the_code_and_a_wrong_folder_is_refused(tmp_path):
    name = '""" + __import__("sys").exit() + """\n'
    cameras = [replace(camera, name=f"{index}{name}") for index, camera in enumerate(corner_cameras((32, 24)))]
    export("wildtrack", tmp_path / "a", replace(dataset_of(source_of(name=name, cameras=cameras)), name=name))
    export("wildtrack", tmp_path, dataset_of(source_of()))
    code = (tmp_path / "a/site_dataset.py").read_text()
    assert code == (tmp_path / "site_dataset.py").read_text()
    ast.parse(code, feature_version=(3, 7))
    with pytest.raises(ValueError, match="export with --pictures"):
        load(tmp_path, "MVDetSite", "all")
    with pytest.raises(ValueError, match="different cameras"):
        load(tmp_path, "MVDetSite", "all", "a/all")
    lens = tmp_path / "all/calibrations/intrinsic_zero/intr_Camera1.xml"
    lens.write_text(lens.read_text().replace("<data>0.0", "<data>-0.1"))
    with pytest.raises(ValueError, match="has lens distortion"):
        load(tmp_path, "MVDetSite", "all")
