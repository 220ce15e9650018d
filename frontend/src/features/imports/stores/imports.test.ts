import { expect, test } from "vitest";
import type { Answers, Inspection } from "../../../api/imports";
import { carriedOver, NOTHING_SEEN } from "./carrying";
import { anchored, heldCamera, offsetsFromMarks } from "./offsets";

test("a camera whose clock shows less at the marked moment started later", () => {
  const found = offsetsFromMarks({ A: 3, B: 10, C: 9.5 });
  expect(anchored(found, { A: 0, B: 0, C: 0, D: 1 }, null)).toEqual({ A: 7, B: 0, C: 0.5 });
  expect(anchored(found, { A: 2, B: 0, C: 0 }, "A")).toEqual({ A: 2, B: -5, C: -4.5 });
});

test("the most cameras that already agree keep their clocks, and in a tie the one whose pictures are the frames", () => {
  const stored = { A: 0, B: 0, C: 1, D: 0 };
  expect(heldCamera({ A: 2, B: 0, C: 1.01, D: 0 }, stored, "A", 0.04)).toBe("B");
  expect(heldCamera({ A: 2, B: 2, C: 1, D: 0 }, stored, "D", 0.04)).toBe("D");
  expect(heldCamera({ A: 2, B: 0 }, stored, "D", 0.04)).toBe("A");
});

test("answers follow their files into a folder, and what the user has unticked stays so", () => {
  const listing = (files: Record<string, string[]>) =>
    ({
      ...Object.fromEntries(Object.entries(files).map(([kind, paths]) => [kind, paths.map((path) => ({ path }))])),
      views: [{ name: "C1" }, { name: "C2" }],
    }) as Inspection;
  const first = carriedOver(
    {},
    NOTHING_SEEN,
    listing({ calibrations: ["a.xml"], labels: ["t.csv"], detections: ["d.csv"] }),
    false,
  );
  expect(first.answers).toMatchObject({ labels: "t.csv", detections: ["d.csv"] });
  const entered = { calibration: "a.xml", units: "cm", offset: { C2: 1, gone: 2 }, detections: [] } satisfies Answers;
  const files = { calibrations: ["hall/a.xml"], labels: ["hall/t.csv"], detections: ["hall/d.csv", "e.csv"] };
  expect(carriedOver(entered, first.seen, listing(files), false).answers).toEqual({
    calibration: "hall/a.xml",
    units: "cm",
    offset: { C2: 1 },
    detections: ["e.csv"],
  });
  const { answers } = carriedOver(
    entered,
    first.seen,
    listing({ ...files, calibrations: ["hall/a.xml", "b.xml"] }),
    false,
  );
  expect([answers.calibration, answers.units, answers.offset]).toEqual([undefined, undefined, { C2: 1 }]);
});
