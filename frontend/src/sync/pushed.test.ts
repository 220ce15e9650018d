import { expect, test, vi } from "vitest";
import type { PushedEdits } from "../api/events";
import type { ChangeOf, Job } from "../api/types";
import type { Editor } from "../editor/stores/editor";
import { at, CLOCK, FakeServer, openTestEditor, settled, tracksOf, walker } from "../testing/scene";
import { seeded } from "../testing/storm";
import { Jobs } from "./jobs";
import { cuboidAt, type Tracks } from "./track";

/** A colleague places a keyframe. Gives what the server pushes for it. */
async function placed(server: FakeServer, identity: string, frame: number, x: number, extend = true) {
  const after = server.edits.length;
  const change: ChangeOf<"set_keyframe"> = { kind: "set_keyframe", identity, frame, cuboid: at(x), extend };
  const edit = await server.send({ id: `edit ${after}`, client: "colleague", base: after, change });
  const tracks = (await server.tracks(CLOCK, [identity])).tracks.map((track) => ({
    ...track,
    segments: track.segments.map((each) => ({ ...each, keyframes: each.keyframes.filter((k) => k.frame === frame) })),
  }));
  return { after, revision: after + 1, calibration_version: 1, edits: [edit], tracks } satisfies PushedEdits;
}

function cuboidsIn(tracks: Tracks, { labels }: Editor) {
  const { first = 0, last = 0 } = labels.loaded.value ?? {};
  const frames = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return new Map([...tracks].map(([id, track]) => [id, frames.map((frame) => cuboidAt(track, frame, CLOCK)?.x)]));
}

test("a colleague's drag shows without a request, and a gap in what is pushed is read from the log", async () => {
  const server = new FakeServer(tracksOf(walker("a", "verified", { 0: 0, 20: 2 })));
  const editor = await openTestEditor(server);
  const log = await placed(server, "a", 0, 5);
  const reads = [vi.spyOn(server, "log"), vi.spyOn(server, "outline"), vi.spyOn(server, "tracks")];
  editor.sync.receive({ log });
  await editor.sync.exchange();
  expect(editor.people.value[0]?.cuboid.x).toBe(5);
  for (const read of reads) expect(read).not.toHaveBeenCalled();

  await placed(server, "a", 0, 6);
  editor.sync.receive({ log: await placed(server, "a", 20, 7) });
  await editor.sync.exchange();
  expect(editor.labels.tracks.value.get("a")?.keyframes.map(({ cuboid }) => cuboid.x)).toEqual([6, 7]);
});

test("while all tracks are read again after a run, edits are saved and a colleague's drag shows", async () => {
  const people = ["a", "b"].map((id) => walker(id, "verified", { 0: 0, 20: 2 }));
  const server = new FakeServer(tracksOf(...people));
  const editor = await openTestEditor(server);
  const xs = () => editor.people.value.map(({ cuboid }) => cuboid.x).toSorted();
  server.stored = tracksOf(...people, walker("c", "proposed", { 0: 3, 20: 3 }));
  const run = { revision: 1, id: "run", client: null, kind: "publish", author: "", created: "", touched: [] };
  server.edits.push(run);
  const outline = await server.outline();
  let answer = () => {};
  vi.spyOn(server, "outline").mockReturnValue(new Promise((resolve) => (answer = () => resolve(outline))));
  editor.sync.receive({ log: { after: 0, revision: 1, calibration_version: 1, edits: [run], tracks: [] } });
  const exchange = editor.sync.exchange();
  await settled();

  editor.sync.receive({ log: await placed(server, "b", 0, 7) });
  editor.enter({ kind: "set_keyframe", identity: "a", frame: 0, cuboid: at(5) }, "Move");
  await settled();
  expect([xs(), server.edits.length, editor.labels.replica.value?.revision]).toEqual([[5, 7], 3, 0]);

  answer();
  await exchange;
  expect([xs(), editor.labels.replica.value?.revision]).toEqual([[3, 5, 7], 3]);
  expect(editor.sync.outbox.pending.value).toEqual([]);
});

test("whatever is pushed, late or not at all, and wherever the user goes, the loaded frames are the server's", async () => {
  const random = seeded(7);
  const pick = (count: number) => Math.floor(count * random());
  for (let trial = 0; trial < 15; trial++) {
    const starts = { a: 0, b: 60, c: 130, d: 220 };
    const tracks = Object.entries(starts).map(([id, start]) => walker(id, "verified", { [start]: 0, [start + 9]: 1 }));
    const server = new FakeServer(tracksOf(...tracks));
    const editor = await openTestEditor(server);
    for (let round = 0; round < 12; round++) {
      const logs = [];
      for (let count = 1 + pick(3); count > 0; count--)
        logs.push(await placed(server, "abcd".charAt(pick(4)), pick(300), pick(100), random() < 0.7));
      for (const log of logs) {
        if (log === logs.at(-1) || random() < 0.9) editor.sync.receive({ log });
        if (random() < 0.2) editor.playhead.goTo(pick(300));
        if (random() < 0.1) editor.select("abcd".charAt(pick(4)));
        if (random() < 0.5) await editor.sync.exchange();
      }
      await editor.sync.exchange();
      expect(cuboidsIn(editor.labels.tracks.value, editor)).toEqual(cuboidsIn(server.stored, editor));
    }
  }
});

test("pushed progress needs no request, and an older list does not take it back", async () => {
  const job = (id: number, state: Job["state"]) => ({ id, state }) as Job;
  const list = vi.fn(() => Promise.resolve([job(1, "running")]));
  const jobs = new Jobs(list);
  jobs.receive({ jobs: [job(1, "running"), job(2, "running")] });
  await settled();
  jobs.receive({ jobs: [job(1, "running"), job(2, "done")] });
  expect([jobs.all.value, list.mock.calls.length]).toEqual([[job(1, "running")], 1]);
  jobs.watch(job(1, "queued"));
  jobs.receive({ jobs: [job(1, "done")] });
  await settled();
  expect(jobs.shown.value).toEqual([job(1, "done")]);
});
