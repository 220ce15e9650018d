import { signal } from "@preact/signals";
import type { News } from "../api/events";
import type { Edit, LabelServer, Operation } from "../api/types";
import type { Clock } from "../geometry/clock";
import { changesNotes } from "./changes";
import { setAside } from "./drafts";
import type { OperationHistory } from "./history";
import type { Labels } from "./labels";
import { notesOf } from "./notes";
import type { Entry, Outbox } from "./outbox";
import { partsAfter, PushedLog } from "./pushed-log";
import { framesToHold, ReplicaReader, withPlaced, type Replica } from "./replica";
import { SyncClient } from "./sync-client";

export interface Interest {
  readonly frame: number;
  /** Whether that frame is on screen yet. */
  readonly arrived: boolean;
  readonly identities: readonly string[];
}

/** Keeps the editor's tracks and notes in step with the server's log. */
export class LabelSync extends SyncClient<Operation> {
  /** The newest version that the server has spoken of. */
  readonly calibration = signal(0);
  /** Whether the project's classes have changed in a way that shows in its tracks. */
  readonly reconfigured = signal(false);
  /** True from a refusal until the colleague's change that caused it is on screen. */
  readonly causeUnread = signal(false);

  private readonly reader: ReplicaReader;
  private readonly pushed = new PushedLog();
  /** Operations that are sent only if the server answers now, oldest first. */
  private tentative: { id: string; settle: (sent: boolean) => void }[] = [];

  constructor(
    private readonly server: LabelServer,
    outbox: Outbox,
    private readonly labels: Labels,
    private readonly history: OperationHistory,
    private readonly clock: Clock,
    private readonly client: string,
    private readonly interest: () => Interest,
  ) {
    super(outbox);
    this.reader = new ReplicaReader(server, clock);
  }

  get loaded(): boolean {
    return this.labels.replica.value !== null;
  }

  receive(news: News | null): void {
    if (news && !news.log) return;
    if (news?.log) this.pushed.add(news.log);
    else this.pushed.clear();
    // What is pushed next has the operation that was just stored.
    if (!news?.log || news.log.revision >= this.stored) this.nudge();
  }

  /**
   * Takes an operation that has just been queued out again, unless the server answers at once. That is asked first,
   * since an operation whose sending has failed may be stored all the same.
   */
  sendOnlyNow(id: string, settle: (sent: boolean) => void): void {
    this.tentative.push({ id, settle });
  }

  protected async deliver({ operation }: Entry): Promise<Edit> {
    if (this.tentative.length > 0) await this.settleTentative();
    return this.server.send(operation);
  }

  protected override refuse(entry: Entry, reason: string): void {
    // The snapshots of earlier operations take for granted that this one has been reverted.
    if (entry.operation.change.kind === "undo") this.labels.snapshots.clear();
    this.causeUnread.value = true;
    this.history.forget(setAside(this.outbox, entry, reason));
  }

  protected async read(): Promise<void> {
    const known = this.labels.replica.value;
    let replica = known ? await this.catchUp(known) : await this.open();
    this.causeUnread.value = false;
    const { frame, arrived, identities } = this.interest();
    // After a jump, that frame alone is read first. Its surroundings wait until it is on screen.
    const [held, around] = [replica.loaded, framesToHold(frame, this.clock)];
    if (!arrived && held.first === frame && held.last === frame) return;
    const range = held.last < around.first || around.last < held.first ? { first: frame, last: frame } : around;
    replica = await this.reader.movedTo(replica, range, identities);
    this.labels.adopt(replica);
    this.labels.adopt(await this.reader.withWhole(replica, identities));
  }

  /** The revision of the newest operation that the server has stored, and that is still shown on top. */
  private get stored(): number {
    return Math.max(0, ...this.outbox.pending.value.map(({ revision = 0 }) => revision));
  }

  private async settleTentative(): Promise<void> {
    try {
      await this.server.log(this.labels.replica.value?.revision ?? 0);
      for (const { settle } of this.tentative) settle(true);
    } catch (error) {
      for (const { id, settle } of this.tentative.toReversed()) {
        this.outbox.discard(id);
        settle(false);
      }
      throw error;
    } finally {
      this.tentative = [];
    }
  }

  private async open(): Promise<Replica> {
    const bases = this.outbox.unsent.value.map(({ operation }) => operation.base);
    if (bases.length > 0) this.acknowledge((await this.reader.logAfter(Math.min(...bases))).edits);
    const replica = await this.reader.afresh(framesToHold(this.interest().frame, this.clock));
    this.labels.adopt(replica, notesOf(await this.server.notes()));
    return replica;
  }

  /** `start` is newer than what is shown if it has just been read afresh. */
  private async catchUp(known: Replica, start = known): Promise<Replica> {
    const atLeast = Math.max(this.stored, start.revision);
    // An operation that was refused, or whose answer was lost, may be ahead of what has been pushed.
    const pushed = this.causeUnread.value || this.isFailing ? null : this.pushed.after(known.revision, atLeast);
    const parts = pushed ?? [{ ...(await this.reader.logAfter(known.revision)), after: known.revision, tracks: [] }];
    const edits = parts.flatMap((part) => part.edits);
    this.calibration.value = Math.max(this.calibration.value, ...parts.map((part) => part.calibration_version));
    if (edits.some(({ kind }) => kind === "configure")) this.reconfigured.value = true;
    this.acknowledge(edits);
    const [replica, notes] = await Promise.all([
      this.reader.caughtUp(...withPlaced(start, partsAfter(parts, start.revision))),
      edits.some(changesNotes) ? this.server.notes().then(notesOf) : undefined,
    ]);
    if (!replica) {
      // After a run, all open editors ask at once, and no edit should wait for that.
      const reading = this.reader.afresh(known.loaded, edits.at(-1)?.revision);
      return this.catchUp(known, await this.sendingDuring(reading, () => this.showPlacedByOthers(known)));
    }
    const foreign = edits.filter((edit) => edit.client !== this.client);
    this.labels.adopt(replica, notes, foreign);
    return replica;
  }

  /** The revision stays, so that the server refuses an edit of anything that is not shown yet. */
  private showPlacedByOthers(known: Replica): void {
    const parts = this.pushed.after(known.revision, 0) ?? [];
    const edits = parts.flatMap((part) => part.edits);
    const own = edits.filter(({ client }) => client === this.client).flatMap(({ touched }) => touched);
    const isOthers = ({ id }: { id: string }) => own.every(({ identity }) => identity !== id);
    const [replica] = withPlaced(
      known,
      parts.map((part) => ({ ...part, tracks: part.tracks.filter(isOthers) })),
    );
    if (replica !== known)
      this.labels.adopt(
        replica,
        undefined,
        edits.filter(({ client }) => client !== this.client),
      );
  }

  /** The log shows an operation as stored even when its answer was lost. */
  private acknowledge(edits: readonly Edit[]): void {
    const unsent = new Set(this.outbox.unsent.value.map(({ operation }) => operation.id));
    for (const edit of edits) {
      if (unsent.has(edit.id)) this.outbox.acknowledge(edit.id, edit.revision);
    }
  }
}
