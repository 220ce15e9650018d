from xml.etree import ElementTree

import numpy as np


def miss(camera, points, pixels):
    """The largest distance in pixels between where the points land and where they should."""
    found, visible = camera.project(points)
    assert visible.all()
    return np.linalg.norm(found - pixels, axis=-1).max()


def lens_miss(camera, points_in_camera, pixels):
    distorted = camera.lens.distort(points_in_camera[:, :2] / points_in_camera[:, 2:])[0]
    return np.abs(distorted @ camera.K[:2, :2].T + camera.K[:2, 2] - pixels).max()


def tsai_rays(path):
    """Pixels all over the picture, and a world point in metres on each one's ray, by Tsai's own equations."""
    v = {key: float(text) for child in ElementTree.parse(path).getroot() for key, text in child.attrib.items()}
    pixels = np.stack(np.meshgrid(np.linspace(0, v["width"], 30), np.linspace(0, v["height"], 30)), -1).reshape(-1, 2)
    sensor = (pixels - [v["cx"], v["cy"]]) * [v["dpx"] / v["sx"], v["dpy"]]
    bend = v["kappa1"] * (sensor**2).sum(axis=1, keepdims=True)
    rays = np.column_stack([sensor * (1 + bend), np.full(len(sensor), v["focal"])])
    (cx, cy, cz), (sx, sy, sz) = (turn([v["rx"], v["ry"], v["rz"]]) for turn in (np.cos, np.sin))
    rotation = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]]) @ [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]
    rotation = rotation @ [[1, 0, 0], [0, cx, -sx], [0, sx, cx]]
    # The model itself turns back at a bend of -1/3; this is 98 % of that radius.
    holds = bend[:, 0] > -0.32
    return ((rays * 2000 - [v["tx"], v["ty"], v["tz"]]) @ rotation / 1000)[holds], pixels[holds]
