/** A sequence's labels as single facts, which can be compared one by one. */

import type { LabelServer } from "../api/types";
import { within, type Clock } from "../geometry/clock";
import { valueAt } from "../sync/attributes";
import { notesOf, type NoteState } from "../sync/notes";
import { sampleAt, segmentAt, type Track } from "../sync/track";

/** By a name such as `cuboid IDENTITY FRAME` or `done FRAME`. */
export type Facts = Record<string, string>;

/** Numbers are left out where `numbered` is false, since only the server gives them. */
export function factsOf(tracks: readonly Track[], notes: NoteState, clock: Clock, numbered = true): Facts {
  const frames = Array.from({ length: clock.count }, (_, index) => clock.frameAt(index));
  const facts: Facts = {};
  for (const track of tracks) {
    const attributes = Object.entries(track.attributes).sort();
    facts[`person ${track.id}`] = JSON.stringify([numbered && track.number, track.label, attributes, track.locked]);
    for (const frame of frames) {
      const [sample, segment] = [sampleAt(track, frame, clock), segmentAt(track, frame)];
      if (!sample || !segment) continue;
      const numbers = Object.entries(sample.cuboid).map(([name, value]) => `${name}=${Math.round(value * 1e6) + 0}`);
      facts[`cuboid ${track.id} ${frame}`] = JSON.stringify([numbers.sort(), sample.occluded]);
      const action = valueAt(track, "action", frame);
      if (action) facts[`action ${track.id} ${frame}`] = JSON.stringify(action);
      facts[`state ${track.id} ${frame}`] = segment.state;
    }
  }
  for (const { id, identity, resolved } of notes.comments) {
    facts[`comment ${id}`] = String(resolved);
    if (tracks.some((track) => track.id === identity)) facts[`pinned ${id}`] = "to somebody";
  }
  for (const frame of frames) if (notes.done.some((range) => within(range, frame))) facts[`done ${frame}`] = "true";
  return facts;
}

export async function storedFacts(server: LabelServer, clock: Clock, numbered = true): Promise<Facts> {
  const [window, notes] = await Promise.all([server.tracks(clock), server.notes()]);
  const tracks = window.tracks.map((track) => ({
    ...track,
    keyframes: track.segments.flatMap((segment) => segment.keyframes),
  }));
  return factsOf(tracks, notesOf(notes), clock, numbered);
}

export const differences = (one: Facts, other: Facts) =>
  [...new Set([...Object.keys(one), ...Object.keys(other)])].filter((name) => one[name] !== other[name]);
