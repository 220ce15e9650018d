import { expect, test } from "vitest";
import { Clock } from "../../../geometry/clock";
import { trainAndTest, withEdge, withRoomFor } from "./splits";

const numbers = Array.from({ length: 20 }, (_, index) => 5 * index);
const clock = new Clock(numbers, numbers);
const range = (first: number, last: number) => ({ first, last });

test("a shared boundary moves as one, from either side, and lands on frames", () => {
  const both = [range(0, 45), range(50, 95)];
  expect(withEdge(both, 0, "last", 22, clock)).toEqual([range(0, 20), range(25, 95)]);
  expect(withEdge(both, 1, "first", 70, clock)).toEqual([range(0, 65), range(70, 95)]);
});

test("an edge pushes a neighbour that is in its way, but empties no range", () => {
  const apart = [range(0, 20), undefined, range(50, 95)];
  expect(withEdge(apart, 0, "last", 30, clock)).toEqual([range(0, 30), undefined, range(50, 95)]);
  expect(withEdge(apart, 0, "last", 500, clock)).toEqual([range(0, 90), undefined, range(95, 95)]);
  expect(withEdge(apart, 2, "first", 0, clock)).toEqual([range(0, 0), undefined, range(5, 95)]);
  expect(withEdge(apart, 2, "last", 0, clock)).toEqual([range(0, 20), undefined, range(50, 50)]);
});

test("a new split takes the longest free stretch, or else the end of the longest range", () => {
  expect(withRoomFor([range(10, 20), range(50, 95)], 2, clock)[2]).toEqual(range(25, 45));
  expect(withRoomFor([range(0, 70), range(75, 95)], 2, clock)).toEqual([range(0, 55), range(75, 95), range(60, 70)]);
});

test("the train and test preset gives Wildtrack's customary split", () => {
  const numbers = Array.from({ length: 400 }, (_, index) => 5 * index);
  expect(trainAndTest(new Clock(numbers, numbers))).toEqual([
    { name: "train", first: 0, last: 1795 },
    { name: "test", first: 1800, last: 1995 },
  ]);
});
