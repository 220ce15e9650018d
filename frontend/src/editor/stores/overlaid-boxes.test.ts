import { signal } from "@preact/signals";
import { afterEach, expect, test, vi } from "vitest";
import type { BoxSource } from "../../api/types";
import { CLOCK } from "../../testing/scene";
import { OverlaidBoxes } from "./overlaid-boxes";

const SETS = [1, 2].map((id) => ({ id, name: `set ${id}`, imported: true, confident_score: 0.5 }));

/** The server takes 10 ms. The first frame of each range has two boxes, whose left is that frame. */
function shownAt(start: number) {
  vi.useFakeTimers();
  const source = vi.fn<BoxSource>(async ({ first }, detection_set = 1) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    const boxes = [0.9, 0.2].map((score) => [0, first, 0, 10, 30, score]);
    return { sets: SETS, frames: [{ frame: first, detection_set, boxes, labels: ["person", "car"] }] };
  });
  const frame = signal(start);
  const boxes = new OverlaidBoxes(source, CLOCK, { wanted: frame, frame });
  boxes.start();
  boxes.shown.value = true;
  return { boxes, frame, source, asked: () => source.mock.calls.map(([{ first }]) => first) };
}

afterEach(() => vi.useRealTimers());

test("the frames around the playhead are read, and nothing while the boxes are hidden", async () => {
  const { boxes, frame, asked } = shownAt(100);
  expect(boxes.at(100)).toBeUndefined();
  await vi.advanceTimersByTimeAsync(100);
  expect(boxes.at(100)?.boxes).toMatchObject([
    { left: 100, doubtful: false },
    { doubtful: true, label: "car" },
  ]);
  expect([boxes.at(120), boxes.nearestWithBoxes(120)]).toEqual([null, 125]);
  boxes.shown.value = false;
  frame.value = 500;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(asked()).toEqual([100, 125, 75]);
});

test("scrubbing piles up no requests, and what is far behind is dropped", async () => {
  const { boxes, frame, asked } = shownAt(0);
  for (let next = 0; next <= 990; next += 10) frame.value = next;
  await vi.advanceTimersByTimeAsync(100);
  expect(asked()).toEqual([0, 975, 950]);
  expect(boxes.at(0)).toBeUndefined();
});

test("an answer for the set that was chosen before is not shown", async () => {
  const { boxes } = shownAt(0);
  boxes.chosen.value = 2;
  await vi.advanceTimersByTimeAsync(15);
  expect(boxes.at(0)).toBeUndefined();
  await vi.advanceTimersByTimeAsync(10);
  expect(boxes.at(0)?.set?.id).toBe(2);
});

test("a failure is told, and the boxes come by themselves once the server is back", async () => {
  const { boxes, frame, source } = shownAt(0);
  await vi.advanceTimersByTimeAsync(100);
  source.mockRejectedValueOnce(new Error("down"));
  frame.value = 500;
  await vi.advanceTimersByTimeAsync(100);
  expect(boxes.failure.value).not.toBeNull();
  await vi.advanceTimersByTimeAsync(10_000);
  expect([boxes.failure.value, boxes.at(500)?.boxes.length]).toEqual([null, 2]);
});
