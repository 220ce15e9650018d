import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { ApiError } from "../../../api/errors";
import type { Card, Deal, QueueServer, ReviewOperation, SheetServer, SheetTrack } from "../../../api/review";
import { OverlaidRun } from "../../../editor/stores/overlaid-run";
import { identitiesOf } from "../../../sync/changes";
import { OperationHistory } from "../../../sync/history";
import { Outbox } from "../../../sync/outbox";
import { at, CLOCK, memoryStorage } from "../../../testing/scene";
import { FrameReader } from "./frame-reader";
import { Queue } from "./queue";
import { GLANCE_MS, type Reviewer } from "./reviewer";
import { Sheet } from "./sheet";

const STRETCH = 100;
const PAGE = 2;

const cardOf = (key: string, id: string): Card => ({
  ...{ id, key, kind: "real", question: key, yes: "", no: "", reason: "", chance: 0.5, gain: 1, frame: 0 },
  ...{ subjects: [], cameras: [], frames: [0], figures: [], boxes: [], faults: [], choices: [], unsure_author: null },
  noun: "person",
});

const rowOf = (identity: string): SheetTrack => ({
  ...{ identity, number: identity.charCodeAt(0) - 96, first: 0, last: 9, state: "proposed" },
  gaps: 0,
  ...{ questions: 0, confident: false, crops: [], path: [], label: "person", is_person: true, is_part: false },
});

/** Each stretch holds letters, which are its doubts for the queue and its tracks for the sheet. */
class FakeReviewServer implements QueueServer, SheetServer {
  readonly stored: ReviewOperation[] = [];
  readonly leases = new Map<string, string>();
  failure: ApiError | null = null;
  losesReplies = false;
  /** What the user does while the next deal is under way. */
  meanwhile: (() => void) | undefined;

  private readonly settledBy = new Map<string, string>();
  private dealt = 0;

  constructor(public stretches: string[]) {}

  async send(operation: ReviewOperation) {
    await this.reach();
    if (!this.stored.some(({ id }) => id === operation.id)) this.apply(operation);
    if (this.losesReplies) throw new ApiError(0, "No reply.");
    const edit = { id: operation.id, revision: this.stored.length, client: "", kind: "", author: "", created: "" };
    return { edit: { ...edit, touched: [] }, effect: "Done." };
  }

  async revision() {
    await this.reach();
    return this.stored.length + this.stretches.join("").length;
  }

  async deal({ first = 0, count = 2, holding = [], prefer }: Deal) {
    const [summary, open] = await this.stretchAt(first);
    for (const [id, key] of this.leases) if (!holding.includes(id) || !open.includes(key)) this.leases.delete(id);
    for (const key of open.toSorted((a, b) => Number(b === prefer) - Number(a === prefer))) {
      if (this.leases.size < count && ![...this.leases.values()].includes(key))
        this.leases.set(String(++this.dealt), key);
    }
    const cards = [...this.leases].map(([id, key]) => cardOf(key, id));
    const act = this.meanwhile;
    this.meanwhile = undefined;
    act?.();
    return { ...summary, cards };
  }

  async sheet({ first = 0, offset }: { first?: number; offset: number }) {
    const [summary, open] = await this.stretchAt(first);
    const tracks = open.slice(offset, offset + PAGE).map(rowOf);
    const counts = { tracks_in_range: 9, unverified_in_range: open.length, unverified_elsewhere: 0 };
    return { ...summary, ...counts, count: open.length, tracks, confident: open };
  }

  private async stretchAt(first: number) {
    const index = first / STRETCH;
    const open = (this.stretches[index] ?? "").split("").filter((key) => ![...this.settledBy.values()].includes(key));
    const next = index + 1 < this.stretches.length ? first + STRETCH : null;
    const counts = {
      questions: open.length,
      lesser_questions: 3,
      unsure: [],
      places_to_fix: 0,
      person_frames: 10,
      has_evidence: true,
    };
    return [{ revision: await this.revision(), first, last: first + STRETCH - 1, next, ...counts }, open] as const;
  }

  private apply(operation: ReviewOperation): void {
    const { id, change } = operation;
    if (change.kind === "undo") this.settledBy.delete(change.target);
    else if (change.kind !== "accept" || change.state === "verified") {
      const key = change.kind === "answer" ? this.leases.get(change.card) : identitiesOf(change)[0];
      if (!key) throw new ApiError(409, "The card has expired.");
      this.settledBy.set(id, key);
    }
    this.stored.push(operation);
  }

