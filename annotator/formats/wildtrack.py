"""The layout of Wildtrack and MultiviewX: `calibrations`, `Image_subsets/C<n>` and `annotations_positions`."""

from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from annotator.data.tables import Tracks
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER, Whole
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.formats.tracks_csv import done_beside, left_out_beside
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.readers import wildtrack as calibrations
from calibration.readers.files import Mark, open_json
from calibration.region import Region

LABELS = "annotations_positions"
CONFIG = "config.json"
_states_a_grid = Mark((".json",), '"grid_(shape|cell)"')
CELL_M = 0.025
_SAMPLE = 50
# The format holds no size. This one reproduces the left, right and top of the data set's boxes to a pixel.
PERSON_SIZE = (0.32, 0.32, 1.8)


class Grid(BaseModel, frozen=True):
    """What a positionID counts. An export from another site than the data sets' has its own `grid.json`."""

    x0: FiniteFloat
    y0: FiniteFloat
    columns: Annotated[int, Field(gt=0, le=MAX_WHOLE_NUMBER)]
    rows: Annotated[int, Field(gt=0, le=MAX_WHOLE_NUMBER)]
    cell_m: Annotated[FiniteFloat, Field(gt=0, le=100, exclude=True)] = CELL_M

    def covering(self, points: Floats) -> "Grid":
        """This grid if the points fit it, and otherwise one of their own."""
        cells = self.cells(points)
        if ((cells >= 0) & (cells < [self.columns, self.rows])).all():
            return self
        low, high = np.floor(points[:, :2].min(axis=0)), np.floor(points[:, :2].max(axis=0) + CELL_M) + 1
        columns, rows = np.rint((high - low) / CELL_M).astype(int).tolist()
        if max(columns, rows) > MAX_WHOLE_NUMBER:
            raise InputError("the labels lie too far apart for one Wildtrack grid")
        return Grid(x0=low[0], y0=low[1], columns=columns, rows=rows)

    @property
    def region(self) -> Region:
        return Region(self.x0, self.y0, self.x0 + self.columns * self.cell_m, self.y0 + self.rows * self.cell_m)

    def cells(self, points: Floats) -> Ints:
        # Rounded: truncating puts x = 0.3 in column 131, not 132.
        return np.asarray(np.rint((points[:, :2] - [self.x0, self.y0]) / self.cell_m), np.int64)

    def position_ids(self, points: Floats) -> Ints:
        return np.asarray(self.cells(points) @ [1, self.columns])

    def points(self, position_ids: Ints) -> Floats:
        rows, columns = np.divmod(position_ids, self.columns)
        return np.column_stack(
            [self.x0 + self.cell_m * columns, self.y0 + self.cell_m * rows, np.zeros(len(rows))]
        ).round(9)


WILDTRACK, MULTIVIEWX = Grid(x0=-3, y0=-9, columns=480, rows=1440), Grid(x0=0, y0=0, columns=1000, rows=640)


class _Config(BaseModel):
    """GMVD's `config.json`, in the calibration's unit."""

    grid_shape: tuple[Annotated[int, Field(gt=0, le=10**6)], Annotated[int, Field(gt=0, le=10**6)]]
    grid_cell: Annotated[FiniteFloat, Field(gt=0, le=100)] | None = None
    origin: tuple[FiniteFloat, FiniteFloat] | None = None

    def grid(self, usual: Grid) -> Grid:
        """Wildtrack lists x first, in centimetres, and MultiviewX lists y first."""
        (columns, rows), unit = (self.grid_shape, 0.01) if usual is WILDTRACK else (self.grid_shape[::-1], 1.0)
        x0, y0 = (each * unit for each in self.origin) if self.origin else (usual.x0, usual.y0)
        cell_m = self.grid_cell * unit if self.grid_cell else CELL_M
        return Grid(x0=x0, y0=y0, columns=columns, rows=rows, cell_m=cell_m)


class _View(BaseModel):
    viewNum: int
    xmin: float
    ymin: float
    xmax: float
    ymax: float


@dataclass(frozen=True)
class KnownDataset:
    """What a data set's files leave unsaid, and its documentation says."""

    grid: Grid
    fps: float
    mirrored: bool

    @property
    def region(self) -> Region:
        x0, y0, x1, y1 = astuple(self.grid.region)
        return Region(x0, -y1, x1, 0.0 - y0) if self.mirrored else self.grid.region


