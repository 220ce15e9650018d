/** The project's rules for attributes, which the release's check applies, shown while a track is being labelled. */

import type { Attribute } from "../../api/types";
import { frameSpan, intersection, meets, type Clock } from "../../geometry/clock";
import { shownRunsOf } from "../../sync/attributes";
import { nameOf, spanOf, type Track, type Tracks } from "../../sync/track";
import { capitalised } from "../../ui/format";

const MAX_NUMBER = 1e15;

/** What the number must be, if it is not that. */
export function faultOfNumber({ minimum = -MAX_NUMBER, maximum = MAX_NUMBER }: Attribute, value: number) {
  if (Number.isNaN(value)) return "a number, such as 7 or 1.5";
  return value < minimum ? `at least ${minimum}` : value > maximum ? `at most ${maximum}` : undefined;
}

/** The first place where the track lacks a required value, or shares a unique one. */
export function brokenRule(track: Track, attribute: Attribute, tracks: Tracks, clock: Clock) {
  const { name, mutable, required, unique } = attribute;
  const runs = required || unique ? shownRunsOf(track, name, clock) : [];
  const missing = required && runs.find(({ value }) => value === undefined);
  if (missing) return { frame: missing.first, text: mutable ? `Required in ${frameSpan(missing)}` : "Required" };
  const held = unique ? runs.filter(({ value }) => value !== undefined && value !== false) : [];
  for (const other of held.length > 0 ? tracks.values() : []) {
    if (other.id === track.id || other.label !== track.label) continue;
    if (mutable && !meets(spanOf(track), spanOf(other))) continue;
    for (const theirs of shownRunsOf(other, name, clock)) {
      const ours = held.find((run) => run.value === theirs.value && (!mutable || meets(run, theirs)));
      if (!ours) continue;
      const shared = mutable ? intersection(ours, theirs) : theirs;
      const where = mutable ? ` in ${frameSpan(shared)}` : "";
      return { frame: shared.first, text: `${capitalised(nameOf(other))} has the same${where}` };
    }
  }
  return undefined;
}
