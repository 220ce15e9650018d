import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calibration.errors import InputError
from calibration.readers import point_cloud


def test_a_room_is_set_upright_without_being_mirrored(tmp_path):
    rng = np.random.default_rng(0)
    room = np.c_[rng.uniform(-5, 5, (250, 2)), np.r_[np.zeros(200), rng.uniform(0, 2, 50)]]
    stored = 3 * Rotation.from_rotvec([2, 0.5, 1]).apply(room) + 7
    lines = [f"{row} {x} {y} {z} {row} 0 0 0.5 1 2" for row, (x, y, z) in enumerate(stored)]
    (tmp_path / "points3D.txt").write_text("\n".join(["# comment", *lines]))
    cloud = point_cloud.read(tmp_path / "points3D.txt")
    cloud = cloud[np.argsort(cloud[:, 3]), :3]
    matrix = np.linalg.lstsq(room - room.mean(axis=0), cloud - cloud.mean(axis=0))[0]
    matrix /= np.cbrt(abs(np.linalg.det(matrix)))
    assert np.linalg.det(matrix) > 0
    assert matrix[2, 2] > 0.99


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("points3D.txt", b"1 2 3\n", "line 1"),
        ("points3D.txt", b"# none\n", "fewer than"),
        ("points3D.bin", b"\x05" + bytes(40), "cut off"),
        ("reconstruction.json", b'[{"shots": {}}]', "points"),
        ("mesh.ply", b"ply", "COLMAP's points3D"),
    ],
)
def test_other_files_are_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        point_cloud.read(tmp_path / name)


def test_real_reconstructions_give_as_many_points_as_they_say(shared):
    folder = shared / "data" / "calibrations"
    binary, opensfm = folder / "colmap-binary" / "points3D.bin", folder / "opensfm" / "reconstruction.json"
    assert len(point_cloud.read(folder / "colmap-text" / "points3D.txt")) == 2697
    assert len(point_cloud.read(binary)) == int.from_bytes(binary.read_bytes()[:8], "little")
    assert len(point_cloud.read(opensfm)) == opensfm.read_text().count('"coordinates"')
