import { describe, expect, test } from "vitest";
import vectors from "../../../fixtures/projection.json";
import { at, LEVEL_CAMERA } from "../testing/scene";
import { Camera, type CameraRecord } from "./camera";
import { cornersAt, degrees, interpolate, radians, wrapAngle } from "./cuboid";
import { Overhead } from "./overhead";
import type { ImagePoint, WorldPoint } from "./points";
import { Viewport } from "./viewport";

const world = ([x = NaN, y = NaN, z = NaN]: number[] = []) => ({ x, y, z });
const pixel = ([u = NaN, v = NaN]: number[] = []) => ({ u, v });
const pixelsApart = (a: ImagePoint | null | undefined, b: ImagePoint) => (a ? Math.hypot(a.u - b.u, a.v - b.v) : NaN);
const metresApart = (a: WorldPoint | null | undefined, b: WorldPoint) =>
  a ? Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z) : NaN;

describe.each(vectors.cases)("OpenCV's vectors for $camera.name", ({ camera: record, points, cuboids, boxes }) => {
  const camera = new Camera(record as CameraRecord);

  test("points project to within 0.01 px, and are cast back", () => {
    for (const point of points) {
      const expected = world(point.world);
      expect(pixelsApart(camera.project(expected), pixel(point.pixel))).toBeLessThan(0.01);
      expect(metresApart(camera.castToLevel(pixel(point.pixel), expected.z), expected)).toBeLessThan(1e-5);
    }
  });

  test("a cuboid's corners are where equation 3.4 puts them", () => {
    for (const { cuboid, corners, pixels } of cuboids) {
      [...cornersAt(cuboid, 0), ...cornersAt(cuboid, cuboid.height)].forEach((corner, index) => {
        expect(metresApart(corner, world(corners[index]))).toBeLessThan(1e-8);
        expect(pixelsApart(camera.project(corner), pixel(pixels[index]))).toBeLessThan(0.01);
      });
    }
  });

  test("a box gives the position and height of the person in it", () => {
    for (const { box, position, height } of boxes) {
      const [left, top, across, down] = box as [number, number, number, number];
      const u = left + across / 2;
      const feet = camera.castToGround({ u, v: top + down });
      expect(metresApart(feet, world(position))).toBeLessThan(1e-4);
      expect(feet && camera.heightAbove(feet, { u, v: top })).toBeCloseTo(height, 4);
    }
  });
});

const atOrigin = (dist: number[]) =>
  new Camera({
    ...LEVEL_CAMERA,
    dist,
    R: [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ],
    t: [0, 0, 0],
  });

describe("outside a formula's domain", () => {
  const barrel = atOrigin([-0.3, 0, 0, 0]);

  test("a point behind the camera is not visible", () => {
    expect(atOrigin([]).project(world([1, 0.5, -5]))).toBeNull();
  });

  test("an edge through the camera's plane is clipped at the near plane", () => {
    const [start, end] = atOrigin([]).projectEdge(world([0.2, 0.1, 1]), world([0.2, 0.1, -1]), 2);
    expect(pixelsApart(start, pixel([1160, 640]))).toBeLessThan(0.01);
    expect(pixelsApart(end, pixel([2960, 1540]))).toBeLessThan(0.01);
  });

  test("a point past the fold does not come back into the picture", () => {
    expect(barrel.lens.foldRadius).toBeCloseTo(1.0541, 2);
    expect(pixelsApart(barrel.project(world([0.5, 0, 1])), pixel([1422.5, 540]))).toBeLessThan(0.01);
    expect(barrel.project(world([1.7, 0, 1]))).toBeNull();
  });

  test("undistortion converges near the fold, and fails past it", () => {
    const ray = barrel.ray(pixel([1652.7875, 540]));
    expect(ray && ray.direction.x / ray.direction.z).toBeCloseTo(0.95, 6);
    expect(barrel.ray(pixel([1800, 540]))).toBeNull();
  });

  test("a pixel above the horizon meets no ground", () => {
    expect(new Camera(LEVEL_CAMERA).castToGround(pixel([960, 500]))).toBeNull();
  });
});

