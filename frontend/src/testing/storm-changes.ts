/** Random changes of every kind that the editor can show. */

import type { Change, SingleChange } from "../api/types";
import type { Editor } from "../editor/stores/editor";
import { identitiesOf, partsOf } from "../sync/changes";
import { spanOf } from "../sync/track";
import { at } from "./scene";

/** Most are about what `latest` was about, so that people get in each other's way. */
export function randomChange(editor: Editor, random: () => number, newId: () => string, latest?: Change): SingleChange {
  const near = latest && random() < 0.7 ? partsOf(latest).at(-1) : undefined;
  const below = (count: number) => Math.floor(random() * count);
  const tracks = [...editor.inOrder.value];
  const same = tracks.findIndex(({ id }) => near && identitiesOf(near).includes(id));
  const [track] = tracks.splice(same < 0 ? below(tracks.length) : same, 1);
  const [other] = tracks.splice(below(tracks.length), 1);
  const frame = editor.clock.frameAt(below(editor.clock.count));
  const cuboid = at(random(), { y: random(), yaw: random() });
  const create = { kind: "create", identity: newId(), frame, cuboid } as const;
  if (!track || !other) return create;
  const [identity, { first, last }] = [track.id, spanOf(track)];
  const key = { kind: "set_keyframe", identity, frame, cuboid, extend: random() < 0.8 } as const;
  const nudge = { kind: "set_keyframe", identity, frame: first, cuboid: { x: random() }, existing: true } as const;
  const comments = editor.notes.comments;
  const comment = { kind: "comment", identity, frame, comment: newId(), text: "Look here" } as const;
  const earlier = comments.find(({ id }) => near && "comment" in near && near.comment === id) ?? comments.at(-1);
  const resolve = earlier && ({ kind: "resolve_comment", comment: earlier.id, resolved: random() < 0.6 } as const);
  const done = { kind: "mark_done", first: frame, last: editor.clock.step(frame, 6), done: random() < 0.7 } as const;
  const describe = { kind: "describe", identity, attributes: { note: `seen ${below(100)} times` } } as const;
  const erase = { kind: "delete", identity } as const;
  const replies: Partial<Record<Change["kind"], (SingleChange | undefined)[]>> = {
    create: [describe, comment],
    set_keyframe: [erase, nudge],
    mark_done: [done],
    comment: [resolve],
    resolve_comment: [resolve],
  };
  const apt = (near && random() < 0.7 && replies[near.kind]) || [];
  const options: SingleChange[] = [
    ...[create, create, create, key, key, nudge, nudge, comment, resolve ?? comment, done, describe, erase],
    { kind: "delete_keyframe", identity, frame: last },
    { kind: "resize", identity, length: 0.3 + random() },
    { kind: "occlude", identity, frame: first, camera: below(2), occluded: random() < 0.7 },
    { kind: "set_attribute", identity, name: "action", value: `step ${below(3)}`, first },
    { kind: "split", identity, frame, new_identity: newId() },
    { kind: "swap", identity, other: other.id, frame },
    { kind: "merge", identity, other: other.id, bridge: random() < 0.5 },
    { kind: "delete", identity, first: last },
    { kind: "accept", identities: [identity], state: "verified", first: frame, last: editor.clock.step(frame, 6) },
    { kind: "renumber", identity, number: 1000 * below(1000) },
    { kind: "describe", identity, label: random() < 0.5 ? "person" : "child" },
  ];
  return apt[below(apt.length)] ?? options[below(options.length)] ?? create;
}
