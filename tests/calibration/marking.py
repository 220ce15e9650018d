"""Simulated cameras, and the marks that a person would make in their pictures."""

import numpy as np

from calibration.camera import Camera, UnplacedCamera
from calibration.lens import FisheyeLens, OpenCVLens
from calibration.solving.marks import Line, Marks, Point, Setting

SIZE = (1920, 1080)


def random_camera(rng, fisheye=False, name="C1", bearing=None):
    """3 to 7 m up, 8 to 14 m from the origin and looking near it, with a lens that is a little off every ideal."""
    bearing, reach = rng.uniform(0, 2 * np.pi) if bearing is None else bearing, rng.uniform(8, 14)
    centre = (reach * np.cos(bearing), reach * np.sin(bearing), rng.uniform(3, 7))
    k1 = rng.uniform(-0.25, 0.03)
    lens = FisheyeLens([k1 / 5, 0.01, 0, 0]) if fisheye else OpenCVLens([k1, 0.6 * k1**2, 0, 0])
    focal = rng.uniform(800, 1000) if fisheye else rng.uniform(1000, 2200)
    target = [*rng.uniform(-1, 1, 2), 0]
    camera = Camera.looking_at(name, centre=centre, target=target, size=SIZE, focal=focal, lens=lens)
    camera.K[:2, 2] += rng.normal(0, 20, 2)
    camera.K[1, 1] *= rng.normal(1, 0.01)
    return camera.moved(rng.normal(0, 0.03, 3), np.zeros(3))


def unplaced(cameras):
    return [UnplacedCamera(camera.name, camera.width, camera.height) for camera in cameras]


def spots_seen(rng, camera, count, top=0.0):
    """Spread over the picture, within 25 m, from the floor up to `top`."""
    spots = []
    while len(spots) < count:
        spot, hits = camera.cast_to_ground(rng.uniform(0.03, 0.97, 2) * SIZE, rng.uniform(0, top))
        if hits and np.linalg.norm(spot - camera.centre) < 25:
            spots.append(spot)
    return np.array(spots)


def clicks(rng, cameras, spot, noise_px=1.0):
    seen = {camera.name: (camera, *camera.project(spot)) for camera in cameras}
    return {
        name: tuple((pixel + rng.normal(0, noise_px, 2)).clip(0, [camera.width - 1, camera.height - 1]).tolist())
        for name, (camera, pixel, exists) in seen.items()
        if exists and camera.in_picture(pixel)
    }


def line(rng, number, camera, direction, start, end):
    seen = [clicks(rng, [camera], spot, 0.5) for spot in np.linspace(start, end, 9)]
    return Line(number, camera.name, direction, [each[camera.name] for each in seen if each])


def surveyed(rng, camera, top):
    """20 points with typed coordinates and 1 px of noise. Points 1 and 2 are clicked 30 to 300 px from their spots."""
    spots = spots_seen(rng, camera, 20, top)
    points = [Point(i + 1, pixels=clicks(rng, [camera], spot), world=tuple(spot)) for i, spot in enumerate(spots)]
    for point in points[:2]:
        pixel = np.array(point.pixels[camera.name])
        inwards = np.array(SIZE) / 2 + rng.normal(0, 100, 2) - pixel
        point.pixels[camera.name] = tuple(pixel + rng.uniform(30, 300) * inwards / np.linalg.norm(inwards))
    return Marks(points, settings={camera.name: Setting(lens=camera.lens.model)}), spots[2:]


def misses_px(rng, true, found, spots):
    """At 300 places within the hull of `spots`."""
    inside = np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], 300), spots[rng.integers(len(spots), size=(300, 3))])
    return np.linalg.norm(true.project(inside)[0] - found.project(inside)[0], axis=1)
