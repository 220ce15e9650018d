/** Pointing at a candidate, and accepting it. */

import { v4 as uuid } from "uuid";
import type { Candidate } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import type { Cuboid } from "../../geometry/cuboid";
import { screenDistance, type ScreenPoint } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import { nameOf } from "../../sync/track";
import { framesOf, type Faint } from "../stores/candidates";
import type { Editor } from "../stores/editor";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { personAt } from "./handles";

const PLUS_REACH_PX = 7;

/** The mark in a candidate's middle, in a camera's view. */
export const plusOf = (cuboid: Cuboid, viewport: Viewport) =>
  viewport.project({ ...cuboid, z: cuboid.z + cuboid.height / 2 });

/** While a click on the ground would carry the selected person there, only the plus counts. */
export function candidateAt(workspace: Workspace, view: View, point: ScreenPoint, carrying: boolean) {
  const viewport = view.viewport.value;
  const onPlus = ({ cuboid }: Faint) => {
    const plus = view.isCamera && plusOf(cuboid, viewport);
    return plus && screenDistance(plus, point) <= PLUS_REACH_PX;
  };
  const offered = workspace.candidates.value.filter((faint) => !carrying || !faint.candidate || onPlus(faint));
  return personAt(offered, viewport, point);
}

const continuedBy = ({ labels }: Editor, { continues }: Candidate) =>
  continues ? labels.tracks.value.get(continues.identity) : undefined;

export function asWhom(editor: Editor, candidate: Candidate): string {
  const track = continuedBy(editor, candidate);
  return `${frameSpan(framesOf(candidate))} as ${track ? `more of ${nameOf(track)}` : `a new ${candidate.label}`}`;
}

/** Such as "45% · 3.2 s". */
export function tagOf({ clock }: Editor, candidate: Candidate): string {
  const { first, last } = framesOf(candidate);
  const length = first === last ? "1 frame" : `${(clock.timeOf(last) - clock.timeOf(first)).toFixed(1)} s`;
  return `${Math.round(100 * candidate.probability)}% · ${length}`;
}

export function acceptCandidate(editor: Editor, candidate: Candidate): void {
  const { points, continues, label } = candidate;
  const whose =
    continues && continuedBy(editor, candidate)
      ? { identity: continues.identity, joins: { first: continues.first, last: continues.last } }
      : { identity: uuid(), label };
  const summary = `Accept ${asWhom(editor, candidate)}`;
  if (editor.submit({ kind: "accept_candidate", points, ...whose }, summary)) editor.say(summary);
}
