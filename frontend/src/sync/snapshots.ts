import { LRUCache } from "lru-cache";
import type { Edit } from "../api/types";
import { changesNotes } from "./changes";
import type { NoteState } from "./notes";
import type { Replica } from "./replica";
import type { Track } from "./track";

/** Some tracks and perhaps the notes, to be shown in place of those on screen. */
export interface Patch {
  readonly tracks: readonly Track[];
  readonly notes?: NoteState;
}

/** By operation, what it changed as that was before. An undo shows at once for as long as that still holds. */
export class Snapshots {
  private readonly taken = new LRUCache<string, { patch: Patch; partial: readonly string[] }>({ max: 200 });

  before(operation: string): Patch | undefined {
    return this.taken.get(operation)?.patch;
  }

  /** `partial` are the tracks of which only the loaded frames are known. */
  take(operation: string, patch: Patch, partial: readonly string[]): void {
    this.taken.set(operation, { patch, partial });
  }

  drop(operation: string): void {
    this.taken.delete(operation);
  }

  clear(): void {
    this.taken.clear();
  }

  /** Drops those that would hide a colleague's edit, or lack keyframes that the new replica has. */
  keepFor(replica: Replica, old: Replica | null, foreign: readonly Edit[]): void {
    if (foreign.some(({ client }) => client === null)) return this.clear();
    if (replica === old) return;
    const touched = new Set(foreign.flatMap((edit) => edit.touched.map(({ identity }) => identity)));
    const noted = foreign.some(changesNotes);
    for (const [operation, { patch, partial }] of [...this.taken]) {
      const overtaken = patch.tracks.some(({ id }) => touched.has(id)) || (noted && patch.notes !== undefined);
      const lacking = partial.some((id) => replica.loaded !== old?.loaded || replica.whole.has(id));
      if (overtaken || lacking) this.drop(operation);
    }
  }
}
