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

interface Snapshot extends Patch {
  /** The tracks of which only the loaded frames are known. */
  readonly partial: readonly string[];
}

/** By operation, what it changed as that was before. An undo shows at once for as long as that still holds. */
export class Snapshots extends LRUCache<string, Snapshot> {
  constructor() {
    super({ max: 200 });
  }

  /** Drops those that would hide a colleague's edit, or lack keyframes that the new replica has. */
  keepFor(replica: Replica, old: Replica | null, foreign: readonly Edit[]): void {
    if (foreign.some(({ client }) => client === null)) return this.clear();
    if (replica === old) return;
    const touched = new Set(foreign.flatMap((edit) => edit.touched.map(({ identity }) => identity)));
    const noted = foreign.some(changesNotes);
    for (const [operation, { tracks, notes, partial }] of [...this]) {
      const overtaken = tracks.some(({ id }) => touched.has(id)) || (noted && notes !== undefined);
      const lacking = partial.some((id) => replica.loaded !== old?.loaded || replica.whole.has(id));
      if (overtaken || lacking) this.delete(operation);
    }
  }
}
