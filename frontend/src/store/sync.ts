import { signal } from "@preact/signals";
import type { Edit, Operation } from "../api/types";
import type { Clock } from "./clock";
import { Courier } from "./courier";
import type { Labels } from "./labels";
import type { Notes } from "./notes";
import type { Entry, Outbox } from "./outbox";
import { framesToHold, ReplicaReader, type LabelServer, type Replica } from "./replica";

/** These leave comments and done frames as they are. */
const CUBOID_KINDS = ["create", "set_keyframe", "delete_keyframe", "resize", "accept"];

export interface Interest {
  readonly frame: number;
  /** Whether that frame is on screen yet. */
  readonly arrived: boolean;
  readonly identities: readonly string[];
}

/** Keeps the editor's tracks and notes in step with the server's log. */
export class Sync extends Courier<Operation> {
  /** The newest version that the server has spoken of. */
  readonly calibration = signal(0);

  private readonly reader: ReplicaReader;

  constructor(
    private readonly server: LabelServer,
    outbox: Outbox,
    private readonly labels: Labels,
    private readonly notes: Notes,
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

  protected deliver({ operation }: Entry): Promise<Edit> {
    return this.server.send(operation);
  }

  protected async read(): Promise<void> {
    const known = this.labels.replica.value;
    let replica = known ? await this.catchUp(known) : await this.open();
    this.labels.adopt(replica);
    const { frame, arrived, identities } = this.interest();
    // After a jump, that frame alone is read first. Its surroundings wait until it is on screen.
    const [held, around] = [replica.loaded, framesToHold(frame, this.clock)];
    if (!arrived && held.first === frame && held.last === frame) return;
    const range = held.last < around.first || around.last < held.first ? { first: frame, last: frame } : around;
    replica = await this.reader.movedTo(replica, range, identities);
    this.labels.adopt(replica);
    this.labels.adopt(await this.reader.withWhole(replica, identities));
  }

  private async open(): Promise<Replica> {
    const bases = this.outbox.unsent.value.map(({ operation }) => operation.base);
    if (bases.length > 0) this.acknowledge((await this.reader.logAfter(Math.min(...bases))).edits);
    const replica = await this.reader.afresh(framesToHold(this.interest().frame, this.clock));
    this.notes.stored.value = await this.server.notes();
    return replica;
  }

  private async catchUp(known: Replica): Promise<Replica> {
    const { edits, calibration_version } = await this.reader.logAfter(known.revision);
    this.calibration.value = calibration_version;
    this.acknowledge(edits);
    const [replica, notes] = await Promise.all([
      this.reader.caughtUp(known, edits),
      edits.some(({ kind }) => !CUBOID_KINDS.includes(kind)) ? this.server.notes() : null,
    ]);
    if (notes) this.notes.stored.value = notes;
    this.labels.adopt(replica, { changedByOthers: edits.some((edit) => edit.client !== this.client) });
    return replica;
  }

  /** The log shows an operation as stored even when its answer was lost. */
  private acknowledge(edits: readonly Edit[]): void {
    const unsent = new Set(this.outbox.unsent.value.map(({ operation }) => operation.id));
    for (const edit of edits) {
      if (unsent.has(edit.id)) this.outbox.acknowledge(edit.id, edit.revision);
    }
  }
}