def site_of(folder: Path) -> KnownDataset | None:
    """None for a folder that is not in this layout."""
    if not calibrations.recognises(folder / "calibrations"):
        return None
    grid, fps = (MULTIVIEWX, 2.0) if calibrations.is_multiviewx(folder / "calibrations") else (WILDTRACK, 10.0)
    if (folder / "grid.json").exists():
        grid = open_json(folder / "grid.json").read(Grid)
    elif _states_a_grid(folder / CONFIG):
        grid = open_json(folder / CONFIG).read(_Config).grid(grid)
    return KnownDataset(grid, fps, calibrations.read(folder / "calibrations").mirrored)


def recognises_labels(path: Path) -> bool:
    return path.name == LABELS and path.is_dir()


def read_labels(folder: Path, target: Target) -> Labels:
    if not (site := site_of(folder.absolute().parent)):
        raise InputError(
            "keep it beside its calibrations folder, which tells Wildtrack's grid from MultiviewX's", folder
        )
    if any(each and each.video_timestamps for each in target.playback.recordings):
        raise InputError("these labels are numbered like the pictures in Image_subsets, not like a video", folder)

    class Person(BaseModel):
        personID: Whole
        positionID: Annotated[int, Field(ge=0, lt=site.grid.columns * site.grid.rows)]
        views: Any = None

    shape = TypeAdapter(list[Person])
    frames: dict[int, dict[int, int]] = {}
    sample: list[tuple[int, Any]] = []
    for path in sorted(folder.glob("[!.]*.json")):
        if not path.stem.isdecimal() or int(path.stem) > MAX_WHOLE_NUMBER or int(path.stem) in frames:
            raise InputError("a label file's name must be its frame number, and no other file's", path)
        document, positions = open_json(path), frames.setdefault(int(path.stem), {})
        for index, each in enumerate(document.read(shape)):
            if each.personID in positions:
                raise document.error(f"personID {each.personID} appears twice", index, "personID")
            positions[each.personID] = each.positionID
            if each.views and len(sample) < _SAMPLE:
                sample.append((each.positionID, each.views))
    _compare_with_boxes(sample, site, target)
    rows = [(frame, *person) for frame, people in frames.items() for person in people.items()]
    frame, person, position = np.array(rows, np.int64).reshape(-1, 3).T
    filed, listed = np.array(sorted(frames), np.int64), done_beside(folder.absolute(), None)
    done, covered = filed if listed is None else listed, np.union1d(filed, left_out_beside(folder.absolute()))
    if site.mirrored and np.array_equal(filed - 1, target.playback.instants.frame):
        target.notes.append("The labels count from 1 and the pictures from 0, so label N + 1 goes with picture N.")
        frame, done, covered = frame - 1, done - 1, covered - 1
    points = in_other_world(site.grid.points(position), site.mirrored)
    points = ground_of(target.playback.cameras).under(points)
    cuboids = Cuboids(points, np.tile(PERSON_SIZE, (len(rows), 1)), np.zeros(len(rows)))
    tracks = Tracks(frame, person, cuboids, np.ones(len(rows)))
    return Labels(tracks, done, covered_frames=covered)


def _compare_with_boxes(sample: list[tuple[int, Any]], site: KnownDataset, target: Target) -> None:
    """The files also have each person's boxes, which tell whether their grid is the one that was taken."""
    cameras = {each.name: each for each in target.playback.cameras if isinstance(each, Camera)}
    shape, apart = TypeAdapter(list[_View]), []
    for position, views in sample:
        feet = in_other_world(site.grid.points(np.array([position])), site.mirrored)
        with suppress(ValidationError):
            for view in shape.validate_python(views):
                if (camera := cameras.get(f"C{view.viewNum + 1}")) and (height := view.ymax - view.ymin) > 0:
                    pixel, visible = camera.project(camera.ground.under(feet)[0])
                    miss = np.hypot(*(pixel - [(view.xmin + view.xmax) / 2, view.ymax]))
                    apart.append(not visible or miss > height / 2)
    if 2 * sum(apart) > len(apart):
        grid = site.grid
        target.notes.append(
            f"Check the labels: most do not stand in their own boxes. positionID was read as a grid of {grid.columns}"
            f" by {grid.rows} cells from ({grid.x0:g}, {grid.y0:g}) m. A grid.json or {CONFIG} can state another."
        )


def in_other_world(points: Floats, mirrored: bool) -> Floats:
    """From the source's world to ours, or back."""
    return points * calibrations.MIRROR if mirrored else points
