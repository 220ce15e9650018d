import { describe, expect, test } from "vitest";
import { triangulate } from "../../geometry/triangulation";
import { CLOCK, settled, tracksOf, walker, xsOf } from "../../testing/scene";
import { near, scene } from "../../testing/workspace";
import { commandForKey, COMMANDS, keysOf, rebind } from "../commands/registry";
import { searchCommands } from "../commands/search";
import { thumbnailsOf } from "../stores/thumbnails";
import { TimeWindow } from "../stores/time-window";

/** A proposal keyed in every frame from 0 to 20, at x = frame / 10 but for a detour of a metre in frames 5 to 9. */
async function detour() {
  const xs = Array.from({ length: 21 }, (_, frame) => [frame, frame / 10 + (frame >= 5 && frame <= 9 ? 1 : 0)]);
  const tested = await scene(
    undefined,
    tracksOf(walker("a", "proposed", Object.fromEntries(xs) as Record<number, number>)),
  );
  const { editor } = tested;
  editor.select("a");
  await editor.sync.exchange();
  const go = async (frame: number) => {
    editor.playhead.goTo(frame);
    await settled();
  };
  const xAt = async (frame: number) => go(frame).then(() => xsOf(editor).a);
  return {
    ...tested,
    go,
    xAt,
    spans: () => editor.selected.value[0]?.segments.map(({ first, last }) => [first, last]),
  };
}

describe("a stretch of a proposal", () => {
  test("is interpolated from the last correction with one key, as one undo step", async () => {
    const { go, xAt, type } = await detour();
    await go(4);
    type("ArrowUp");
    await go(10);
    type("I");
    expect(await xAt(7)).toBeCloseTo(0.7, 1);
    type("Ctrl+Z");
    expect(await xAt(7)).toBeCloseTo(1.7);
  });

  test("that is marked moves as one, and nothing beside it does", async () => {
    const { go, xAt, type, drag, changes } = await detour();
    await go(5);
    type("B");
    await go(9);
    drag([1150, 650], [1050, 650]);
    expect(changes()).toHaveLength(1);
    for (const frame of [4, 5, 7, 9, 10]) expect(await xAt(frame)).toBeCloseTo(frame / 10);
  });

  test("is trimmed at either end, and outside ends at the next gap", async () => {
    const { workspace, go, type, spans } = await detour();
    for (const [frame, key] of [
      [2, "{"],
      [18, "}"],
    ] as const) {
      await go(frame);
      type(key);
    }
    workspace.marks.value = { from: 12, to: 10 };
    type("O");
    await go(6);
    type("O");
    expect(spans()).toEqual([
      [2, 5],
      [13, 18],
    ]);
  });

  test("is passed over by the keyframe keys, which stop at corrections and ends", async () => {
    const { editor, go, type } = await detour();
    await go(12);
    type("ArrowUp");
    await go(0);
    const stops = ["R", "R", "E", "E"].map((key) => {
      type(key);
      return editor.playhead.wanted.value;
    });
    expect(stops).toEqual([12, 20, 12, 0]);
  });

  test("is shown by crops from its first frame to its last", async () => {
    const { editor, workspace } = await detour();
    const frames = editor.selected.value.flatMap((track) =>
      thumbnailsOf(track, CLOCK, workspace.cameras, 5, null).map(({ frame }) => frame),
    );
    expect(frames).toEqual([0, 5, 10, 15, 20]);
  });
});

