import { batch, computed, signal } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { News } from "../../../api/events";
import type { PlaceToFix, ReviewOperation, ReviewServer, Summary } from "../../../api/review";
import type { Edit, Log } from "../../../api/types";
import type { FrameRange } from "../../../geometry/clock";
import type { OperationHistory } from "../../../sync/history";
import type { Entry, Outbox } from "../../../sync/outbox";
import { SyncClient } from "../../../sync/sync-client";

/** Longer than the two presses of a double press are apart, and shorter than anyone takes to judge. */
export const GLANCE_MS = 350;
/** Colleagues' edits rank the queue again, but no more often than this. */
const REFRESH_MS = 1000;
const MOST_OUTCOMES = 30;

export interface ReviewSetup<Server> {
  readonly server: Server;
  readonly outbox: Outbox<ReviewOperation>;
  readonly history: OperationHistory;
  readonly client: string;
  readonly range: Partial<FrameRange>;
  readonly isInSight: () => boolean;
}

/** What became of something that the reviewer did. */
export interface Outcome {
  readonly id: string;
  readonly summary: string;
  readonly effect?: string;
  readonly refusal?: string;
}

/** Something that the reviewer did, as one operation leaves it: done, undone or redone. */
interface Action {
  readonly change: ReviewOperation["change"];
  readonly stands: boolean;
  /** Goes back to where it was done. */
  readonly wayBack: () => void;
}

/** What the queue and the contact sheet share: one key acts on the thing in front of the reviewer, and can be undone. */
export abstract class Reviewer<Server extends ReviewServer = ReviewServer> extends SyncClient<ReviewOperation> {
  readonly history: OperationHistory;
  readonly range: Partial<FrameRange>;
  /** Of the stretch of frames that is being worked on. */
  readonly summary = signal<Summary | null>(null);
  /** The newest first. */
  readonly outcomes = signal<readonly Outcome[]>([]);
  readonly notice = signal<{ text: string } | null>(null);

  protected readonly server: Server;
  protected readonly client: string;
  /** The card or track that has been on screen for long enough to have been looked at. */
  protected readonly seen = signal<string | null>(null);
  private readonly isInSight: () => boolean;
  private stale = true;
  private pushed: Log | undefined;
  private refreshedAt = 0;
  /** By operation, since the page was opened. */
  private readonly actions = new Map<string, Action>();

  /** Those that the last refresh does not show yet, each as its newest undo or redo leaves it. */
  protected readonly pendingActions = computed(() => {
    const actions = this.outbox.pending.value.flatMap(({ operation }) => this.actions.get(operation.id) ?? []);
    return [...new Map(actions.map((action) => [action.change, action])).values()];
  });

  /** Something from before the page was opened is being undone or redone, and only the server knows the result. */
  readonly awaitsUndo = computed(() =>
    this.outbox.pending.value.some(({ operation: { id, change } }) => change.kind === "undo" && !this.actions.has(id)),
  );

  constructor({ server, outbox, history, client, range, isInSight }: ReviewSetup<Server>) {
    super(outbox);
    this.server = server;
    this.history = history;
    this.client = client;
    this.range = range;
    this.isInSight = isInSight;
  }

  get loaded(): boolean {
    return this.summary.value !== null;
  }

  get questionsLeft(): number {
    return this.summary.value?.questions ?? 0;
  }

  /** Where the reviewer is at work. */
  get frame(): number | undefined {
    return this.summary.value?.first;
  }

  receive(news: News | null): void {
    if (news && !news.log) return;
    this.pushed = news?.log;
    if (performance.now() >= this.refreshedAt + REFRESH_MS) this.nudge();
  }

  /** Its evidence is on screen. Returns the way to say that it no longer is. */
  show(id: string): () => void {
    const timer = setTimeout(() => (this.seen.value = id), GLANCE_MS);
    return () => {
      clearTimeout(timer);
      if (this.seen.peek() === id) this.seen.value = null;
    };
  }

