"""What a person has marked in the pictures, and how each camera is to be solved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from calibration.camera import AnyCamera
from calibration.errors import InputError

PointKind = Literal["floor", "raised", "person"]
# Along and across are two directions of the floor at right angles, such as a tiling's. Each view chooses its own.
Direction = Literal["any", "upright", "along", "across"]
LensChoice = Literal["opencv", "fisheye", "present"]
Pixel = tuple[float, float]


@dataclass(frozen=True)
class Point:
    """One spot of the world. A person is a spot of the floor with a head straight above it."""

    id: int
    kind: PointKind = "floor"
    # By camera.
    pixels: dict[str, Pixel] = field(default_factory=dict)
    heads: dict[str, Pixel] = field(default_factory=dict)
    # At most one of: typed metres, a pixel of the floor plan, a point of the cloud.
    world: tuple[float, float, float] | None = None
    plan: Pixel | None = None
    cloud: tuple[float, float, float] | None = None
    # A person's, if it was measured.
    height: float | None = None
    # When a person stood there, in seconds, so that the page can show that moment again.
    time: float | None = None


@dataclass(frozen=True)
class Line:
    id: int
    camera: str
    direction: Direction
    pixels: list[Pixel]


@dataclass(frozen=True)
class Length:
    start: int
    end: int
    metres: float


@dataclass(frozen=True)
class MeasuredLens:
    """From a checkerboard, for pictures of the camera's size."""

    model: Literal["opencv", "fisheye"]
    K: list[list[float]]
    dist: list[float]


@dataclass(frozen=True)
class Setting:
    # The camera stays as it is, and the points that it sees tie the others to its world.
    keep: bool = False
    # The model to solve, or the lens that it has now. `board` goes before that, and `like` before both.
    lens: LensChoice = "opencv"
    board: MeasuredLens | None = None
    # Another camera, whose lens this one shares.
    like: str | None = None
    # A pixel's width over its height, at which a solved lens's fy / fx starts. None is as the recording states it.
    pixel_aspect: float | None = None


@dataclass(frozen=True)
class Marks:
    points: list[Point] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    lengths: list[Length] = field(default_factory=list)
    settings: dict[str, Setting] = field(default_factory=dict)

    def setting(self, name: str) -> Setting:
        return self.settings.get(name, Setting())

    def check(self, cameras: Sequence[AnyCamera]) -> None:
        """Refuses marks that contradict themselves or these cameras. Unfinished ones are fine."""
        sizes = {camera.name: (camera.width, camera.height) for camera in cameras}
        clicks = [click for point in self.points for click in (*point.pixels.items(), *point.heads.items())]
        clicks += [(line.camera, pixel) for line in self.lines for pixel in line.pixels]
        likes = {name: setting.like for name, setting in self.settings.items() if setting.like}
        named = {*dict(clicks), *self.settings, *likes.values(), *(line.camera for line in self.lines)}
        if unknown := named - set(sizes):
            raise InputError(f"there is no camera {min(unknown)[:100]}")
        for name, pixel in clicks:
            if not all(-1 <= value <= side for value, side in zip(pixel, sizes[name], strict=True)):
                raise InputError(f"a mark at {pixel[0]:.0f}, {pixel[1]:.0f} lies outside the picture of {name}")
        for name, like in likes.items():
            if like in likes or sizes[name] != sizes[like]:
                raise InputError(f"{name} can only share the own lens of another camera with pictures of its size")
        ids = {point.id for point in self.points}
        if len(ids) < len(self.points) or len({line.id for line in self.lines}) < len(self.lines):
            raise InputError("two marks have the same id")
        if any(each.start == each.end or not {each.start, each.end} <= ids for each in self.lengths):
            raise InputError("a length must join two different points")
