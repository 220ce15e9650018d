/** Comments and done frames, and what each change does to them. */

import type { Comment, SingleChange, StoredNotes } from "../api/types";
import type { Clock, FrameRange } from "../geometry/clock";

export interface NoteState {
  /** In order of frame. */
  readonly comments: readonly Comment[];
  readonly done: readonly FrameRange[];
}

export const notesOf = ({ comments, done }: StoredNotes): NoteState => ({
  comments,
  done: done.map(([first = 0, last = 0]) => ({ first, last })),
});

/** The ranges with one more marked, or unmarked. Ranges that meet become one. */
export function withDone(ranges: readonly FrameRange[], range: FrameRange, done: boolean, clock: Clock): FrameRange[] {
  const rest = ranges.flatMap(({ first, last }) => [
    ...(first < range.first ? [{ first, last: Math.min(last, clock.step(range.first, -1)) }] : []),
    ...(last > range.last ? [{ first: Math.max(first, clock.step(range.last, 1)), last }] : []),
  ]);
  const united: FrameRange[] = [];
  for (const { first, last } of [...rest, ...(done ? [range] : [])].sort((a, b) => a.first - b.first)) {
    const previous = united.at(-1);
    if (previous && clock.step(previous.last, 1) >= first) united.splice(-1, 1, { first: previous.first, last });
    else united.push({ first, last });
  }
  return united;
}

/** The same object if the change leaves them as they are. */
export function notesAfter(notes: NoteState, change: SingleChange, author: string, clock: Clock): NoteState {
  const edited = (picks: (comment: Comment) => boolean, fields: (comment: Comment) => Partial<Comment>) =>
    notes.comments.some(picks)
      ? { ...notes, comments: notes.comments.map((each) => (picks(each) ? { ...each, ...fields(each) } : each)) }
      : notes;
  const exchanged = (one: string, other: string, from: number) =>
    edited(
      ({ identity, frame }) => frame >= from && (identity === one || identity === other),
      ({ identity }) => ({ identity: identity === one ? other : one }),
    );
  switch (change.kind) {
    case "mark_done":
      return { ...notes, done: withDone(notes.done, change, change.done, clock) };
    case "comment": {
      const { comment: id, identity = null, place = null, frame, text } = change;
      const added = { id, identity, place, frame, text, author, resolved: false, created: "" };
      const others = notes.comments.filter((each) => each.id !== id);
      return { ...notes, comments: [...others, added].sort((a, b) => a.frame - b.frame) };
    }
    case "resolve_comment":
      return edited(
        ({ id }) => id === change.comment,
        () => ({ resolved: change.resolved }),
      );
    case "split":
      return exchanged(change.identity, change.new_identity, change.frame);
    case "swap":
      return exchanged(change.identity, change.other, change.frame);
    case "merge":
      return edited(
        ({ identity }) => identity === change.other,
        () => ({ identity: change.identity }),
      );
    default:
      return notes;
  }
}

export const isDone = ({ done }: NoteState, { first, last }: FrameRange) =>
  done.some((range) => range.first <= first && last <= range.last);
