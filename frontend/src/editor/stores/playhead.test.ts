import { afterEach, expect, test, vi } from "vitest";
import type { PictureSource } from "../../api/types";
import { Clock } from "../../geometry/clock";
import { Pictures } from "../../sync/pictures";
import { CLOCK } from "../../testing/scene";
import { Playhead } from "./playhead";

/** Pictures that say which frame they show, and whether they have been closed. */
function studio() {
  const made: { frame: number; width: number; height: number; open: boolean; close(): void }[] = [];
  const picture = (frame: number, width: number) => {
    const bitmap = { frame, width, height: (width * 9) / 16, open: true, close: () => void (bitmap.open = false) };
    made.push(bitmap);
    return bitmap as unknown as ImageBitmap;
  };
  const source: PictureSource = {
    previews: (frame, cameras) => Promise.resolve(cameras.map(() => picture(frame, 640))),
    sharp: (frame, _, width) => Promise.resolve(picture(frame, width)),
  };
  return { made, pictures: new Pictures(source) };
}

function playheadAt(frame: number, pictures: Pictures, widths: number[]): Playhead {
  vi.useFakeTimers();
  const playhead = new Playhead(CLOCK, pictures, () => true, frame);
  playhead.widths.value = widths;
  playhead.start();
  return playhead;
}

afterEach(() => vi.useRealTimers());

test("a zoomed view shows the small copy at once and the sharp one at rest, and a hidden view loads nothing", async () => {
  const playhead = playheadAt(7, studio().pictures, [1920, 640, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect(playhead.shown.value?.pictures).toMatchObject([{ frame: 7, width: 640 }, { frame: 7, width: 640 }, "absent"]);
  await vi.runAllTimersAsync();
  expect(playhead.shown.value?.pictures).toMatchObject([{ frame: 7, width: 1920 }, { frame: 7, width: 640 }, "absent"]);
});

test("pictures are fetched ahead in the direction and the stride of travel", async () => {
  const { made, pictures } = studio();
  const playhead = playheadAt(500, pictures, [640]);
  await vi.runAllTimersAsync();
  made.length = 0;
  playhead.step(-10);
  await vi.runAllTimersAsync();
  expect(made.map(({ frame }) => frame)).toEqual([490, 480, 470, 460, 450, 440, 430]);
});

test("however many pictures are seen, those still open fit the cache", async () => {
  const { made, pictures } = studio();
  for (let frame = 0; frame < 1000; frame++) await pictures.loadPreviews(frame, [640, 640]);
  const bytes = made.reduce((sum, { open, width, height }) => sum + (open ? 4 * width * height : 0), 0);
  expect(bytes / 2 ** 20).toBeLessThanOrEqual(192);
  expect(made.at(-1)?.open).toBe(true);
});

test("a frame that is larger than the cache still shows every view sharp", async () => {
  const playhead = playheadAt(7, studio().pictures, Array<number>(8).fill(3840));
  await vi.runAllTimersAsync();
  expect(playhead.shown.value?.pictures).toMatchObject(Array(8).fill({ frame: 7, width: 3840, open: true }));
});

test("playing waits for each frame to be painted, so that no work is wasted", async () => {
  vi.useFakeTimers();
  const paints: (() => void)[] = [];
  const painted = () => new Promise<void>((resolve) => paints.push(resolve));
  const playhead = new Playhead(CLOCK, studio().pictures, () => true, 0, painted);
  playhead.widths.value = [640];
  playhead.start();
  playhead.play();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(playhead.frame.value).toBe(1);
  for (const paint of paints.splice(0)) paint();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(playhead.frame.value).toBeGreaterThan(1);
});

/** The frames that are shown in four seconds of a recording of 25 a second. */
async function played({ paintMs = 0, loadMs = 0, speed = 1 }): Promise<number[]> {
  vi.useFakeTimers();
  const numbers = Array.from({ length: 1000 }, (_, frame) => frame);
  const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  let server: Promise<unknown> = Promise.resolve();
  const pictures = new Pictures({
    previews: () => (server = loadMs ? server.then(() => wait(loadMs)) : server).then(() => [null]),
    sharp: () => Promise.resolve(null),
  });
  const times = numbers.map((frame) => frame / 25);
  const [clock, shown] = [new Clock(numbers, times), [] as number[]];
  const painted = () => wait(paintMs);
  const playhead = new Playhead(clock, pictures, () => true, 0, painted);
  playhead.widths.value = [640];
  playhead.speed.value = speed;
  playhead.start();
  await vi.advanceTimersByTimeAsync(1000);
  playhead.frame.subscribe((frame) => void shown.push(frame));
  playhead.play();
  await vi.advanceTimersByTimeAsync(4000);
  return shown;
}

test("playing shows every frame at the recording's pace", async () => {
  expect(await played({ paintMs: 30 })).toEqual(Array.from({ length: 102 }, (_, frame) => frame));
  expect((await played({ paintMs: 30, speed: 4 })).at(-1)).toBeCloseTo(400, -1);
});

test.each([{ paintMs: 80 }, { loadMs: 80 }])("playing keeps the pace with half the frames at %o", async (slow) => {
  const shown = await played(slow);
  expect(shown.length).toBeGreaterThan(40);
  expect(shown.length).toBeLessThan(60);
  expect(shown.at(-1)).toBeGreaterThan(88);
  expect(shown.at(-1)).toBeLessThan(102);
});