test("skew shears the picture, both ways", () => {
  const camera = new Camera({
    ...LEVEL_CAMERA,
    K: [
      [1000, 50, 960],
      [0, 1000, 540],
      [0, 0, 1],
    ],
  });
  expect(pixelsApart(camera.project(world([1, 10, 0])), pixel([1070, 740]))).toBeLessThan(1e-9);
  expect(metresApart(camera.castToGround(pixel([1070, 740])), world([1, 10, 0]))).toBeLessThan(1e-7);
});

test("a straight edge bends with the lens", () => {
  const [start, middle] = atOrigin([-0.3, 0, 0, 0]).projectEdge(world([-0.5, 0.4, 1]), world([0.5, 0.4, 1]), 3);
  expect(start?.v).toBeCloseTo(540 + 400 * (1 - 0.3 * 0.41));
  expect(middle?.v).toBeCloseTo(540 + 400 * (1 - 0.3 * 0.16));
});

test("yaw interpolates the short way across 180 degrees", () => {
  const [a, b] = [at(0, { yaw: radians(170) }), at(0, { yaw: radians(-170) })];
  const yaws = [0.25, 0.5, 0.75].map((share) => Math.round(degrees(interpolate(a, b, share).yaw)));
  expect(yaws).toEqual([175, 180, -175]);
  expect(wrapAngle(-Math.PI)).toBe(Math.PI);
});

describe("a viewport", () => {
  const viewport = new Viewport(new Camera(LEVEL_CAMERA), { width: 480, height: 400 });

  test("centres the picture in its pane", () => {
    expect(viewport.pictureRect).toEqual({ left: 0, top: 65, width: 480, height: 270 });
  });

  test("shows a picture with wide pixels as it shows the same view with square ones", () => {
    const [[fx = 0, , cx = 0] = [], ...rest] = LEVEL_CAMERA.K ?? [];
    const camera = new Camera({ ...LEVEL_CAMERA, width: 960, K: [[fx / 2, 0, (cx - 0.5) / 2], ...rest] });
    const [anchor, to] = [
      { left: 300, top: 220 },
      { left: 900, top: 200 },
    ];
    const [square, wide] = [viewport, new Viewport(camera, viewport.size)].map((whole) => {
      const zoomed = new Viewport(whole.projection, whole.size, whole.zoomed(4, anchor));
      const panned = new Viewport(whole.projection, whole.size, zoomed.panned(anchor, to));
      return [whole, zoomed, panned].map((each) => [each.pictureRect, each.project({ x: 1, y: 9, z: 0 })]);
    });
    const rounded = (_: string, value: unknown) => (typeof value === "number" ? Math.round(value * 1e3) : value);
    expect(JSON.stringify(wide, rounded)).toBe(JSON.stringify(square, rounded));
  });

  test("zooms about the pointer", () => {
    const anchor = { left: 300, top: 220 };
    const zoomed = new Viewport(viewport.projection, viewport.size, viewport.zoomed(4, anchor));
    expect(zoomed.scale).toBe(1);
    expect(pixelsApart(zoomed.imageFromScreen(anchor), viewport.imageFromScreen(anchor))).toBeLessThan(1e-9);
  });

  test("shows a person whose feet are below the picture, but nobody behind the camera", () => {
    expect(viewport.projection.project(at(0, { y: 2 }))?.v).toBeGreaterThan(1080);
    expect(viewport.wireframe(at(0, { y: 2 }))).not.toBeNull();
    expect(viewport.wireframe(at(0, { y: -2 }))).toBeNull();
  });
});

test.each([12, 60])("the map of a site %i m long keeps millimetres far from the origin, and is no mirror", (length) => {
  const map = new Overhead({ x0: 178340, y0: 211100, x1: 178360, y1: 211100 + length }, length > 20);
  const point = world([178350.001, 211106.002, 0]);
  expect(metresApart(map.castToGround(map.project(point), 0), point)).toBeLessThan(1e-9);
  const [origin, east, north] = [
    map.project(point),
    map.project({ ...point, x: point.x + 1 }),
    map.project({ ...point, y: point.y + 1 }),
  ];
  const turn = (east.u - origin.u) * (north.v - origin.v) - (east.v - origin.v) * (north.u - origin.u);
  expect(turn).toBeLessThan(0);
});