  private reach(): Promise<void> {
    return this.failure ? Promise.reject(this.failure) : Promise.resolve();
  }
}

function setup(server: FakeReviewServer, storage = memoryStorage()) {
  const outbox = new Outbox<ReviewOperation>(storage, "test:");
  return {
    server,
    outbox,
    history: new OperationHistory(memoryStorage(), "test:"),
    client: "me",
    range: {},
    isInSight: () => true,
  };
}

async function opened<Kind extends Reviewer>(reviewer: Kind): Promise<Kind> {
  await reviewer.exchange();
  return reviewer;
}

function look(reviewer: Reviewer, id = "", milliseconds = GLANCE_MS): void {
  reviewer.show(id);
  vi.advanceTimersByTime(milliseconds);
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe("the queue", () => {
  const keysIn = (queue: Queue) => queue.cards.value.map(({ key }) => key).join("");
  const answer = (queue: Queue) => {
    look(queue, queue.cards.value[0]?.id);
    queue.answer("yes");
  };
  const open = async (...stretches: string[]) => {
    const server = new FakeReviewServer(stretches);
    return [server, await opened(new Queue(setup(server)))] as const;
  };

  it("shows the second card before the server has heard of the answer, and then refills behind it", async () => {
    const [server, queue] = await open("abc");
    const second = queue.cards.value[1];
    answer(queue);
    expect([keysIn(queue), server.stored.length]).toEqual(["b", 0]);
    await queue.exchange();
    expect([keysIn(queue), queue.summary.value?.questions]).toEqual(["bc", 2]);
    expect(queue.cards.value[0]).toBe(second);
    expect(queue.outcomes.value).toMatchObject([{ summary: "Yes: a (frame 0)", effect: "Done." }]);
  });

  it("takes no answer to a card that has not been on screen for a glance", async () => {
    const [, queue] = await open("abc");
    queue.answer("yes");
    expect(keysIn(queue)).toBe("ab");
    answer(queue);
    look(queue, queue.cards.value[0]?.id, GLANCE_MS - 1);
    queue.answer("yes");
    expect([keysIn(queue), queue.outbox.unsent.value.length]).toEqual(["b", 1]);
    expect(queue.notice.value?.text).toContain("the key did nothing");
  });

  it("does not show again a card that was answered while a deal was under way", async () => {
    const [server, queue] = await open("abcd");
    answer(queue);
    server.meanwhile = () => answer(queue);
    await queue.exchange();
    expect(keysIn(queue)).toBe("c");
    await queue.exchange();
    expect([keysIn(queue), server.stored.length, queue.notice.value]).toEqual(["cd", 2, null]);
  });

  it("keeps answers and their leases through lost replies and a reload, and stores each once, in order", async () => {
    const [server, storage] = [new FakeReviewServer(["abc"]), memoryStorage()];
    const queue = await opened(new Queue(setup(server, storage)));
    const ids = queue.cards.value.map(({ id }) => id);
    server.losesReplies = true;
    answer(queue);
    answer(queue);
    await queue.exchange();
    queue.stop();
    await vi.advanceTimersByTimeAsync(0);
    expect([queue.trouble.value?.kind, await queue.saved()]).toEqual(["unreachable", false]);

    server.losesReplies = false;
    const reloaded = await opened(new Queue(setup(server, storage)));
    expect(server.stored.map(({ change }) => change)).toMatchObject(ids.map((card) => ({ card })));
    expect([keysIn(reloaded), await reloaded.saved(), storage.length]).toEqual(["c", true, 0]);
  });

  it("says that an expired card's answer was not applied, drops its undo, and goes on", async () => {
    const [server, queue] = await open("ab");
    server.leases.clear();
    answer(queue);
    queue.travel("undo");
    await queue.exchange();
    expect(queue.outcomes.value).toMatchObject([{ refusal: "The card has expired." }]);
    expect([server.stored, queue.history.undone.value, queue.trouble.value]).toEqual([[], [], null]);
    expect(keysIn(queue)).toBe("ab");
  });

  it("brings an undone card back first, from an earlier stretch and from behind a better one", async () => {
    const [server, queue] = await open("a", "b");
    answer(queue);
    await queue.exchange();
    expect(keysIn(queue)).toBe("b");
    server.stretches = ["za", "b"];
    queue.travel("undo");
    await queue.exchange();
    expect(keysIn(queue)).toBe("az");
  });

  it("takes a card off the screen at once when its answer is redone", async () => {
    const [, queue] = await open("ab");
    answer(queue);
    queue.travel("undo");
    await queue.exchange();
    expect(keysIn(queue)).toBe("ab");
    queue.travel("redo");
    expect(keysIn(queue)).toBe("");
  });

  it("ignores a deal that an undo has overtaken", async () => {
    const [server, queue] = await open("abc");
    answer(queue);
    server.meanwhile = () => queue.travel("undo");
    await queue.exchange();
    expect(keysIn(queue)).toBe("");
    await queue.exchange();
    expect(keysIn(queue)).toBe("ab");
  });

  it("is dry only once every stretch is, and wakes when a run fills one", async () => {
    const [server, queue] = await open("", "a", "");
    answer(queue);
    await queue.exchange();
    expect(queue.dry.value).toBe(true);
    expect(queue.summary.value).toMatchObject({ first: 0, last: 299, person_frames: 30, questions: 0 });
    server.stretches[0] = "b";
    await queue.exchange();
    expect([queue.dry.value, keysIn(queue)]).toEqual([false, "b"]);
  });

  it("counts and asks for the lesser questions only once it is told to", async () => {
    const [server, queue] = await open("", "");
    const deal = vi.spyOn(server, "deal");
    expect([queue.dry.value, queue.questionsLeft]).toEqual([true, 0]);
    queue.askLesser();
    await queue.exchange();
    expect([deal.mock.calls[0]?.[0].thorough, queue.questionsLeft]).toEqual([true, 6]);
  });

  it("lets the leases of a tab that is out of sight expire", async () => {
    const server = new FakeReviewServer(["ab"]);
    const queue = await opened(new Queue({ ...setup(server), isInSight: () => false }));
    const deal = vi.spyOn(server, "deal");
    vi.advanceTimersByTime(600_000);
    server.stretches = ["abc"];
    await queue.exchange();
    expect(deal).not.toHaveBeenCalled();
  });

  it("renews its leases once a minute, and hands the cards back on leaving", async () => {
    const [server, queue] = await open("ab");
    const deal = vi.spyOn(server, "deal");
    await queue.exchange();
    expect(deal).not.toHaveBeenCalled();
    vi.advanceTimersByTime(60_000);
    await queue.exchange();
    expect(deal.mock.calls).toMatchObject([[{ holding: [...server.leases.keys()] }]]);
    queue.stop();
    await vi.advanceTimersByTimeAsync(0);
    expect(server.leases.size).toBe(0);
  });
});

describe("the contact sheet", () => {
  /** The current row is in capitals. */
  const rowsOf = (sheet: Sheet) =>
    sheet.rows.value.map((row) => (row === sheet.current.value ? row.identity.toUpperCase() : row.identity)).join("");
  const decide = (sheet: Sheet, action: "Verify" | "Delete") => {
    look(sheet, sheet.current.value?.identity);
    sheet.decide(action);
  };
  const open = (...stretches: string[]) => opened(new Sheet(setup(new FakeReviewServer(stretches))));

  it("drops a verified row at once, takes no second press for the next, and refills", async () => {
    const sheet = await open("abc");
    decide(sheet, "Verify");
    sheet.decide("Verify");
    expect(rowsOf(sheet)).toBe("B");
    await sheet.exchange();
    expect(rowsOf(sheet)).toBe("Bc");
  });

  it("passes over no track when rows leave and are skipped across pages and stretches", async () => {
    const [sheet, met] = [await open("abcde", "", "fg"), [] as string[]];
    for (let turn = 0; turn < 30; turn++) {
      const identity = sheet.current.value?.identity;
      if (identity) met.push(identity);
      if (identity === "b" || identity === "e") decide(sheet, "Delete");
      else sheet.skip();
      await sheet.exchange();
    }
    expect(met.join("")).toBe("abcdefg");
  });

  it("goes back to an undone row on an earlier page", async () => {
    const sheet = await open("abcde");
    sheet.skip();
    decide(sheet, "Verify");
    await sheet.exchange();
    sheet.turnTo(sheet.nextPlace.value);
    await sheet.exchange();
    expect(rowsOf(sheet)).toBe("De");
    sheet.travel("undo");
    await sheet.exchange();
    expect(rowsOf(sheet)).toBe("aB");
  });

  it("verifies and deletes only the frames that the row showed", async () => {
    const sheet = await open("ab");
    decide(sheet, "Verify");
    decide(sheet, "Delete");
    const shown = { first: 0, last: 9 };
    expect(sheet.outbox.unsent.value.map(({ operation }) => operation.change)).toMatchObject([shown, shown]);
  });

  it("shows each undo and redo while the server is away, and the same once it is back", async () => {
    const server = new FakeReviewServer(["ab"]);
    const sheet = await opened(new Sheet(setup(server)));
    decide(sheet, "Verify");
    await sheet.exchange();
    server.failure = new ApiError(0, "Away.");
    sheet.acceptConfident();
    decide(sheet, "Delete");
    const shown = (["undo", "undo", "redo", "undo", "undo"] as const).map((direction) => {
      sheet.travel(direction);
      return `${rowsOf(sheet)} ${sheet.rows.value.at(-1)?.state ?? ""}`;
    });
    expect(shown).toEqual(["B accepted", "B proposed", "B accepted", "B proposed", "Ab proposed"]);
    server.failure = null;
    await sheet.exchange();
    expect(rowsOf(sheet)).toBe("Ab");
  });

  it("knows that it cannot show the undo of something from before a reload", async () => {
    const server = new FakeReviewServer(["ab"]);
    const before = await opened(new Sheet(setup(server)));
    decide(before, "Verify");
    await before.exchange();
    const sheet = await opened(new Sheet({ ...setup(server), history: before.history }));
    sheet.travel("undo");
    expect(sheet.awaitsUndo.value).toBe(true);
    await sheet.exchange();
    expect([sheet.awaitsUndo.value, rowsOf(sheet)]).toEqual([false, "Ab"]);
  });

  it("accepts the confident tracks of every page in one step, but not one that was just deleted", async () => {
    const sheet = await open("abc");
    decide(sheet, "Delete");
    sheet.acceptConfident();
    sheet.acceptConfident();
    expect(sheet.outbox.unsent.value.slice(1).map(({ operation }) => operation.change)).toEqual([
      { kind: "accept", identities: ["b", "c"], state: "accepted" },
    ]);
    expect(sheet.rows.value).toMatchObject([{ identity: "b", state: "accepted" }]);
  });
});

it("a reader asks again for a picture that failed, and closes every picture that it lets go", async () => {
  const open = new Set<object>();
  const bitmap = (width: number) => {
    const picture: ImageBitmap = { width, height: 1, close: () => void open.delete(picture) };
    open.add(picture);
    return picture;
  };
  const previews = vi.fn(() => Promise.resolve([bitmap(640)])).mockRejectedValueOnce(new ApiError(0, "Away."));
  const reader = new FrameReader({ previews, sharp: (_, __, width) => Promise.resolve(bitmap(width)) }, [3, 4], [0]);
  const stop = reader.start();
  await vi.advanceTimersByTimeAsync(0);
  expect([...reader.pictures.value.values()].flat()).toMatchObject(["failed", { width: 640 }]);
  void reader.sharpen(0, 1280);
  await vi.runAllTimersAsync();
  expect([...open]).toMatchObject([{ width: 1280 }, { width: 1280 }]);
  stop();
  expect(open.size).toBe(0);
});

it("a clip does not ask again for a picture that the server cannot read", async () => {
  const previews = vi.fn(() => Promise.resolve(["failed" as const, null]));
  const reader = new FrameReader({ previews, sharp: () => Promise.resolve(null) }, [3, 4], [0, 1]);
  const stop = reader.start();
  await vi.advanceTimersByTimeAsync(60_000);
  stop();
  expect([previews.mock.calls.length, reader.pictures.value.get(4)]).toEqual([2, ["failed", "absent"]]);
});

it("an overlaid run ends up at the newest frame asked for, with one request at a time", async () => {
  const tracks = vi.fn(({ last }: { last: number }) =>
    Promise.resolve([{ track: 7, points: [{ frame: last, cuboid: at(1) }] }]),
  );
  const run = new OverlaidRun({ id: 1, singledOut: [7], tracks }, CLOCK);
  for (const frame of [0, 300, 600, 999]) run.load(frame);
  expect(run.covers(999)).toBe(false);
  await vi.advanceTimersByTimeAsync(0);
  expect([tracks.mock.calls.length, run.peopleAt(999)]).toEqual([2, [{ track: 7, cuboid: at(1), singledOut: true }]]);
  run.shown.value = false;
  expect(run.peopleAt(999)).toEqual([]);
});
