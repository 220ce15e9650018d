import { batch, computed, signal } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { Marks, Server, StoredMarks } from "../../../api/calibrating";
import { Outbox, outboxPrefix, type Entry } from "../../../sync/outbox";
import type { KeyValueStore } from "../../../sync/storage";
import { SyncClient } from "../../../sync/sync-client";

type Saved = Pick<StoredMarks, "revision" | "marks">;

/** It holds all of the marks, so it takes the place of the operation that it was made on top of. */
interface MarksOperation {
  readonly id: string;
  readonly base: number;
  readonly change: { readonly kind: "marks"; readonly marks: Marks };
}

function enqueue(outbox: Outbox<MarksOperation>, { revision, marks }: Saved): void {
  outbox.add({ id: uuid(), base: revision, change: { kind: "marks", marks } }, "Marks", 0);
}

/** Version 0.2.0 kept unsent marks under a key of their own. They move into the outbox. */
export function marksOutbox(storage: KeyValueStore, ...[username, sequence]: Parameters<typeof outboxPrefix>) {
  const outbox = new Outbox<MarksOperation>(storage, `marks:${outboxPrefix(username, sequence)}`);
  const key = `marks ${sequence.id} ${username}`;
  const unsent = storage.getItem(key);
  if (unsent) enqueue(outbox, JSON.parse(unsent) as Saved);
  if (!outbox.volatile.value) storage.removeItem(key);
  return outbox;
}

/** The server's marks, with those that it does not have yet on top. */
export class MarksSync extends SyncClient<MarksOperation> {
  readonly loaded = true;
  private readonly stored;

  /** There are older ones only if other tabs left them. Each of those that is refused shows in its turn. */
  readonly unsaved = computed(() => this.outbox.unsent.value.at(-1) ?? this.outbox.drafts.value.at(-1));
  readonly marks = computed((): Marks => this.unsaved.value?.operation.change.marks ?? this.stored.value.marks);
  readonly refusal = computed(() => this.unsaved.value?.refusal);
  /** Whether somebody else has saved marks since these were begun. */
  readonly conflicts = computed((): boolean => this.base !== this.stored.value.revision);

  constructor(
    private readonly server: Pick<Server, "marks" | "saveMarks">,
    outbox: Outbox<MarksOperation>,
    stored: Saved,
  ) {
    super(outbox);
    this.stored = signal(stored);
  }

  save(marks: Marks, revision = this.base): void {
    batch(() => {
      this.discardUnsaved();
      enqueue(this.outbox, { revision, marks });
    });
    this.hurry();
  }

  settle(keep: "mine" | "theirs"): void {
    if (keep === "mine") this.save(this.marks.value, this.stored.value.revision);
    else this.discardUnsaved();
  }

  protected async deliver({ operation: { id, base, change } }: Entry<MarksOperation>) {
    const revision = await this.server.saveMarks(base, change.marks);
    batch(() => {
      const superseded = !this.isUnsent(id) && this.unsaved.value?.operation.base === base;
      this.stored.value = { revision, marks: change.marks };
      this.outbox.discard(id);
      if (superseded) this.save(this.marks.value, revision);
    });
    return { revision };
  }

  /** One that was superseded on its way must not come back as a draft. */
  protected override refuse(entry: Entry<MarksOperation>, reason: string): void {
    if (this.isUnsent(entry.operation.id)) super.refuse(entry, reason);
  }

  /** Only after a refusal: if a colleague's marks came in unasked, an undo would silently take them back. */
  protected async read(): Promise<void> {
    if (this.refusal.value === undefined) return;
    const newest = await this.server.marks();
    if (newest.revision !== this.stored.value.revision) this.stored.value = newest;
  }

  private get base(): number {
    return this.unsaved.value?.operation.base ?? this.stored.value.revision;
  }

  private isUnsent(id: string): boolean {
    return this.outbox.unsent.value.some(({ operation }) => operation.id === id);
  }

  private discardUnsaved(): void {
    if (this.unsaved.value) this.outbox.discard(this.unsaved.value.operation.id);
  }
}
