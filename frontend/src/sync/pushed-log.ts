import type { PushedEdits } from "../api/events";

const MOST_WAITING = 200;

export function partsAfter(parts: readonly PushedEdits[], revision: number): PushedEdits[] {
  return parts.map((part) => ({
    ...part,
    edits: part.edits.filter((edit) => edit.revision > revision),
    tracks: part.revision > revision ? part.tracks : [],
  }));
}

/** The end of the server's log, as far as it has been pushed without a gap. */
export class PushedLog {
  private parts: readonly PushedEdits[] = [];

  add(part: PushedEdits): void {
    const continues = this.parts.at(-1)?.revision === part.after;
    this.parts = continues ? [...this.parts.slice(-MOST_WAITING), part] : [part];
  }

  clear(): void {
    this.parts = [];
  }

  /** All that follows a revision, up to `atLeast` or further. Null if the server has to be asked. */
  after(revision: number, atLeast: number): readonly PushedEdits[] | null {
    const [first, last] = [this.parts[0], this.parts.at(-1)];
    if (!first || !last || first.after > revision || Math.max(last.revision, revision) < atLeast) return null;
    this.parts = this.parts.filter((part) => part.revision > revision || part === last);
    return partsAfter(this.parts, revision);
  }
}
