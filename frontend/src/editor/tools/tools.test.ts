import { describe, expect, test } from "vitest";
import { at, settled, xsOf } from "../../testing/scene";
import { near, scene } from "../../testing/workspace";
import { keyName } from "../commands/command";
import { COMMANDS } from "../commands/registry";

describe("a click on the ground", () => {
  test("places a person there and selects them, with a new id each time", async () => {
    const { editor, click, changes } = await scene();
    click([560, 940]);
    click([200, 940]);
    expect(changes()).toMatchObject([{ kind: "create", cuboid: near({ x: -2, y: 5 }) }, { kind: "create" }]);
    expect(editor.people.value).toHaveLength(4);
    expect(editor.focus.value?.person?.cuboid.x).toBeCloseTo(-3.8);
  });

  test.each([300, 541])("at v = %i, above or just under the horizon, says why it does nothing", async (v) => {
    const { editor, click, changes } = await scene();
    click([300, v]);
    expect(changes()).toEqual([]);
    expect(editor.notice.value?.text).toContain("horizon");
  });

  test("carries a selected person who is not in this frame, keeping their size", async () => {
    const { editor, click, type } = await scene();
    editor.submit({ kind: "resize", identity: "a", length: 0.3, width: 0.7, height: 1.6 }, "Resize");
    click([960, 650]);
    type("V");
    type("V");
    await settled();
    click([1260, 740]);
    editor.playhead.goTo(15);
    await settled();
    expect(editor.people.value.map(({ cuboid }) => cuboid)).toMatchObject([near({ x: 2, width: 0.7, height: 1.6 })]);
  });

  test("with Alt, brings the selected person back after a gap", async () => {
    const { editor, click } = await scene();
    click([960, 650]);
    editor.playhead.goTo(20);
    await settled();
    click([1260, 740], { alt: true });
    expect(editor.focus.value?.track.segments).toMatchObject([{ last: 10 }, { first: 20, last: 20 }]);
  });

  test("just after a step changes nothing in the frame still shown, and the step goes on", async () => {
    const { editor, click, drag, type, changes } = await scene();
    click([960, 650]);
    type("V");
    click([1260, 740]);
    drag([960, 650], [1160, 650]);
    await settled();
    expect([changes(), editor.frame]).toEqual([[], 10]);
  });

  test("selects someone whose cuboid is hidden there, and does not label them twice", async () => {
    const { editor, click, type, changes } = await scene();
    click([960, 650]);
    type("H");
    click([1460, 735]);
    expect([changes(), editor.selection.value]).toEqual([[], ["b"]]);
  });

  test("after N, places a new person even on top of another", async () => {
    const { click, type, changes } = await scene();
    type("N");
    click([960, 740]);
    expect(changes()).toMatchObject([{ kind: "create" }]);
  });
});

describe("a drag", () => {
  test("of a body moves the feet as far as the pointer, in one operation", async () => {
    const { drag, changes } = await scene();
    drag([970, 600], [1170, 600]);
    expect(changes()).toMatchObject([{ kind: "set_keyframe", identity: "a", cuboid: near({ x: 2, y: 10 }) }]);
  });

  test("shows as it goes, and Escape rolls it back", async () => {
    const { editor, grab, type, release, changes } = await scene();
    grab([960, 650], [1160, 650]);
    expect(xsOf(editor).a).toBeCloseTo(2);
    type("Escape");
    release();
    expect([xsOf(editor).a, changes()]).toEqual([0, []]);
  });

  test("keeps its frame when a step key is pressed meanwhile", async () => {
    const { grab, type, release, changes } = await scene();
    grab([960, 650], [1160, 650]);
    type("F");
    await settled();
    release();
    expect(changes()).toMatchObject([{ frame: 0 }]);
  });

  test("conflicts with a colleague's edit that arrived while it lasted", async () => {
    const { server, editor, grab, release } = await scene();
    grab([960, 650], [1160, 650]);
    const change = { kind: "set_keyframe", identity: "a", frame: 0, cuboid: at(-1) } as const;
    await server.send({ id: "theirs", client: "them", base: 0, change });
    await editor.sync.exchange();
    release();
    await editor.sync.exchange();
    expect([xsOf(editor).a, editor.outbox.drafts.value.length]).toEqual([-1, 1]);
  });

  test("of the top handle sets the track's height, never below the minimum", async () => {
    const { click, drag, changes } = await scene();
    click([960, 650]);
    drag([960, 565], [990, 540]);
    drag([960, 540], [960, 900]);
    expect(changes()).toMatchObject([{ kind: "resize", ...near({ height: 2 }) }, { height: 0.05 }]);
  });

  test("of a corner across the centre gives a positive footprint", async () => {
    const { click, drag, changes } = await scene();
    click([960, 650]);
    drag([960 + 250 / 9.75, 540 + 2000 / 9.75], [960 - 500 / 10.4, 540 + 2000 / 10.4]);
    expect(changes()).toEqual([{ kind: "resize", identity: "a", ...near({ length: 1, width: 0.8 }) }]);
  });

  test("of the heading's handle turns the person towards the pointer", async () => {
    const { click, drag, changes } = await scene();
    click([960, 650]);
    drag([1035, 740], [960, 800]);
    expect(changes()).toMatchObject([{ kind: "set_keyframe", frame: 0 }]);
    expect(changes()[0]).toHaveProperty("cuboid", near({ yaw: -Math.PI / 2 }));
  });

  test("of the ground pans, and changes no label", async () => {
    const { view, drag, changes } = await scene();
    view.framing.value = { zoom: 2, centre: { u: 960, v: 540 } };
    drag([700, 760], [800, 760]);
    expect([view.framing.value.centre.u, changes()]).toEqual([860, []]);
  });
});

