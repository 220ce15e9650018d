import { afterEach, expect, test, vi } from "vitest";
import type { Candidate, Sequence } from "../../api/types";
import { at, settled } from "../../testing/scene";
import { scene } from "../../testing/workspace";
import { Candidates } from "../stores/candidates";

const standing = (x: number, continues: Candidate["continues"] = null): Candidate => ({
  label: "person",
  probability: 0.4,
  points: [0, 20].map((frame) => ({ frame, cuboid: at(x) })),
  continues,
});

/** Of a candidate at x = -4. */
const [FEET, PLUS]: [[number, number], [number, number]] = [
  [560, 738],
  [560, 652],
];

let stop: () => void;
afterEach(() => {
  stop();
  vi.useRealTimers();
});

async function withCandidates(candidates: Candidate[], can?: Sequence["can"]) {
  const made = await scene(can, undefined, undefined, candidates);
  stop = made.editor.candidates.start();
  await settled();
  return made;
}

test("a double click accepts a candidate once, and places nobody", async () => {
  const { click, changes } = await withCandidates([standing(-4)]);
  click(FEET);
  click(FEET);
  expect(changes()).toMatchObject([{ kind: "accept_candidate", points: standing(-4).points }]);
});

test("a candidate continues its track, or is a new person if that track has gone", async () => {
  const joins = { first: 0, last: 21 };
  const { click, changes } = await withCandidates([
    standing(-4, { identity: "a", ...joins }),
    standing(-6, { identity: "gone", ...joins }),
  ]);
  click(FEET);
  click([360, 738]);
  expect(changes()[0]).toMatchObject({ identity: "a", joins });
  expect(changes()[1]).not.toHaveProperty("joins");
});

test("a real cuboid gets the click first, and one on a candidate hides it", async () => {
  const { click, changes, editor, workspace } = await withCandidates([standing(0.3), standing(5.1)]);
  expect(workspace.candidates.value.map(({ cuboid }) => cuboid.x)).toEqual([0.3]);
  click([980, 652]);
  expect([editor.selection.value, changes()]).toEqual([["a"], []]);
});

test("a drag from a candidate accepts nothing, and N or hiding them lets a click place", async () => {
  const { click, drag, type, changes, view } = await withCandidates([standing(-4), standing(-6)]);
  drag(FEET, [600, 700]);
  view.fit();
  type("N");
  click(FEET);
  type("3");
  click([360, 738]);
  expect(changes()).toMatchObject([{ kind: "create" }, { kind: "create" }]);
});

test("while a click would carry the selected person, only the plus accepts", async () => {
  const { click, changes, editor } = await withCandidates([standing(-4), standing(-6)]);
  editor.select("a");
  editor.playhead.goTo(20);
  await settled();
  click(PLUS);
  click([360, 738]);
  expect(changes()).toMatchObject([{ kind: "accept_candidate" }, { kind: "set_keyframe", identity: "a" }]);
});

test("a viewer sees a candidate, and cannot accept it", async () => {
  const { click, changes, workspace } = await withCandidates([standing(-4)], ["view"]);
  click(FEET);
  expect([workspace.candidates.value.length, changes()]).toEqual([1, []]);
});

test("they are read again after edits and after a failure, but not for a step or while hidden", async () => {
  const { click, editor } = await scene();
  const source = vi.fn(() => Promise.resolve<Candidate[]>([])).mockRejectedValueOnce(new Error("down"));
  const candidates = new Candidates(editor, source);
  const requestsWithin = async (ms: number) => {
    await vi.advanceTimersByTimeAsync(ms);
    const { length } = source.mock.calls;
    source.mockClear();
    return length;
  };
  const edit = async (where: [number, number]) => {
    editor.selection.value = [];
    click(where);
    await editor.sync.exchange();
  };
  vi.useFakeTimers();
  stop = candidates.start();
  expect([await requestsWithin(1000), await requestsWithin(10_000)]).toEqual([1, 2]);
  editor.playhead.step(1);
  expect(await requestsWithin(2000)).toBe(0);
  await edit(FEET);
  await edit([360, 738]);
  expect(await requestsWithin(2000)).toBe(2);
  candidates.shown.value = false;
  await edit([160, 738]);
  expect(await requestsWithin(2000)).toBe(0);
});
