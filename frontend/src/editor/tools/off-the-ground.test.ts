import { describe, expect, test } from "vitest";
import type { Cuboid } from "../../geometry/cuboid";
import { Ground } from "../../geometry/ground";
import { at, LEVEL_CAMERA, settled } from "../../testing/scene";
import { near, scene } from "../../testing/workspace";
import { endGesture, press } from "./pointer";

/** The level camera, 4 m to the right: a point lands 4000/y px further left. */
const BESIDE: typeof LEVEL_CAMERA = { ...LEVEL_CAMERA, name: "beside", t: [-4, 2, 0] };

async function twoViews(surface = new Ground()) {
  const calibration = { version: 1, cameras: [LEVEL_CAMERA, BESIDE] };
  const tested = await scene(undefined, undefined, { calibration, surface });
  const { workspace, editor } = tested;
  const clickBeside = (u: number, v: number) => {
    const view = workspace.views[1] ?? workspace.map;
    press(workspace, view, view.viewport.value.screenFromImage({ u, v }));
    endGesture(workspace, "finish");
  };
  const cuboid = () => editor.focus.value?.person?.cuboid;
  const make = (fields: Partial<Cuboid>) => {
    editor.submit({ kind: "create", identity: "c", frame: 0, cuboid: at(0, fields), label: "bus" }, "Place");
    editor.select("c");
  };
  return { ...tested, clickBeside, cuboid, make };
}

describe("z", () => {
  test("follows the triangle under the feet, and stops at the ground", async () => {
    const { click, drag, cuboid } = await twoViews();
    click([960, 650]);
    drag([960, 760], [975, 660]);
    expect(cuboid()).toMatchObject(near({ x: 0, y: 10, z: 1, height: 1.75 }));
    drag([960, 660], [960, 900]);
    expect(cuboid()?.z).toBe(0);
  });

  test("has keys, which take the marked stretch along", async () => {
    const { workspace, editor, click, type } = await twoViews();
    const zs = () => editor.focus.value?.track.keyframes.map(({ cuboid }) => cuboid.z.toFixed(2));
    click([960, 650]);
    for (const key of ["Shift+PageUp", "PageUp", "PageUp", "PageDown"]) type(key);
    expect(zs()).toEqual(["0.22", "0.00"]);
    workspace.marks.value = { from: 0, to: 10 };
    type("Shift+PageUp");
    expect(zs()).toEqual(["0.42", "0.20"]);
    type("Shift+Z");
    expect(zs()).toEqual(["0.00", "0.00"]);
  });

  test("stays as far above a relief in a move and a snap, unless it is left over from the plane", async () => {
    const heights_mm = Int32Array.of(-300, 400);
    const steps = new Ground(0, { x0: -0.9, y0: 9.5, cell_m: 1, columns: 2, rows: 1, heights_mm });
    const { click, type, cuboid } = await twoViews(steps);
    click([960, 650]);
    type("ArrowRight");
    expect(cuboid()?.z).toBeCloseTo(-0.3);
    type("Shift+PageUp");
    type("Shift+ArrowRight");
    expect(cuboid()).toMatchObject(near({ x: 0.22, z: 0.6 }));
    type("S");
    await settled();
    expect(cuboid()).toMatchObject(near({ x: 0, z: -0.1 }));
  });
});

describe("a click in each of two views", () => {
  test("places a new ball by its middle, and then carries it while tracing", async () => {
    const { workspace, editor, click, clickBeside, type, cuboid } = await twoViews();
    workspace.newClass.value = { name: "ball", size: { length: 0.2, width: 0.2, height: 0.2 }, attributes: [] };
    type("T");
    type("Alt+N");
    click([1060, 440]);
    clickBeside(660, 440);
    await settled();
    click([1360, 340]);
    clickBeside(560, 340);
    await settled();
    editor.playhead.goTo(5);
    await settled();
    expect(editor.focus.value?.track.label).toBe("ball");
    expect(cuboid()).toMatchObject(near({ x: 1.5, y: 7.5, z: 2.9 }));
  });

  test("lifts the selected person by the head, and keeps their height", async () => {
    const { click, clickBeside, type, cuboid, changes } = await twoViews();
    click([960, 650]);
    type("Alt+N");
    click([960, 515]);
    clickBeside(560, 515);
    expect(changes()).toMatchObject([{ kind: "set_keyframe", identity: "a" }]);
    expect(cuboid()).toMatchObject(near({ y: 10, z: 0.5, height: 1.75 }));
  });

  test.each([
    [560, 340, "miss each other by 1.0 m"],
    [1100, 440, "do not cross"],
  ])("is refused if the second is at (%i, %i), and can be tried again", async (u, v, reason) => {
    const { editor, click, clickBeside, type, changes } = await twoViews();
    type("Alt+N");
    click([960, 440]);
    clickBeside(u, v);
    expect([changes(), editor.notice.value?.text]).toEqual([[], expect.stringContaining(reason)]);
    clickBeside(560, 440);
    expect(changes()).toMatchObject([{ kind: "create" }]);
  });
});

describe("a bus", () => {
  const BUS = { y: 20, length: 12, width: 2.5, height: 3 };

  test("gets its length from the handle at either end, and keeps its width", async () => {
    const { drag, make, cuboid } = await twoViews();
    make(BUS);
    drag([660, 640], [610, 640]);
    expect(cuboid()).toMatchObject(near({ length: 14, width: 2.5 }));
  });

  test("is not picked by a click beside it, though that is within its bounds", async () => {
    const { workspace, editor, make } = await twoViews();
    make({ ...BUS, yaw: Math.PI / 4 });
    const picked = (x: number, y: number) => {
      editor.selection.value = [];
      const point = workspace.map.viewport.value.project({ x, y, z: 0 });
      if (point) press(workspace, workspace.map, point, { shift: true });
      endGesture(workspace, "finish");
      return editor.selection.value;
    };
    expect([picked(3, 23), picked(-3, 23)]).toEqual([["c"], []]);
  });
});
