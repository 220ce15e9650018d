import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Marks, Solution } from "../../../api/calibrating";
import { ApiError } from "../../../api/errors";
import { withLength, without, withSetting } from "./marks";
import { Worksheet } from "./worksheet";

const EMPTY: Marks = { points: [], lines: [], lengths: [], settings: {} };
const SOLUTION: Solution = {
  calibration: 1,
  cameras: [],
  verdicts: [],
  obstacle: null,
  doubts: [],
  positions: {},
  ground: null,
};

function desk() {
  const state = {
    revision: 0,
    marks: EMPTY,
    has_plan: false,
    has_cloud: false,
    plan_version: 0,
    cloud_version: 0,
    reachable: true,
  };
  const items = new Map<string, unknown>();
  const draftOf = (tab: string) => ({
    read: () => items.get(tab),
    write: (value: unknown) => (value ? items.set(tab, value) : items.delete(tab)),
  });
  const server = {
    marks: () => Promise.resolve({ ...state }),
    solve: () => Promise.resolve(SOLUTION),
    saveMarks(revision: number, marks: Marks) {
      if (!state.reachable) return Promise.reject(new ApiError(0, "offline"));
      if (revision !== state.revision) return Promise.reject(new ApiError(409, "changed"));
      state.marks = marks;
      return Promise.resolve(++state.revision);
    },
  };
  return { state, items, open: (key = "tab") => new Worksheet(server, state, draftOf(key)) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a person takes feet and then a head in each view, and one click more, or one at another moment, begins the next", () => {
  const sheet = desk().open();
  sheet.begin("person");
  for (const v of [1, 2, 3]) sheet.click("C1", [0, v], 7);
  expect(sheet.marks.value.points).toMatchObject([
    { id: 1, pixels: { C1: [0, 1] }, heads: { C1: [0, 2] }, time: 7 },
    { id: 2, kind: "person", pixels: { C1: [0, 3] } },
  ]);
  sheet.travel("undo");
  expect(sheet.selected.value?.pixels).toEqual({});
  sheet.travel("redo");
  sheet.click("C2", [0, 4], 8);
  expect(sheet.marks.value.points.map(({ time }) => time)).toEqual([7, 7, 8]);
});

test("marks made offline are sent when the server is back, and then leave the browser", async () => {
  const { state, items, open } = desk();
  state.reachable = false;
  open().click("C1", [1, 2], 0);
  await vi.advanceTimersByTimeAsync(1000);
  expect(items.size).toBe(1);
  state.reachable = true;
  await vi.advanceTimersByTimeAsync(5000);
  expect([state.marks.points.length, items.size]).toEqual([1, 0]);
});

test("a stale tab overwrites nothing until it is told to", async () => {
  const { state, open } = desk();
  const [first, second] = [open("a"), open("b")];
  first.click("C1", [1, 1], 0);
  second.click("C2", [2, 2], 0);
  await vi.advanceTimersByTimeAsync(9000);
  expect(state.marks.points[0]?.pixels).toEqual({ C1: [1, 1] });
  await second.settle("mine");
  await vi.advanceTimersByTimeAsync(1000);
  expect(state.marks.points[0]?.pixels).toEqual({ C2: [2, 2] });
});

test("a length is replaced from either end and goes with its point; a shared lens never chains", () => {
  const measured = withLength(withLength(EMPTY, 1, 2, 3), 2, 1, 4);
  expect(measured.lengths).toEqual([{ start: 2, end: 1, metres: 4 }]);
  expect(without(measured, 1).lengths).toEqual([]);
  const own = { keep: false, lens: "opencv", board: null, like: null } as const;
  const marks = { ...EMPTY, settings: { A: own, B: own, C: { ...own, like: "B" } } };
  expect(withSetting(marks, "B", { like: "A" }).settings.C?.like).toBe("A");
});
