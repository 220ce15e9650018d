"""The triangles of a PLY or OBJ file, in float64."""

import io
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from calibration.arrays import Floats, Ints
from calibration.errors import InputError

SUFFIXES = (".ply", ".obj")
MOST_BYTES = 200 * 2**20
MOST_TRIANGLES = 2_000_000
_MOST_CORNERS = 1000
_TOO_MANY = f"a ground may have at most {MOST_TRIANGLES:,} triangles; simplify the mesh first"


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    # (n, 3) rows of `vertices`.
    faces: Ints
    # The step between the numbers that the file could have held, at its largest coordinate.
    resolution: float = 0.0

    @classmethod
    def from_ply(cls, content: bytes) -> "Mesh":
        """From what `to_ply` wrote."""
        vertices, corners, _ = _ply(content, Path("ground.ply"))
        return cls(vertices, corners.reshape(-1, 3))

    def to_ply(self) -> bytes:
        """In doubles. trimesh writes floats, which at map coordinates are centimetres apart."""
        header = (
            f"ply\nformat binary_little_endian 1.0\ncomment metres, z up\nelement vertex {len(self.vertices)}\n"
            "property double x\nproperty double y\nproperty double z\n"
            f"element face {len(self.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        faces = np.empty(len(self.faces), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, self.faces
        return header.encode() + self.vertices.astype("<f8").tobytes() + faces.tobytes()


def read(path: Path) -> Mesh:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError("a ground's mesh is a .ply or an .obj file", path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"the file is larger than the limit of {MOST_BYTES // 2**20} MB; simplify the mesh", path)
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise InputError(str(error.strerror).lower(), path) from error
    stored, corners, counts = (_ply if path.suffix.lower() == ".ply" else _obj)(content, path)
    vertices = stored.astype(float)
    if not len(counts):
        raise InputError("it has no faces. If it is a point cloud, make a mesh of it first", path)
    if (counts - 2).sum() > MOST_TRIANGLES:
        raise InputError(_TOO_MANY, path)
    if not 3 <= counts.min() <= counts.max() <= _MOST_CORNERS:
        raise InputError(f"a face must have 3 to {_MOST_CORNERS:,} corners", path)
    if not 0 <= corners.min() <= corners.max() < len(vertices):
        raise InputError(f"a face names a vertex that is not among its {len(vertices):,}; is the file cut off?", path)
    if not (np.abs(vertices) < 1e12).all():
        raise InputError("a vertex's coordinates are not finite numbers", path)
    return Mesh(vertices, _triangles(vertices, corners, counts), float(np.spacing(np.abs(stored).max())))


def _ply(content: bytes, path: Path) -> tuple[Floats, Ints, Ints]:
    # It takes a third of a second to import, and most processes never read a mesh.
    from trimesh.exchange.ply import load_ply

    header, end, body = content.partition(b"end_header")
    if not (end and header.lstrip().lower().startswith(b"ply")):
        raise InputError("this is not a PLY file, or its header is cut off", path)
    counts = {name: int(count) for name, count in re.findall(rb"element\s+(\w+)\s+(\d{1,18})", header)}
    if counts.get(b"face", 0) > MOST_TRIANGLES:
        raise InputError(_TOO_MANY, path)
    if not counts.get(b"face"):
        return np.empty((0, 3)), np.empty(0, np.int64), np.empty(0, np.int64)
    header = b"".join(line.strip() + b"\n" for line in header.splitlines() if re.match(rb"\s*(ply|for|ele|pro)", line))
    if is_text := b"format ascii" in header:
        # Text may have more digits than the type that it names.
        header = re.sub(rb"property\s+float(32)?\s", b"property double ", header)
        body = b"\n" + b"".join(line + b"\n" for line in body.splitlines() if line.strip())
    try:
        loaded = load_ply(io.BytesIO(header + end + body), fix_texture=False, skip_materials=True)
        table = loaded["metadata"]["_ply_raw"]["face"]["data"]
        names = table if is_text else table.dtype.names
        faces = table["vertex_index" if "vertex_index" in names else "vertex_indices"]
        faces = faces if is_text else faces["f1"]
        if len(faces) != counts[b"face"] or len(loaded["vertices"]) != counts[b"vertex"]:
            raise ValueError
        if faces.ndim == 2:
            return loaded["vertices"], faces.ravel().astype(np.int64), np.full(len(faces), faces.shape[1])
        return loaded["vertices"], np.concatenate(faces).astype(np.int64), np.array([*map(len, faces)])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, UnboundLocalError):
        mixed = "" if is_text else ", or it mixes triangles with other faces: export it as triangles"
        raise InputError(f"what it holds is not what its header says. It is cut off or damaged{mixed}", path) from None


def _obj(content: bytes, path: Path) -> tuple[Floats, Ints, Ints]:
    """Not trimesh's reader, which gives a wrong ground without an error.

    It fills in the stairwell of an L-shaped floor, counts relative indices from the file's end, skips lines with
    tabs, and drops a face that is cut off.
    """
    coordinates, corners, counts = array("d"), array("q"), array("q")
    for line, text in enumerate(re.sub(rb"\\\r?\n", b" ", content).splitlines(), start=1):
        kind, *words = text.partition(b"#")[0].split() or [b""]
        try:
            if kind == b"v":
                x, y, z = map(float, words[:3])
                coordinates.extend((x, y, z))
            elif kind == b"f":
                numbers = [int(word.partition(b"/")[0]) for word in words]
                corners.extend(number - 1 if number >= 0 else len(coordinates) // 3 + number for number in numbers)
                counts.append(len(numbers))
        except (ValueError, OverflowError):
            form = "v X Y Z, with a point for decimals" if kind == b"v" else "f and the numbers of its vertices"
            raise InputError(f"this is not {form}", path, line) from None
        if len(counts) > MOST_TRIANGLES:
            raise InputError(_TOO_MANY, path)
    return np.array(coordinates).reshape(-1, 3), np.array(corners), np.array(counts)


def _triangles(vertices: Floats, corners: Ints, counts: Ints) -> Ints:
    """Convex faces are cut into fans, and the others along their own outline."""
    parts, starts = [], np.cumsum(counts) - counts
    for count in np.unique(counts).tolist():
        faces = corners[starts[counts == count, None] + np.arange(count)]
        fans = faces[:, [[0, corner, corner + 1] for corner in range(1, count - 1)]]
        if count > 3:
            normals = np.cross(*(vertices[fans[..., corner]] - vertices[fans[..., 0]] for corner in (1, 2)))
            whole = normals.sum(axis=1)
            folded = (np.einsum("ntk,nk->nt", normals, whole) < -1e-9 * (whole**2).sum(axis=1)[:, None]).any(axis=1)
            parts += [
                np.reshape([*_ears(vertices, *each)], (-1, 3))
                for each in zip(faces[folded], whole[folded], strict=True)
            ]
            fans = fans[~folded]
        parts.append(fans.reshape(-1, 3))
    return np.concatenate(parts).astype(np.int64)


def _ears(vertices: Floats, face: Ints, normal: Floats) -> Iterable[Sequence[int]]:
    flat = np.delete(vertices[face], np.abs(normal).argmax(), axis=1)
    outline = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    for triangle in shapely.get_parts(shapely.constrained_delaunay_triangles(outline)):
        points = shapely.get_coordinates(triangle)[:3]
        yield face[np.linalg.norm(flat - points[:, None], axis=2).argmin(axis=1)].tolist()
