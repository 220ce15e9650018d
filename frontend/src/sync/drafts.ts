/** Changes that the server refused. They wait as drafts until the user applies them again or discards them. */

import type { Change } from "../api/types";
import type { Clock } from "../geometry/clock";
import { effectOf, identitiesOf, partsOf, withTracks } from "./changes";
import type { Entry, Outbox } from "./outbox";
import { segmentAt, type Tracks } from "./track";

/** What was done after one of these was meant for the people as it had left them. */
const BUILT_ON: readonly Change["kind"][] = [
  "create",
  "accept_candidate",
  "split",
  "swap",
  "merge",
  "delete",
  "undo",
  "restore",
  "undelete",
];

const namedIn = (change: Change) =>
  partsOf(change).flatMap((part) => (part.kind === "comment" ? (part.identity ?? []) : identitiesOf(part)));

export const marksDone = (change: Change) => partsOf(change).some((part) => part.kind === "mark_done" && part.done);

/** Whether it says that the user has checked what they saw, which is not true of what a colleague has made since. */
export const confirms = (change: Change) =>
  marksDone(change) || partsOf(change).some(({ kind }) => kind === "accept" || kind === "accept_candidate");

export const mustBeCheckedAgain = ({ operation, waits }: Entry) => confirms(operation.change) && !waits;

export const canBeAppliedAgain = (draft: Entry) => draft.operation.change.kind !== "undo" && !mustBeCheckedAgain(draft);

/**
 * Makes a draft of a refused entry, and of the unsent ones that build on it. One that the user has already undone is
 * dropped. Returns the ids of all that will never be stored.
 */
export function setAside(outbox: Outbox, entry: Entry, reason: string): string[] {
  const { id, change } = entry.operation;
  if (!outbox.unsent.value.some(({ operation }) => operation.id === id)) return [];
  const undos = outbox.undosOf(id);
  const undone = undos.length % 2 === 1;
  for (const each of undone ? [id, ...undos] : undos) outbox.discard(each);
  if (undone) return [id, ...undos];

  const [previous, later] = [
    outbox.drafts.value.findLast(({ order }) => order < entry.order),
    outbox.unsent.value.filter(({ order }) => order > entry.order),
  ];
  const both = previous && combined(previous, entry);
  if (both) outbox.discard(previous.operation.id);
  outbox.refuse(both ?? entry, reason);

  const people = partsOf(change).some(({ kind }) => BUILT_ON.includes(kind)) ? (entry.identities ?? []) : [];
  // Frames were found complete with this change in them.
  const dependent = later.filter(
    ({ operation: next }) =>
      namedIn(next.change).some((each) => people.includes(each)) ||
      (entry.identities?.length && marksDone(next.change)),
  );
  return [id, ...undos, ...dependent.flatMap((each) => setAside(outbox, { ...each, waits: true }, reason))];
}

/** A run of nudges is refused one by one, and is one draft. */
function combined(previous: Entry, entry: Entry): Entry | undefined {
  const [earlier, change] = [previous.operation.change, entry.operation.change];
  if (change.kind !== "set_keyframe" || earlier.kind !== "set_keyframe") return undefined;
  if (change.identity !== earlier.identity || change.frame !== earlier.frame) return undefined;
  if (previous.operation.calibration !== entry.operation.calibration) return undefined;
  const { existing, extend } = earlier;
  const both = { ...earlier, ...change, existing, extend, cuboid: { ...earlier.cuboid, ...change.cuboid } };
  const replaced = Object.keys(earlier.cuboid).every((name) => name in change.cuboid);
  const summary = [...new Set([...(replaced ? [] : previous.summary.split(", ")), entry.summary])].join(", ");
  return { ...entry, summary, operation: { ...entry.operation, change: both } };
}

/** Somebody whom the change needs, and who has been deleted or merged: wholly, or in the frame that it is for. */
export function missingFor(change: Change, tracks: Tracks): string | undefined {
  const made = partsOf(change).map((part) =>
    part.kind === "split"
      ? part.new_identity
      : (["create", "restore", "undelete"].includes(part.kind) || (part.kind === "accept_candidate" && !part.joins)) &&
        namedIn(part)[0],
  );
  const gone = namedIn(change).find((id) => !tracks.has(id) && !made.includes(id));
  const absent = partsOf(change).flatMap((part) => {
    const track = part.kind === "set_keyframe" && part.existing && tracks.get(part.identity);
    return track && !segmentAt(track, part.frame) ? track.id : [];
  });
  return gone ?? absent[0];
}

export interface Drafted {
  /** The tracks as they would be with every draft applied again that can be. */
  readonly tracks: Tracks;
  readonly changed: ReadonlySet<string>;
  /** By the id of each draft that cannot, the person who is missing. */
  readonly missing: ReadonlyMap<string, string>;
}

export function drafted(drafts: readonly Entry[], saved: Tracks, clock: Clock): Drafted {
  const [changed, missing] = [new Set<string>(), new Map<string, string>()];
  let tracks = saved;
  for (const { id, change } of drafts.filter(canBeAppliedAgain).map(({ operation }) => operation)) {
    const person = missingFor(change, tracks);
    if (person !== undefined) missing.set(id, person);
    if (person !== undefined || change.kind === "undo") continue;
    const rewritten = effectOf(change, tracks, clock);
    for (const track of rewritten) changed.add(track.id);
    tracks = withTracks(tracks, rewritten);
  }
  return { tracks, changed, missing };
}