describe("keys", () => {
  test("arrows nudge as seen in the view under the pointer, and add up", async () => {
    const { editor, click, type } = await scene();
    click([960, 650]);
    for (let count = 0; count < 20; count++) type("ArrowUp");
    type("Shift+ArrowRight");
    expect(editor.focus.value?.person?.cuboid).toMatchObject(near({ x: 0.2, y: 10.4 }));
  });

  test("a swap takes two clicks and a key, and says what it needs before that", async () => {
    const { editor, click, type } = await scene();
    click([960, 650]);
    type("X");
    expect(editor.notice.value?.text).toContain("Select two tracks");
    click([1460, 650], { shift: true });
    type("X");
    expect(xsOf(editor)).toEqual({ a: 5, b: 0 });
  });

  test("a role that cannot edit changes nothing, by key or by mouse", async () => {
    const { editor, click, drag, type, changes } = await scene(["view"]);
    click([560, 940]);
    drag([960, 650], [1160, 650]);
    type("Delete");
    expect([editor.selection.value, changes()]).toEqual([["a"], []]);
  });

  test("following keeps the person in the middle as they walk, at the zoom that the user has set", async () => {
    const { workspace, editor, view, click, type } = await scene();
    const stop = workspace.start();
    click([960, 650]);
    type("Z");
    expect(view.framing.value.zoom).toBeGreaterThan(2);
    view.framing.value = { ...view.framing.value, zoom: 6 };
    editor.playhead.goTo(10);
    await settled();
    expect(view.framing.value).toMatchObject({ zoom: 6, centre: { u: expect.closeTo(1060, -1) as number } });
    stop();
  });

  test("a key pressed before the next frame has come does not change the frame still shown", async () => {
    const { editor, click, type, changes } = await scene();
    click([960, 650]);
    type("F");
    type("O");
    expect([changes(), editor.notice.value?.text]).toEqual([[], "Frame 1 is still loading, so nothing changed."]);
    await settled();
    type("O");
    expect(changes()).toMatchObject([{ kind: "delete", first: 1 }]);
  });

  test("no key that deletes, merges or confirms for labels repeats when it is held", () => {
    const repeating = Object.values(COMMANDS).filter(({ repeats, needs }) => repeats && needs === "edit");
    expect(
      repeating
        .map(({ label }) => label)
        .filter((label) => !/^(Nudge|Raise|Lower|Turn (left|right)|Undo|Redo)/.test(label)),
    ).toEqual([]);
  });

  test("no key belongs to two commands", () => {
    const keys = Object.values(COMMANDS).flatMap((command) => command.keys);
    expect(new Set(keys).size).toBe(keys.length);
  });

  test.each([
    [{ key: "Z", code: "KeyZ", metaKey: true, shiftKey: true }, "Ctrl+Shift+Z"],
    [{ key: "z", code: "KeyW", ctrlKey: true }, "Ctrl+Z"],
    [{ key: "µ", code: "KeyM", altKey: true }, "Alt+M"],
    [{ key: "?", code: "Slash", shiftKey: true }, "?"],
    [{ key: "[", code: "Digit8", ctrlKey: true, altKey: true }, "["],
    [{ key: "0", code: "Digit0", ctrlKey: true }, "Ctrl+0"],
    [{ key: " ", code: "Space" }, "Space"],
  ])("%j is %s", (press, name) => {
    expect(keyName(press)).toBe(name);
  });
});
