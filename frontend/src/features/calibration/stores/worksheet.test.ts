import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Marks, Solution } from "../../../api/calibrating";
import { ApiError } from "../../../api/errors";
import { memoryStorage } from "../../../testing/scene";
import { withLength, without, withSetting } from "./marks";
import { marksOutbox, MarksSync } from "./marks-sync";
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

const SEQUENCE = { id: 1, name: "hall" };
const LATENCY_MS = 50;

function setUp() {
  const references = { has_plan: false, has_cloud: false, plan_version: 0, cloud_version: 0 };
  const state = { revision: 0, marks: EMPTY, reachable: true };
  const storage = memoryStorage();
  const server = {
    marks: () => Promise.resolve({ ...state, ...references }),
    solve: () => Promise.resolve(SOLUTION),
    async saveMarks(revision: number, marks: Marks) {
      await new Promise((resolve) => setTimeout(resolve, LATENCY_MS));
      if (!state.reachable) throw new ApiError(0, "offline");
      if (marks.lengths.some(({ metres }) => metres < 0)) throw new ApiError(400, "negative");
      if (JSON.stringify(marks) === JSON.stringify(state.marks)) return state.revision;
      if (revision !== state.revision) throw new ApiError(409, "changed");
      state.marks = marks;
      return ++state.revision;
    },
  };
  const open = () => {
    const sheet = new Worksheet(server, new MarksSync(server, marksOutbox(storage, "ada", SEQUENCE), { ...state }));
    return Object.assign(sheet, { close: sheet.start() });
  };
  return { state, storage, open };
}

const clicksIn = ({ points }: Marks) => points.flatMap(({ pixels }) => Object.keys(pixels));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a person takes feet and then a head in each view, and one click more, or one at another moment, begins the next", () => {
  const sheet = setUp().open();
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
  const { state, storage, open } = setUp();
  state.reachable = false;
  open().click("C1", [1, 2], 0);
  await vi.advanceTimersByTimeAsync(1000);
  expect(storage.length).toBe(1);
  state.reachable = true;
  await vi.advanceTimersByTimeAsync(5000);
  expect([state.marks.points.length, storage.length]).toEqual([1, 0]);
});

test("a stale tab overwrites nothing until it is told to", async () => {
  const { state, open } = setUp();
  const [first, second] = [open(), open()];
  first.click("C1", [1, 1], 0);
  second.click("C2", [2, 2], 0);
  await vi.advanceTimersByTimeAsync(9000);
  expect(state.marks.points[0]?.pixels).toEqual({ C1: [1, 1] });
  expect(second.sync.conflicts.value).toBe(true);
  second.settle("mine");
  await vi.advanceTimersByTimeAsync(1000);
  expect(state.marks.points[0]?.pixels).toEqual({ C2: [2, 2] });
});

test("unsent marks outlive the page as one entry, however many changes made them", async () => {
  const { state, storage, open } = setUp();
  state.reachable = false;
  const sheet = open();
  for (const camera of ["C1", "C2", "C3"]) sheet.click(camera, [1, 2], 0);
  sheet.close();
  await vi.advanceTimersByTimeAsync(1000);
  expect(storage.length).toBe(1);
  state.reachable = true;
  expect(clicksIn(open().marks.value)).toEqual(["C1", "C2", "C3"]);
  await vi.advanceTimersByTimeAsync(1000);
  expect([clicksIn(state.marks), storage.length]).toEqual([["C1", "C2", "C3"], 0]);
});

test("a change made while the last is on its way does not conflict with it", async () => {
  const { state, storage, open } = setUp();
  const sheet = open();
  sheet.click("C1", [1, 2], 0);
  await vi.advanceTimersByTimeAsync(LATENCY_MS / 2);
  sheet.click("C2", [1, 2], 0);
  await vi.advanceTimersByTimeAsync(1000);
  expect([clicksIn(state.marks), state.revision, storage.length]).toEqual([["C1", "C2"], 2, 0]);
  expect(sheet.solving.value).toBe(false);
});

test("taking a colleague's marks can be undone", async () => {
  const { state, open } = setUp();
  const [first, second] = [open(), open()];
  first.click("C1", [1, 1], 0);
  second.click("C2", [2, 2], 0);
  await vi.advanceTimersByTimeAsync(2000);
  second.settle("theirs");
  expect([clicksIn(second.marks.value), second.sync.unsaved.value]).toEqual([["C1"], undefined]);
  second.travel("undo");
  await vi.advanceTimersByTimeAsync(1000);
  expect(clicksIn(state.marks)).toEqual(["C2"]);
});

test("marks that the server refuses stay on screen with its reason, until they are corrected", async () => {
  const { storage, open } = setUp();
  const sheet = open();
  sheet.change(withLength(EMPTY, 1, 2, -3));
  await vi.advanceTimersByTimeAsync(2000);
  const { refusal, conflicts } = sheet.sync;
  expect([sheet.marks.value.lengths.length, refusal.value, conflicts.value]).toEqual([1, "negative", false]);
  sheet.travel("undo");
  await vi.advanceTimersByTimeAsync(1000);
  expect([refusal.value, storage.length]).toEqual([undefined, 0]);
});

test("marks that version 0.2.0 left unsent are not saved over a colleague's later ones", async () => {
  const { state, storage, open } = setUp();
  const marks = withLength(EMPTY, 1, 2, 3);
  storage.setItem("marks 1 ada", JSON.stringify({ revision: 0, marks }));
  state.revision = 1;
  const sheet = open();
  await vi.advanceTimersByTimeAsync(2000);
  expect([sheet.marks.value, sheet.sync.conflicts.value, state.marks]).toEqual([marks, true, EMPTY]);
  expect(storage.getItem("marks 1 ada")).toBeNull();
});

test("a length is replaced from either end and goes with its point; a shared lens never chains", () => {
  const measured = withLength(withLength(EMPTY, 1, 2, 3), 2, 1, 4);
  expect(measured.lengths).toEqual([{ start: 2, end: 1, metres: 4 }]);
  expect(without(measured, 1).lengths).toEqual([]);
  const own = { keep: false, lens: "opencv", board: null, like: null } as const;
  const marks = { ...EMPTY, settings: { A: own, B: own, C: { ...own, like: "B" } } };
  expect(withSetting(marks, "B", { like: "A" }).settings.C?.like).toBe("A");
});
