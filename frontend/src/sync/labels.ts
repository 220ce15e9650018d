import { batch, computed, signal } from "@preact/signals";
import type { Change, Edit, Operation } from "../api/types";
import { within, type Clock } from "../geometry/clock";
import { effectOf, emptyTrack, identitiesOf, isMirrored, withTracks } from "./changes";
import { computedList } from "./computed-list";
import { notesAfter, type NoteState } from "./notes";
import type { Outbox } from "./outbox";
import type { Replica } from "./replica";
import { Snapshots, type Patch } from "./snapshots";
import type { Track, Tracks } from "./track";

const NOTE_EVERY_MS = 4000;

interface Shown {
  readonly tracks: Tracks;
  readonly notes: NoteState;
  /** The pending operations whose effect only the server knows. */
  readonly awaited: readonly string[];
}

/** What the user sees: the server's tracks and notes, with this editor's pending operations on top. */
export class Labels {
  readonly replica = signal<Replica | null>(null);
  /** The frames in which every track's cuboids are known. */
  readonly loaded = computed(() => this.replica.value?.loaded ?? null);
  readonly snapshots = new Snapshots();

  /** What is read again after edits follows this revision, which a team's edits move only every few seconds. */
  readonly notedRevision = signal(0);
  private notedAt = -Infinity;
  private readonly storedNotes = signal<NoteState>({ comments: [], done: [] });
  /** The same list after the server has acknowledged one, so that saving repaints nothing. */
  private readonly operations = computedList(() => this.outbox.pending.value.map(({ operation }) => operation));

  private readonly shown = computed(() =>
    this.operations.value.reduce((shown: Shown, operation) => this.applied(shown, operation), {
      tracks: this.replica.value?.tracks ?? new Map<string, Track>(),
      notes: this.storedNotes.value,
      awaited: [],
    }),
  );

  readonly tracks = computed(() => this.shown.value.tracks);
  readonly notes = computed(() => this.shown.value.notes);

  constructor(
    private readonly outbox: Outbox,
    private readonly clock: Clock,
    private readonly username: string,
  ) {}

  covers(frame: number): boolean {
    const loaded = this.loaded.value;
    return loaded !== null && within(loaded, frame);
  }

  /** Whether all of the track's keyframes are here. One that the server has not listed yet was made here. */
  isWhole(identity: string): boolean {
    const replica = this.replica.value;
    return replica !== null && (replica.whole.has(identity) || !replica.tracks.has(identity));
  }

  /** The revision whose tracks the user sees. A pending operation hides whatever colleagues did to them since. */
  baseFor(identities: readonly string[]): number {
    const hiding = this.outbox.unsent.value.filter(({ operation }) =>
      identitiesOf(operation.change).some((id) => identities.includes(id)),
    );
    return Math.min(this.replica.value?.revision ?? 0, ...hiding.map(({ operation }) => operation.base));
  }

  /** Whether a pending operation does not show yet. */
  get isBehind(): boolean {
    return this.shown.value.awaited.length > 0;
  }

  /** Whether undoing that operation would show at once, without the server. */
  canShowUndo(operation: string): boolean {
    return !this.isBehind && this.snapshots.get(operation) !== undefined;
  }

  /** Whether one of these people is about to change in a way that the screen does not show yet. */
  awaits(identities: readonly string[]): boolean {
    const { awaited } = this.shown.value;
    return this.outbox.pending.value.some(
      (entry) => awaited.includes(entry.operation.id) && identities.some((id) => entry.identities?.includes(id)),
    );
  }

  /** `foreign` are the edits that other clients made since the last replica. */
  adopt(replica: Replica, notes?: NoteState, foreign: readonly Edit[] = []): void {
    this.snapshots.keepFor(replica, this.replica.value, foreign);
    const byColleagues = foreign.filter(({ client }) => client !== null).length;
    const isOwn = replica.revision > (this.replica.value?.revision ?? 0) + byColleagues;
    const isDue = replica.revision !== this.notedRevision.value && performance.now() >= this.notedAt + NOTE_EVERY_MS;
    if (isDue && !isOwn) this.notedAt = performance.now();
    batch(() => {
      if (isOwn || isDue) this.notedRevision.value = replica.revision;
      this.replica.value = replica;
      if (notes) this.storedNotes.value = notes;
      this.outbox.settle(replica.revision);
    });
  }

  private patchOf(change: Change, { tracks, notes }: Shown): Patch | undefined {
    if (change.kind === "undo") return this.snapshots.get(change.target);
    if (!isMirrored(change)) return undefined;
    const parts = change.kind === "batch" ? change.changes : [change];
    const after = parts.reduce((state, part) => notesAfter(state, part, this.username, this.clock), notes);
    return { tracks: effectOf(change, tracks, this.clock), notes: after === notes ? undefined : after };
  }

  private applied(shown: Shown, { id, change }: Operation): Shown {
    const patch = this.patchOf(change, shown);
    const known = (identity: string) => shown.tracks.get(identity) ?? emptyTrack(identity);
    if (!patch || shown.awaited.length > 0) this.snapshots.delete(id);
    else {
      const tracks = patch.tracks.map((track) => known(track.id));
      const partial = tracks.filter((track) => !this.isWhole(track.id)).map((track) => track.id);
      this.snapshots.set(id, { tracks, notes: patch.notes && shown.notes, partial });
    }
    if (!patch) return { ...shown, awaited: [...shown.awaited, id] };
    // A snapshot may be from before the server gave the number.
    const numbered = patch.tracks.map((track) =>
      track.number === null ? { ...track, number: known(track.id).number } : track,
    );
    const tracks = numbered.length > 0 ? withTracks(shown.tracks, numbered) : shown.tracks;
    return { ...shown, tracks, notes: patch.notes ?? shown.notes };
  }
}