  say(text: string): void {
    this.notice.value = { text };
  }

  resolve({ id, frame }: PlaceToFix): void {
    const change = { kind: "resolve_comment", comment: id, resolved: true } as const;
    this.submit(change, `Resolve the place to fix in frame ${frame}`, frame, () => undefined);
  }

  travel(direction: "undo" | "redo"): void {
    const verb = direction === "undo" ? "Undo" : "Redo";
    const step = this.history.travel(direction, ({ id, summary, frame }) => {
      const action = this.actions.get(id);
      action?.wayBack();
      const reversed = action && { ...action, stands: !action.stands };
      return { id: this.enqueue({ kind: "undo", target: id }, `${verb}: ${summary}`, frame, reversed), summary, frame };
    });
    if (!step) this.say(`There is nothing to ${direction}.`);
  }

  /** Reads the cards or tracks, and adopts their summary. Nothing is waiting to be sent when it starts. */
  protected abstract refresh(): Promise<void>;

  /** Whether to refresh although no label has changed. */
  protected isDue(): boolean {
    return false;
  }

  /** Takes in what a refresh has read, and forgets the operations that it already shows. */
  protected adopt(summary: Summary): void {
    batch(() => {
      this.summary.value = summary;
      this.outbox.settle(summary.revision);
    });
  }

  /** Says so if it has not been, since a key that does nothing looks like a fault. */
  protected hasBeenSeen(id: string): boolean {
    if (id !== this.seen.value) this.say("That had only just appeared, so the key did nothing.");
    return id === this.seen.value;
  }

  protected refreshSoon(): void {
    this.stale = true;
    this.nudge();
  }

  protected submit(change: ReviewOperation["change"], summary: string, frame: number, wayBack: () => void): void {
    const id = this.enqueue(change, summary, frame, { change, stands: true, wayBack });
    this.history.record({ id, summary, frame });
  }

  protected async deliver(entry: Entry<ReviewOperation>): Promise<Edit> {
    const { edit, effect } = await this.server.send(entry.operation);
    this.report(entry, { effect });
    this.stale = true;
    return edit;
  }

  /** No draft is kept: the card or the track comes again as it now is, which takes one key. */
  protected override refuse(entry: Entry<ReviewOperation>, refusal: string): void {
    const voided = [entry.operation.id, ...this.outbox.undosOf(entry.operation.id)];
    for (const id of voided) this.outbox.discard(id);
    this.history.forget(voided);
    this.report(entry, { refusal });
    this.say(`Not applied. ${refusal}`);
    this.stale = true;
  }

  protected async read(): Promise<void> {
    // A forgotten tab lets its leases expire, and costs the server nothing.
    if (!this.stale && !this.isInSight()) return;
    const isSending = () => this.outbox.unsent.value.length > 0;
    const known = this.summary.value?.revision ?? 0;
    if (isSending() || !(this.stale || this.isDue())) {
      const newest = await this.server.revision(known, this.isFailing ? undefined : this.pushed);
      if (isSending() || newest === known) return;
    }
    this.stale = false;
    await this.refresh().catch((error: unknown) => {
      this.stale = true;
      throw error;
    });
    this.refreshedAt = performance.now();
  }

  private enqueue(change: ReviewOperation["change"], summary: string, frame: number, action?: Action): string {
    const [id, base] = [uuid(), this.summary.value?.revision ?? 0];
    if (action) this.actions.set(id, action);
    this.outbox.add({ id, client: this.client, base, change } as ReviewOperation, summary, frame);
    this.nudge();
    return id;
  }

  private report({ operation: { id }, summary }: Entry<ReviewOperation>, result: Partial<Outcome>): void {
    this.outcomes.value = [{ id, summary, ...result }, ...this.outcomes.value].slice(0, MOST_OUTCOMES);
  }
}
