import numpy as np
import pytest
import trimesh

from calibration.camera import on_ground
from calibration.cuboid import Cuboids
from calibration.errors import InputError, OpenQuestion
from calibration.ground import Ground
from calibration.readers import mesh
from calibration.readers.ground import GroundAnswers, read_ground
from tests import stairs
from tests.scenes import corner_cameras

CAMERAS = corner_cameras((1280, 960))
VERTICES, FACES = stairs.quads()
SPOTS = np.array([*(stairs.middle_of(step, 0.5) for step in range(1, 9)), [-2, 0, 0], [1, 3, 0]])
SPOTS[:, 2] = stairs.height_at(*SPOTS.T[:2])


@pytest.fixture
def read(tmp_path):
    def reading(content, name="stairs.obj", cameras=CAMERAS, **answers):
        (tmp_path / name).write_bytes(content)
        return read_ground(tmp_path / name, cameras, GroundAnswers(**answers))

    return reading


@pytest.fixture
def ground(read):
    return read(stairs.as_obj(VERTICES, FACES))


def by_trimesh(kind, **options):
    content = trimesh.Trimesh(VERTICES, FACES).export(file_type=kind, **options)
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obj", by_trimesh("obj")),
        ("a.ply", by_trimesh("ply")),
        ("a.ply", by_trimesh("ply", encoding="ascii")),
        ("A.PLY", b"\xef\xbb\xbf" + by_trimesh("ply", encoding="ascii").replace(b"\n", b"\r\n")),
        ("a.obj", b"\xef\xbb\xbf# caf\xe9\r\n" + stairs.as_obj(VERTICES, FACES[:, ::-1]).replace(b"\n", b"\r\n")),
        ("a.ply", stairs.as_ply(VERTICES, FACES)),
    ],
    ids=["obj", "binary", "text", "from Windows", "quads facing down", "doubles"],
)
def test_a_mesh_gives_the_height_of_each_step_however_it_was_saved(read, name, content):
    ground = read(content, name)
    assert ground.heights(SPOTS) == pytest.approx(SPOTS[:, 2], abs=1e-3)
    assert Ground.from_bytes(ground.to_bytes()).to_bytes() == ground.to_bytes()


def test_a_pixel_is_cast_onto_the_step_that_it_shows(ground):
    for camera in on_ground(CAMERAS, ground)[::3]:
        seen = SPOTS[:-1] if camera.centre[1] < 0 else SPOTS
        points, hits = camera.cast_to_ground(camera.project(seen)[0])
        assert hits.all()
        assert points == pytest.approx(seen, abs=2e-3)


def test_rays_meet_the_relief_where_they_meet_the_mesh(ground):
    rng, start = np.random.default_rng(0), CAMERAS[0].centre
    x, y = rng.uniform([-0.5, -1.8], [3.4, 1.8], (300, 2)).T
    directions = np.c_[x, y, stairs.height_at(x, y)] - start
    # These rays pass over no higher step, so each meets the mesh at the point that it aims for.
    clear = [(ray[2] >= stairs.height_at(*ray[:2]) - 1e-9).all() for ray in _along(start, directions)]
    points, hits = ground.cast(start, directions / np.linalg.norm(directions, axis=1, keepdims=True))
    assert hits.all()
    assert np.abs(points - start - directions)[clear, :2].max() < 0.04
    assert sum(clear) > 200


def _along(start, directions):
    return start[:, None] + directions[:, :, None] * np.linspace(0, 1, 2000)


def test_between_keyframes_feet_follow_the_steps(ground):
    ends = Cuboids(np.array([[-2.0, 0, 0], [3, 0, 1.02]]), np.ones((2, 3)), np.zeros(2))
    between = ends.interpolated(np.array([0.0, 5]), np.array([0.5, 1.55, 2.45, 4]), ground)
    assert between.position[:, 2] == pytest.approx([0, 0.17, 0.68, 1.02])


def test_a_scan_loses_its_ceiling_walls_and_furniture(read):
    room = trimesh.creation.box(bounds=[[-8, -8, 0], [8, 8, 4.5]])
    table = trimesh.creation.box(bounds=[[-3, -1, 0.7], [-1.8, 0.6, 0.75]])
    scan = trimesh.util.concatenate([room, table, trimesh.Trimesh(VERTICES, FACES)])
    assert read(scan.export(file_type="ply"), "scan.ply").heights(SPOTS) == pytest.approx(SPOTS[:, 2], abs=1e-3)


def test_a_site_at_map_coordinates_keeps_its_steps(read):
    far = np.array([178350.0, 211106, 0])
    cameras = [camera.moved(np.zeros(3), far) for camera in CAMERAS]
    ground = read(stairs.as_ply(VERTICES + far, FACES), "a.ply", cameras)
    assert ground.heights(SPOTS + far) == pytest.approx(SPOTS[:, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("vertices", "option", "answer"),
    [(VERTICES * 1000, "units", "mm"), (VERTICES[:, [0, 2, 1]] * [1, 1, -1], "up", "y")],
    ids=["millimetres", "y up"],
)
def test_another_unit_or_axis_is_asked_about_and_not_guessed(read, vertices, option, answer):
    with pytest.raises(OpenQuestion) as asked:
        read(stairs.as_obj(vertices, FACES))
    assert asked.value.to_json()["option"] == f"ground_{option}"
    answered = read(stairs.as_obj(vertices, FACES), **{option: answer})
    assert answered.heights(SPOTS) == pytest.approx(SPOTS[:, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", b"solid", ".ply or an .obj"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\n", "point cloud"),
        ("a.obj", b"v 0 0 0\nv 1,5 0 0\n", "a point for decimals"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n", "cut off"),
        ("a.obj", b"v 0 0 0\nv 1 0 nan\nv 0 1 0\nf 1 2 3", "not finite"),
        ("a.ply", by_trimesh("ply")[:-20], "cut off"),
        ("a.ply", by_trimesh("ply", encoding="ascii").replace(b"property list", b"?"), "damaged"),
        ("a.ply", b"ply\nformat ascii 1.0\nelement face 99999999999\nend_header\n", "at most 2,000,000"),
        ("a.obj", stairs.as_obj(VERTICES + np.array([900, 0, 0]), FACES), "calibration's coordinates"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_an_objs_relative_indices_count_back_from_their_own_line(tmp_path):
    lower, upper = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n", "v\t0 0 1 # top\nv 4 0 1\nv 0 4 1\nf\t-3 -2 -1\n"
    (path := tmp_path / "two.obj").write_text(lower + upper)
    assert mesh.read(path).faces.tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_floor_of_one_bent_face_keeps_its_well(tmp_path):
    corners = np.array([[4, 1, 0], [1, 1, 0], [1, 4, 0], [0, 4, 0], [0, 0, 0], [4, 0, 0]], float)
    (path := tmp_path / "l.obj").write_bytes(stairs.as_obj(corners, np.arange(6)[None]))
    read = mesh.read(path)
    assert trimesh.Trimesh(read.vertices, read.faces).area == pytest.approx(7)
