import { expect, test } from "vitest";
import { overlaps } from "../../geometry/points";
import { layOut } from "./layout";

const AREA = { width: 1086, height: 604 };
const ASPECTS = { camera: 16 / 9, map: 1.4 };

test.each([null, 0])("1 to 25 cameras and the map fit without overlapping, with pane %s maximised", (maximised) => {
  for (let count = 2; count <= 26; count++) {
    const rects = layOut(count, AREA, ASPECTS, maximised);
    expect(rects).toHaveLength(count);
    for (const rect of rects) {
      expect(rect.left + rect.width).toBeLessThanOrEqual(AREA.width);
      expect(rect.top + rect.height).toBeLessThanOrEqual(AREA.height);
      expect(rects.filter((other) => overlaps(rect, other))).toEqual([rect]);
    }
  }
});

test("eight cameras and the map share a grid of three by three", () => {
  expect(new Set(layOut(9, AREA, ASPECTS, null).map(({ width, height }) => `${width}x${height}`))).toEqual(
    new Set(["359x198"]),
  );
});

test("beside six cameras the map takes a whole column, and the pictures fill their cells", () => {
  const rects = layOut(7, AREA, ASPECTS, null);
  expect(rects.at(-1)?.height).toBe(AREA.height);
  for (const { width, height } of rects.slice(0, -1)) expect(width / height).toBeCloseTo(16 / 9, 1);
});

test("a single view takes everything", () => {
  for (const map of [null, 1.4]) expect(layOut(1, AREA, { ...ASPECTS, map }, null)).toMatchObject([AREA]);
});