describe("with a stretch marked", () => {
  async function marked(from: number, to: number) {
    const tested = await scene();
    tested.editor.select("a");
    tested.workspace.marks.value = { from, to };
    const states = (id: string) =>
      tested.editor.labels.tracks.value.get(id)?.segments.map(({ first, last, state }) => `${first}-${last} ${state}`);
    return { ...tested, states };
  }

  test.each([
    ["Y", "verified", "0-10 proposed"],
    ["A", "accepted", "0-10 proposed"],
    ["Shift+A", "accepted", "0-2 proposed,3-5 accepted,6-10 proposed"],
  ])("%s leaves the other frames proposed, however often it is pressed", async (key, state, other) => {
    const { type, states } = await marked(3, 5);
    type(key);
    type(key);
    expect([states("a"), states("b")?.join()]).toEqual([["0-2 proposed", `3-5 ${state}`, "6-10 proposed"], other]);
  });

  test("Delete leaves the rest of the track", async () => {
    const { editor, type } = await marked(3, 5);
    type("Delete");
    type("Delete");
    expect(editor.selected.value[0]?.segments).toMatchObject([{ last: 2 }, { first: 6 }]);
  });

  test("a person who is not in it is not called verified", async () => {
    const { editor, type, changes } = await marked(30, 50);
    type("Y");
    expect([changes(), editor.notice.value?.text]).toEqual([[], "They have no cuboid in frames 30–50."]);
  });

  test("it is not marked done while anyone in it is only proposed", async () => {
    const { editor, type, changes } = await marked(3, 5);
    type("Shift+D");
    expect(changes()).toEqual([]);
    expect(editor.notice.value?.text).toContain("2 tracks are only proposed in frames 3–5");
    type("Shift+A");
    type("Shift+D");
    expect(editor.notes.done).toEqual(
      [{ first: 3, last: 5 }].map((range) => expect.objectContaining(range) as unknown),
    );
  });
});

describe("a swap", () => {
  async function swapped(frame: number, a: Record<number, number>, b: Record<number, number>) {
    const { editor, type } = await scene(undefined, tracksOf(walker("a", "proposed", a), walker("b", "proposed", b)));
    editor.selection.value = ["a", "b"];
    editor.playhead.goTo(frame);
    await settled();
    type("X");
    return editor.selected.value.map(({ keyframes }) => keyframes.map(({ frame, cuboid }) => `${frame}:${cuboid.x}`));
  }

  test.each([6, 8, 10])("in frame %i of a crossing leaves no keyframe between the two people", async (frame) => {
    expect(await swapped(frame, { 0: 0, 5: 0, 10: 5, 20: 5 }, { 0: 5, 5: 5, 10: 0, 20: 0 })).toEqual([
      ["0:0", "5:0", "10:0", "20:0"],
      ["0:5", "5:5", "10:5", "20:5"],
    ]);
  });

  test("where the tracks do not cross moves no cuboid", async () => {
    expect(await swapped(8, { 0: 0, 20: 0 }, { 0: 5, 20: 5 })).toEqual([
      ["0:0", "7:0", "8:5", "20:5"],
      ["0:5", "7:5", "8:0", "20:0"],
    ]);
  });
});

test.each([
  ["M", "merge"],
  ["Shift+M", "mergeAndFill"],
  ["X", "swap"],
])("%s asks first if one is a suitcase and the other a person", async (key, dialog) => {
  const suitcase = { ...walker("b", "verified", { 20: 1, 30: 1 }), label: "suitcase" };
  const stored = tracksOf(walker("a", "verified", { 0: 0, 10: 1 }), suitcase);
  const { workspace, editor, type, changes } = await scene(undefined, stored);
  editor.selection.value = ["a", "b"];
  type(key);
  expect([changes(), workspace.dialog.value]).toEqual([[], dialog]);
});

test.each([
  ["rotate", "turnLeft"],
  ["resize", "typeSize"],
  ["add", "place"],
  ["add person", "place"],
  ["delete", "deleteTrack"],
])("the palette finds “%s”", async (text, id) => {
  const { workspace } = await scene();
  expect(searchCommands(workspace, text).slice(0, 3)).toContain(id);
});

test("a size is the whole track's, unless the keyframe has its own", async () => {
  const { editor, click, drag, type } = await scene();
  const heights = () => editor.selected.value[0]?.keyframes.map(({ cuboid }) => Number(cuboid.height.toFixed(2)));
  click([960, 650]);
  type("Shift+K");
  drag([960, 565], [960, 640]);
  expect(heights()).toEqual([1, 1.75]);
  type("Shift+K");
  expect(heights()).toEqual([1.75, 1.75]);
});

