/** Several real editors making random edits over links that lose and repeat requests. See tests/browser/test_storm.py. */

import { ApiError } from "../api/errors";
import type { Sequence, SingleChange } from "../api/types";
import { together } from "../store/changes";
import type { Editor } from "../store/editor";
import type { LabelServer } from "../store/replica";
import { spanOf } from "../store/track";
import { at, memoryShelf, openTestEditor } from "./scene";

export { ApiError };

export interface StormSetup {
  readonly sequence: Sequence;
  readonly server: LabelServer;
  readonly clients: readonly string[];
  readonly seed: number;
  readonly rounds: number;
  readonly newId: () => string;
}

/** Park and Miller's generator. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function randomChange(editor: Editor, random: () => number, newId: () => string): SingleChange {
  const below = (count: number) => Math.floor(random() * count);
  const tracks = [...editor.inOrder.value];
  const [[track], [other]] = [tracks.splice(below(tracks.length), 1), tracks.splice(below(tracks.length), 1)];
  const frame = editor.clock.frameAt(below(editor.clock.count));
  const cuboid = at(random(), { y: random(), yaw: random() });
  const create = { kind: "create", identity: newId(), frame, cuboid } as const;
  if (!track || !other) return create;
  const identity = track.id;
  const key = { kind: "set_keyframe", identity, frame, cuboid, extend: random() < 0.8 } as const;
  const options: SingleChange[] = [
    create,
    key,
    key,
    key,
    { kind: "delete_keyframe", identity, frame: spanOf(track).last },
    { kind: "resize", identity, length: 0.3 + random(), width: 0.5, height: 1.5 },
    { kind: "occlude", identity, frame: spanOf(track).first, camera: below(2), occluded: random() < 0.7 },
    { kind: "split", identity, frame, new_identity: newId() },
    { kind: "swap", identity, other: other.id, frame },
    { kind: "merge", identity, other: other.id, bridge: random() < 0.5 },
    { kind: "delete", identity, first: spanOf(track).last },
    { kind: "accept", identities: [identity], state: "verified", first: frame, last: editor.clock.step(frame, 3) },
    { kind: "renumber", identity, number: 100 + below(900) },
    { kind: "comment", identity, frame, comment: newId(), text: "Look here" },
    { kind: "mark_done", first: frame, last: editor.clock.step(frame, 3), done: random() < 0.7 },
  ];
  return options[below(options.length)] ?? create;
}

export async function storm({ sequence, server, clients, seed, rounds, newId }: StormSetup) {
  const random = seeded(seed);
  const acknowledged = new Set<string>();
  /** What each undo takes back. */
  const targets: Record<string, string> = {};
  const tally = { lostRequests: 0, lostAnswers: 0, repeats: 0, reloads: 0, refusals: 0 };
  let stormy = false;
  const mishap = (name: keyof typeof tally, chance: number) => stormy && random() < chance && ++tally[name] > 0;
  const lost = () => new ApiError(0, "Lost.");
  const link: LabelServer = {
    ...server,
    log: (after) => (mishap("lostRequests", 0.2) ? Promise.reject(lost()) : server.log(after)),
    async send(operation) {
      if (operation.change.kind === "undo") targets[operation.id] = operation.change.target;
      if (mishap("lostRequests", 0.15)) throw lost();
      if (mishap("repeats", 0.15)) await server.send(operation);
      const edit = await server.send(operation);
      if (mishap("lostAnswers", 0.15)) throw lost();
      acknowledged.add(edit.id);
      return edit;
    },
  };

  const tabs = [];
  for (const client of clients) {
    const options = { client, sequence, shelf: memoryShelf(), tab: memoryShelf() };
    tabs.push({ options, editor: await openTestEditor(link, options) });
  }
  stormy = true;
  for (let round = 0; round < rounds; round++) {
    for (const tab of tabs) {
      const { editor } = tab;
      const roll = random();
      const changes = () => Array.from({ length: roll > 0.9 ? 2 : 1 }, () => randomChange(editor, random, newId));
      if (roll < 0.2) editor.travel(roll < 0.15 ? "undo" : "redo");
      else editor.submit(together(changes()), "A random change");
      if (random() < 0.3)
        editor.selection.value = editor.inOrder.value.slice(0, Math.floor(3 * random())).map(({ id }) => id);
      if (mishap("reloads", 0.05)) tab.editor = await openTestEditor(link, tab.options);
      else if (random() < 0.7) await editor.sync.exchange();
    }
  }
  stormy = false;
  for (const { editor } of tabs) {
    do await editor.sync.exchange();
    while (editor.outbox.unsent.value.length > 0 && !editor.sync.trouble.value);
  }
  for (const { editor } of tabs) await editor.sync.exchange();
  tally.refusals = tabs.reduce((sum, { editor }) => sum + editor.outbox.drafts.value.length, 0);
  return {
    tally,
    targets,
    acknowledged: [...acknowledged],
    copies: tabs.map(({ editor }) => ({
      tracks: editor.inOrder.value,
      comments: editor.notes.comments.value,
      done: editor.notes.done.value.map(({ first, last }) => [first, last]),
      unsent: editor.outbox.unsent.value.length,
    })),
  };
}
