// Applies changes with the editor's own code, so that tests/browser/test_mirror.py can compare it with the server.
// Reads {frames, relief, steps: [{tracks, change}]} from standard input, and writes the tracks after each step.

import { stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import { runnerImport } from "vite";

const load = async (name) => (await runnerImport(`${import.meta.dirname}/../src/${name}.ts`)).module;
const { effectOf, withTracks } = await load("sync/changes");
const { Clock } = await load("geometry/clock");
const { Ground } = await load("geometry/ground");

const { frames, relief, steps } = await json(stdin);
const clock = new Clock(frames.numbers, frames.times, new Ground(0, relief));
const results = steps.map(({ tracks, change }) => {
  const before = withTracks(new Map(), tracks);
  return [...withTracks(before, effectOf(change, before, clock)).values()];
});
stdout.write(JSON.stringify(results));