test("a box selects several, who then move and are deleted together, in one step each", async () => {
  const { editor, drag, type, changes } = await scene();
  drag([800, 700], [1600, 800], { shift: true });
  drag([970, 600], [1070, 600]);
  expect(xsOf(editor)).toEqual(near({ a: 1, b: 6 }));
  type("Delete");
  expect([xsOf(editor), changes().length]).toEqual([{}, 2]);
});

test("a locked person is changed by no key and no drag", async () => {
  const { editor, click, drag, type, changes } = await scene();
  click([960, 650]);
  type("L");
  drag([960, 650], [1160, 650]);
  for (const key of ["ArrowUp", "K", "O", "Q", "Delete"]) type(key);
  expect(changes()).toMatchObject([{ kind: "describe", locked: true }]);
  expect(editor.notice.value?.text).toContain("locked");
});

test("a snap moves the cuboid in the frame that it was asked in, and leaves a track's size alone", async () => {
  const { editor, click, type, changes } = await scene();
  editor.playhead.goTo(7);
  await settled();
  click([1030, 650]);
  type("S");
  type("F");
  await settled();
  expect(changes()).toMatchObject([{ kind: "set_keyframe", frame: 7, cuboid: { x: 1 } }]);
  expect(changes()[0]).not.toHaveProperty("cuboid.height");
});

test("a merge of two who are both in a frame asks first", async () => {
  const { workspace, type, changes } = await scene();
  type("Ctrl+A");
  type("M");
  expect([workspace.dialog.value, changes()]).toEqual(["merge", []]);
});

test("a key given to one command is taken from the other, and the palette finds commands by their words", async () => {
  const { workspace } = await scene();
  expect(rebind(workspace, "snap", "X")).toBe(COMMANDS.swap);
  expect([commandForKey(workspace, "X"), commandForKey(workspace, "S"), keysOf(workspace, "swap")]).toEqual([
    COMMANDS.snap,
    undefined,
    [],
  ]);
  expect(searchCommands(workspace, "gap MERGE")).toEqual(["mergeAndFill"]);
  expect(searchCommands(workspace, "export")).toEqual([]);
});

test("following waits for the cuboid to be saved, asks once, and sends what the server found as one change", async () => {
  const { editor, type, changes } = await detour();
  type("ArrowRight");
  type("Shift+T");
  type("Shift+T");
  await settled();
  expect(changes().map(({ kind }) => kind)).toEqual(["set_keyframe"]);
  await editor.sync.exchange();
  await settled();
  expect(changes()).toMatchObject([{ kind: "extend", identity: "a" }]);
  expect(editor.notice.value?.text).toBe("Follow person 1 over frames 21–30");
});

test("the timeline zooms about a frame, and turns the page to keep the playhead in sight", () => {
  const timeline = new TimeWindow(CLOCK);
  timeline.zoom(10, 249);
  expect([timeline.shown.value.count, timeline.shareOf(249, 0.5)]).toEqual([100, expect.closeTo(0.2495)]);
  timeline.reveal(999);
  expect([timeline.frameAt(0), timeline.frameAt(1)]).toEqual([900, 999]);
});

test("two rays meet where they pass closest, and parallel or parting ones nowhere", () => {
  const east = { origin: { x: 0, y: 4, z: 2 }, direction: { x: 1, y: 0, z: 0 } };
  const north = { origin: { x: 3, y: 0, z: 1.8 }, direction: { x: 0, y: 1, z: 0 } };
  expect(triangulate(east, north)).toEqual({
    point: near({ x: 3, y: 4, z: 1.9 }),
    miss: expect.closeTo(0.2) as number,
  });
  expect(triangulate(east, { ...north, direction: east.direction })).toBeNull();
  expect(triangulate(east, { ...north, direction: { x: 0, y: -1, z: 0 } })).toBeNull();
});
