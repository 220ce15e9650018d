/** Several real editors making random edits over links that lose and repeat requests. See tests/apps/labels/test_storm.py. */

import { ApiError } from "../api/errors";
import type { Change, LabelServer, Sequence } from "../api/types";
import type { Editor } from "../editor/stores/editor";
import { Clock } from "../geometry/clock";
import { together } from "../sync/changes";
import { memoryStorage, openTestEditor } from "./scene";
import { randomChange } from "./storm-changes";
import { differences, factsOf, storedFacts } from "./storm-facts";

export { ApiError };

export interface StormSetup {
  readonly sequence: Sequence;
  /** Each of another user. */
  readonly clients: readonly { id: string; server: LabelServer }[];
  readonly seed: number;
  readonly rounds: number;
  readonly newId: () => string;
}

/** A stored operation, with the facts that it changed and those of them that were not there before. */
interface Stored {
  readonly client: string;
  readonly change: Change;
  readonly changed: string[];
  readonly added: string[];
}

/** Park and Miller's generator. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

async function drain({ sync, outbox }: Editor): Promise<void> {
  do await sync.exchange();
  while (outbox.unsent.value.length > 0 && !sync.trouble.value);
}

export async function storm({ sequence, clients, seed, rounds, newId }: StormSetup) {
  const random = seeded(seed);
  const clock = new Clock(sequence.frames.numbers, sequence.frames.times);
  const tally = {
    ...{ lostRequests: 0, lostAnswers: 0, repeats: 0, reloads: 0, refusals: 0, refusedUndos: 0, appliedAgain: 0 },
    ...{ undeleted: 0, undosShownOffline: 0, undosRefusedOffline: 0, offlineScreensCompared: 0 },
  };
  const stored: Record<string, Stored> = {};
  /** The facts in which a screen that had been offline differed from what was then stored. */
  const surprises: string[] = [];
  let weather: "calm" | "stormy" | "offline" = "calm";
  let facts = await storedFacts(clients[0]?.server as LabelServer, clock);

  const mishap = (name: keyof typeof tally, chance: number) =>
    weather === "stormy" && random() < chance && ++tally[name] > 0;
  const isLost = (chance: number) => weather === "offline" || mishap("lostRequests", chance);
  const lost = () => new ApiError(0, "Lost.");
  const linkTo = (server: LabelServer): LabelServer => ({
    ...server,
    log: (after) => (isLost(0.2) ? Promise.reject(lost()) : server.log(after)),
    async send(operation) {
      const { id, client, change } = operation;
      if (isLost(0.15)) throw lost();
      const edit = await server.send(operation).catch((error: unknown) => {
        tally[change.kind === "undo" ? "refusedUndos" : "refusals"]++;
        throw error;
      });
      if (mishap("repeats", 0.15)) await server.send(operation);
      const before = facts;
      facts = await storedFacts(server, clock);
      const changed = differences(before, facts);
      if (id in stored) surprises.push(...changed);
      else stored[id] = { client, change, changed, added: changed.filter((name) => !(name in before)) };
      if (mishap("lostAnswers", 0.15)) throw lost();
      return edit;
    },
  });

  const tabs: { server: LabelServer; open: () => Promise<Editor>; editor: Editor }[] = [];
  for (const { id, server } of clients) {
    const options = { client: id, sequence, storage: memoryStorage(), tab: memoryStorage() };
    const open = () => openTestEditor(linkTo(server), options);
    tabs.push({ server, open, editor: await open() });
  }

  function act(editor: Editor, undoing: number): void {
    const [roll, drafts] = [random(), editor.outbox.drafts.value];
    const [missing] = editor.drafted.value.missing.values();
    if (roll < undoing) {
      const direction = roll < 0.75 * undoing ? "undo" : "redo";
      const step = editor.history.next(direction);
      if (step && weather === "offline")
        tally[editor.labels.canShowUndo(step.id) ? "undosShownOffline" : "undosRefusedOffline"]++;
      editor.travel(direction);
    } else if (missing && weather !== "offline" && random() < 0.6) {
      editor.submit({ kind: "undelete", identity: missing }, "Restore");
    } else if (drafts.length > 0 && random() < 0.5) {
      editor.reapply(...drafts);
      tally.appliedAgain += drafts.length - editor.outbox.drafts.value.length;
      for (const { operation } of drafts) editor.outbox.discard(operation.id);
    } else {
      const latest = Object.values(stored).at(-1)?.change;
      const changes = Array.from({ length: roll > 0.9 ? 2 : 1 }, () => randomChange(editor, random, newId, latest));
      editor.submit(together(changes), "A random change");
    }
  }

  /** Nobody else edits meanwhile, so the screen must be what is saved, unless a change was not valid. */
  async function workOffline(editor: Editor, server: LabelServer): Promise<void> {
    const refusals = tally.refusals;
    weather = "offline";
    for (let count = 0; count < 5; count++) {
      act(editor, 0.6);
      if (random() < 0.5) await editor.sync.exchange();
    }
    await editor.sync.exchange();
    const screen = factsOf(editor.inOrder.value, editor.labels.notes.value, clock, false);
    weather = "calm";
    await drain(editor);
    if (tally.refusals > refusals) return;
    tally.offlineScreensCompared++;
    surprises.push(...differences(screen, await storedFacts(server, clock, false)));
  }

  /** One acts, the other sees that and acts too, and the first undoes. */
  async function crossEachOther(one: Editor, other: Editor): Promise<void> {
    weather = "calm";
    for (const [editor, undoing] of [
      [one, 0],
      [other, 0],
      [one, 1],
    ] as const) {
      await drain(editor);
      act(editor, undoing);
      await drain(editor);
    }
  }

  for (let round = 0; round < rounds; round++) {
    const [one, other] = [round, round + 1].map((index) => tabs[index % tabs.length]?.editor);
    if (one && other) await crossEachOther(one, other);
    for (const tab of tabs) {
      weather = "stormy";
      if (random() < 0.5) await tab.editor.sync.exchange();
      act(tab.editor, 0.3);
      if (random() < 0.3)
        tab.editor.selection.value = tab.editor.inOrder.value.slice(0, Math.floor(3 * random())).map(({ id }) => id);
      if (mishap("reloads", 0.05)) tab.editor = await tab.open();
      else if (random() < 0.7) await tab.editor.sync.exchange();
      if (random() > 0.15) continue;
      weather = "calm";
      await drain(tab.editor);
      await workOffline(tab.editor, tab.server);
    }
  }
  weather = "calm";
  for (const { editor } of tabs) await drain(editor);
  for (const { editor } of tabs) await editor.sync.exchange();
  tally.undeleted = Object.values(stored).filter(({ change }) => change.kind === "undelete").length;
  return {
    tally,
    stored,
    surprises,
    copies: tabs.map(({ editor }) => ({
      tracks: editor.inOrder.value,
      comments: editor.notes.comments,
      done: editor.notes.done.map(({ first, last }) => [first, last]),
      unsent: editor.outbox.unsent.value.length,
    })),
  };
}
