import { expect, test } from "vitest";
import { Clock } from "../geometry/clock";
import { at, CLOCK, tracksOf, walker } from "../testing/scene";
import { effectOf, withTracks, type DirectChange } from "./changes";
import { withDone } from "./notes";
import { countGaps, countSharedFrames, cuboidAt, type Track, type Tracks } from "./track";

function after(change: DirectChange, ...tracks: Track[]): Tracks {
  return withTracks(tracksOf(...tracks), effectOf(change, tracksOf(...tracks), CLOCK));
}

const xs = (track: Track | undefined, frames: number[], clock = CLOCK) =>
  frames.map((frame) => {
    const cuboid = track && cuboidAt(track, frame, clock);
    return cuboid ? Number(cuboid.x.toFixed(9)) : null;
  });
const spans = (track: Track | undefined) =>
  track?.segments.map(({ first, last, state }) => `${first}-${last} ${state}`);

test("cuboids are interpolated in time, not in frame numbers, and never across a gap", () => {
  const uneven = new Clock([0, 5, 10, 15, 20], [0, 3, 4, 5, 6]);
  expect(xs(walker("a", "verified", { 0: 0, 10: 8 }, { 20: 1 }), [5, 15, 20], uneven)).toEqual([6, null, 1]);
});

test("a keyframe outside the track extends the nearest segment, the earlier on a tie, and accepts only that", () => {
  const track = walker("a", "proposed", { 0: 0, 10: 1 }, { 20: 2, 30: 3 });
  const keyed = (frame: number, extend = true) =>
    spans(after({ kind: "set_keyframe", identity: "a", frame, cuboid: at(9), extend }, track).get("a"));
  expect(keyed(15)).toEqual(["0-15 accepted", "20-30 proposed"]);
  expect(keyed(16)).toEqual(["0-10 proposed", "16-30 accepted"]);
  expect(keyed(15, false)).toEqual(["0-10 proposed", "15-15 verified", "20-30 proposed"]);
});

test("deleting an end keyframe shrinks the segment, and deleting the only one removes the track", () => {
  const change = { kind: "delete_keyframe", identity: "a", frame: 10 } as const;
  expect(spans(after(change, walker("a", "verified", { 0: 0, 4: 1, 10: 2 })).get("a"))).toEqual(["0-4 verified"]);
  expect(after(change, walker("a", "verified", { 10: 2 })).size).toBe(0);
});

test("a swap exchanges the tails and moves no cuboid", () => {
  const [a, b] = [walker("a", "proposed", { 0: 0, 10: 10 }), walker("b", "verified", { 0: 100, 10: 110 })];
  const swapped = after({ kind: "swap", identity: "a", other: "b", frame: 5 }, a, b);
  expect(xs(swapped.get("a"), [2, 4, 5, 8])).toEqual([2, 4, 105, 108]);
  expect(xs(swapped.get("b"), [2, 4, 5, 8])).toEqual([102, 104, 5, 8]);
  expect(spans(swapped.get("a"))).toEqual(["0-4 accepted", "5-10 verified"]);
});

test("a split gives the tail to a new person", () => {
  const split = after(
    { kind: "split", identity: "a", frame: 5, new_identity: "n" },
    walker("a", "verified", { 0: 0, 10: 10 }),
  );
  expect(xs(split.get("a"), [4, 5])).toEqual([4, null]);
  expect(xs(split.get("n"), [4, 5, 10])).toEqual([null, 5, 10]);
});

test("a merge goes on past a gap, keeps sizes and yaw, and lets the higher state win an overlap", () => {
  const other = walker("b", "verified", { 8: 50, 12: 54 }, { 30: 60 });
  const turned = {
    ...other,
    keyframes: other.keyframes.map((key) => ({ ...key, cuboid: { ...key.cuboid, yaw: 1, width: 0.9 } })),
  };
  const merged = after({ kind: "merge", identity: "a", other: "b" }, walker("a", "proposed", { 0: 0, 10: 10 }), turned);
  expect([...merged.keys()]).toEqual(["a"]);
  expect(xs(merged.get("a"), [7, 8, 12, 20, 30])).toEqual([7, 50, 54, null, 60]);
  expect(merged.get("a")?.keyframes.at(-1)?.cuboid).toMatchObject({ yaw: 1, width: 0.9 });
});

test("deleting a range leaves a gap, and accepts only what it shortens", () => {
  const rest = after(
    { kind: "delete", identity: "a", first: 3, last: 6 },
    walker("a", "proposed", { 0: 0, 10: 10 }, { 20: 0 }),
  );
  expect(spans(rest.get("a"))).toEqual(["0-2 accepted", "7-10 accepted", "20-20 proposed"]);
  expect(xs(rest.get("a"), [2, 3, 7])).toEqual([2, null, 7]);
});

test("gaps and overlaps are counted in frames", () => {
  const track = walker("a", "verified", { 0: 0, 4: 0 }, { 5: 0, 9: 0 }, { 20: 0 });
  expect(countGaps(track, CLOCK)).toBe(1);
  expect(countSharedFrames(track, walker("b", "verified", { 3: 0, 15: 0 }), CLOCK)).toBe(7);
});

test("accepting never lowers a state", () => {
  const tracks = [walker("a", "verified", { 0: 0 }), walker("b", "proposed", { 0: 0 })];
  const accepted = after({ kind: "accept", identities: ["a", "b"], state: "accepted" }, ...tracks);
  expect([...accepted.values()].flatMap(spans)).toEqual(["0-0 verified", "0-0 accepted"]);
});

test("done ranges that meet become one, and unmarking leaves a hole", () => {
  const united = withDone(
    [
      { first: 0, last: 4 },
      { first: 10, last: 12 },
    ],
    { first: 5, last: 9 },
    true,
    CLOCK,
  );
  expect(united).toEqual([{ first: 0, last: 12 }]);
  expect(withDone(united, { first: 3, last: 5 }, false, CLOCK)).toEqual([
    { first: 0, last: 2 },
    { first: 6, last: 12 },
  ]);
});
