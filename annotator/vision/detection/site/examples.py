"""Cutting a site detector's training examples out of the tiles that it will search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from annotator.data.classes import PERSON
from annotator.vision.costs import SITE_TILING
from annotator.vision.detection.boxes import areas, share_inside, sizes
from annotator.vision.detection.places import PlacesByLabel, cameras_with
from annotator.vision.detection.search import Search
from annotator.vision.detection.site.pasting import Crowd
from annotator.vision.detection.site.targets import IGNORED, Targets
from annotator.vision.detection.tiles import BLANK, Tiles, resized
from annotator.vision.progress import Progress, reporting
from annotator.vision.reid.samples import Pictures
from calibration.arrays import Floats, Ints, Names, Picture

SIDE_PX = 160
_SHARE_ON_PEOPLE, _SHARE_PASTED = 0.8, 0.8
_EXAMPLES_A_PASTING = 5
_BACKGROUND_PICTURES = 9
_MOST_ZOOM, _MOST_STRETCH = 1.3, 1.1
# Of a person, at least this much must be in the example. Less is ignored.
_LEAST_SHOWN = 0.3


@dataclass(frozen=True)
class Example:
    # As a JPEG, so that ten thousand take 100 MB.
    encoded: Picture
    corners: Floats
    weight: Floats
    label: Names

    @property
    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(self.encoded, cv2.IMREAD_COLOR_RGB))


def examples_from(
    clips: Sequence[Ints],
    emphasis: Floats,
    pictures: Pictures,
    places: Sequence[Floats],
    others: Sequence[PlacesByLabel],
    targets: Targets,
    count: int,
    progress: Progress,
) -> list[Example]:
    """About `count`, from runs of frames. A picture gives more the more boxes it has, times its frame's emphasis."""
    frames, cameras = np.concatenate(clips), cameras_with(places, others)
    people, shares = targets[targets.weight > IGNORED], np.full((len(places), len(frames)), 2.0)
    np.add.at(shares, (people.camera, np.searchsorted(frames, people.frame)), 1)
    shares *= emphasis * count / (shares[cameras] * emphasis).sum()
    return [
        example
        for camera in reporting(progress, "Cutting examples", cameras)
        for example in _examples_of_camera(
            clips,
            partial(pictures, camera),
            places[camera],
            others[camera],
            targets[targets.camera == camera],
            shares[camera],
        )
    ]


def _examples_of_camera(
    clips: Sequence[Ints],
    read: Callable[[int], Picture | None],
    places: Floats,
    others: PlacesByLabel,
    targets: Targets,
    each: Floats,
) -> Iterator[Example]:
    rng, counts = np.random.default_rng(0), dict(zip(np.concatenate(clips).tolist(), each, strict=True))
    spread = [*counts][:: -(-len(counts) // _BACKGROUND_PICTURES)]
    if not (backgrounds := [picture for frame in spread if (picture := read(frame)) is not None]):
        return
    crowd = Crowd(backgrounds, places, rng)
    for clip in rng.permutation(len(clips)):
        search = Search(places, others, backgrounds[0].shape[1::-1], SITE_TILING)
        for frame in clips[clip].tolist():
            if (picture := read(frame)) is not None:
                tiles, own = search.tiles_in(picture), targets[targets.frame == frame]
                crowd.learn(picture, own)
                count = rng.poisson(counts[frame])
                for start in range(0, count if len(tiles) else 0, _EXAMPLES_A_PASTING):
                    shown = crowd.pasted_into(picture, own) if rng.random() < _SHARE_PASTED else (picture, own)
                    yield from _examples_in(
                        *shown, tiles, search.people_tiles, min(count - start, _EXAMPLES_A_PASTING), rng
                    )


def _examples_in(
    picture: Picture, targets: Targets, tiles: Tiles, people_tiles: int, count: int, rng: np.random.Generator
) -> list[Example]:
    """Most are around an object. The others are anywhere in a tile."""
    is_person = targets.label[:, None] == PERSON
    sought = np.where(is_person, np.arange(len(tiles)) < people_tiles, tiles.suit(targets.corners, SITE_TILING))
    shown = sought & (share_inside(targets.corners, tiles.corners) > 0.5)
    person, tile = np.nonzero(shown & (targets.weight[:, None] > 0))
    # People who overlap are the hard ones.
    examples, crowding = [], (share_inside(targets.corners[person], targets.corners) > 0.2).sum(axis=1).clip(1, 3)
    for _ in range(count):
        if len(person) and rng.random() < _SHARE_ON_PEOPLE:
            pair = rng.choice(len(person), p=crowding / crowding.sum())
            chosen, around = tile[pair], targets.corners[person[pair]]
        else:
            chosen = rng.choice(len(tiles), p=tiles.pixels / tiles.pixels.sum())
            around = tiles.corners[chosen]
        scale = tiles.scale[chosen] * _MOST_ZOOM ** rng.uniform(-1, 1) * _MOST_STRETCH ** rng.uniform(-1, 1, 2)
        # Half go on beyond the tile, where a whole example's worth of picture teaches more than a blank edge.
        bounds = tiles.corners[chosen] if rng.random() < 0.5 else np.array([0.0, 0, *picture.shape[1::-1]])
        middle = around[:2] + sizes(around) * rng.uniform(0.2, 0.8, 2) + rng.uniform(-0.2, 0.2, 2) * SIDE_PX / scale
        origin = np.maximum(np.minimum(middle - SIDE_PX / 2 / scale, bounds[2:] - SIDE_PX / scale), bounds[:2])
        window = np.r_[np.floor(origin), np.ceil(np.minimum(origin + SIDE_PX / scale, bounds[2:]))]
        own = replace(targets, weight=np.where(sought[:, chosen], targets.weight, IGNORED))
        examples.append(_cut(picture, window, scale, own, rng))
    return examples


def _cut(picture: Picture, window: Floats, scale: Floats, targets: Targets, rng: np.random.Generator) -> Example:
    left, top, right, bottom = window.astype(int)
    width, height = size = np.clip(sizes(window) * scale, 1, SIDE_PX).astype(np.int64)
    # The light at a site changes over a day.
    gain = rng.uniform(0.75, 1.25) * rng.uniform(0.93, 1.07, 3)
    tones = 255 * np.linspace(0, 1, 256)[:, None, None] ** rng.uniform(0.8, 1.25) * gain
    crop = np.full((SIDE_PX, SIDE_PX, 3), BLANK, np.uint8)
    crop[:height, :width] = cv2.LUT(resized(picture[top:bottom, left:right], size), tones.clip(0, 255).astype(np.uint8))
    shown = share_inside(targets.corners, window[None])[:, 0]
    corners = np.clip(
        (targets.corners - np.tile(window[:2], 2)) * np.tile(size / sizes(window), 2), 0, np.tile(size, 2)
    )
    if rng.random() < 0.5:
        crop[:height, :width] = crop[:height, width - 1 :: -1]
        corners[:, [0, 2]] = width - corners[:, [2, 0]]
    encoded = cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    kept = areas(corners) > 1
    weight = np.where(shown > _LEAST_SHOWN, targets.weight, IGNORED)
    return Example(encoded, corners[kept], weight[kept], targets.label[kept])
