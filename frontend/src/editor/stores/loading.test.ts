import { expect, test } from "vitest";
import { ApiError } from "../../api/errors";
import type { Job, PictureSource } from "../../api/types";
import { Jobs } from "../../sync/jobs";
import { pictureWidth } from "../../sync/pictures";
import { FakeServer, openTestEditor, settled, tracksOf, walker, xsOf } from "../../testing/scene";
import type { Editor } from "./editor";

/** Keyed every tenth frame at x = frame squared, so that a missing keyframe shows as a wrong position. */
const curve = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [10 * index, (10 * index) ** 2]));
const longWalk = () => new FakeServer(tracksOf(walker("a", "proposed", curve)));
const heldKeyframes = (editor: Editor) => editor.labels.tracks.value.get("a")?.keyframes.length;

async function visit(editor: Editor, frame: number) {
  editor.playhead.goTo(frame);
  // After a jump the frame is read first, and its surroundings once it is on screen.
  for (let round = 0; round < 2; round++) {
    await editor.sync.exchange();
    await settled();
  }
}

const picturesFrom = (load: (frame: number) => Promise<null>): PictureSource => ({
  previews: async (frame) => [await load(frame)],
  sharp: load,
});

test("only the frames around the playhead are read and held, whichever way it moves", async () => {
  const server = longWalk();
  const editor = await openTestEditor(server);
  for (const frame of [55, 105, 155, 905, 855, 755, 985, 5]) {
    await visit(editor, frame);
    expect(xsOf(editor).a).toBeCloseTo(frame ** 2 + 25);
    expect(heldKeyframes(editor)).toBeLessThanOrEqual(10);
  }
  expect(Math.max(...server.rangesRead.map(({ first, last }) => last - first))).toBeLessThan(75);
});

test("a selected track is held whole, until it is deselected", async () => {
  const editor = await openTestEditor(longWalk());
  editor.select("a");
  await visit(editor, 500);
  await visit(editor, 800);
  expect(heldKeyframes(editor)).toBe(100);
  editor.selection.value = [];
  await visit(editor, 100);
  expect(heldKeyframes(editor)).toBe(9);
});

test("the screen keeps its frame until both the pictures and the labels of the next have come", async () => {
  let deliver: (picture: null) => void = () => undefined;
  const slow = new Promise<null>((resolve) => (deliver = resolve));
  const editor = await openTestEditor(longWalk(), {
    pictures: picturesFrom((frame) => (frame === 500 ? slow : Promise.resolve(null))),
  });
  await visit(editor, 500);
  expect([editor.frame, xsOf(editor).a]).toEqual([0, 0]);
  deliver(null);
  await settled();
  expect([editor.frame, xsOf(editor).a]).toEqual([500, 500 ** 2]);

  editor.playhead.goTo(900);
  await settled();
  expect([editor.frame, xsOf(editor).a]).toEqual([500, 500 ** 2]);
});

test("a picture that arrives after an edit has begun does not change the frame", async () => {
  let deliver: (picture: null) => void = () => undefined;
  const slow = new Promise<null>((resolve) => (deliver = resolve));
  const editor = await openTestEditor(longWalk(), {
    pictures: picturesFrom((frame) => (frame === 20 ? slow : Promise.resolve(null))),
  });
  const seen = new Set<number>();
  editor.playhead.frame.subscribe((frame) => seen.add(frame));
  editor.playhead.goTo(20);
  editor.playhead.hold();
  deliver(null);
  await settled();
  expect([...seen]).toEqual([0]);
});

test("a picture that failed is shown as such, and asked for again", async () => {
  let down = true;
  const pictures = picturesFrom(() => (down ? Promise.reject(new ApiError(0, "Down.")) : Promise.resolve(null)));
  const { playhead } = await openTestEditor(longWalk(), { pictures });
  expect(playhead.shown.value?.pictures).toEqual(["failed"]);
  down = false;
  playhead.retry();
  await settled();
  expect(playhead.shown.value?.pictures).toEqual(["absent"]);
});

test("pictures are asked for in a few widths, never larger than they are", () => {
  expect([360, 700, 1500, 5000].map((needed) => pictureWidth(needed, 3840))).toEqual([640, 640, 1920, 3840]);
  expect(pictureWidth(700, 360)).toBe(360);
});

test("a job's outcome is shown only if it was seen under way, and until it is dismissed", async () => {
  const job = (id: number, state: Job["state"]) => ({ id, state }) as Job;
  const jobs = new Jobs(() => Promise.resolve([job(2, "failed"), job(1, "done")]));
  const stop = jobs.start();
  jobs.watch(job(2, "queued"));
  await settled();
  expect(jobs.shown.value).toEqual([job(2, "failed")]);
  jobs.dismiss(job(2, "failed"));
  expect(jobs.shown.value).toEqual([]);
  stop();
});
