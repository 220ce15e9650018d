/** What the pointer does in a view. */

import { screenDistance, type ScreenPoint } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import type { Track } from "../../sync/track";
import type { Faint } from "../stores/candidates";
import type { Person } from "../stores/person";
import type { View } from "../stores/view";
import type { Gesture, Modifiers, Workspace } from "../stores/workspace";
import { acceptCandidate, candidateAt } from "./candidates";
import { sayStillLoading } from "./edits";
import { dragHandle, pan, selectInBox } from "./gestures";
import { handleAt, handlesOf, personAt, type Handle } from "./handles";
import { place } from "./placing";

/** A hand shakes this much during a click. */
const CLICK_SLOP_PX = 3;

export type Intent =
  | { readonly kind: "handle"; readonly person: Person; readonly handle: Handle }
  /** Someone `hidden` can be selected, but not dragged. */
  | { readonly kind: "person"; readonly person: Person; readonly hidden?: boolean }
  | { readonly kind: "candidate"; readonly faint: Faint; readonly accepts: boolean }
  /** With a track, carry it here; without, place a new person. */
  | { readonly kind: "place"; readonly track?: Track; readonly leavesGap?: boolean }
  | { readonly kind: "nothing" };

/** The track that two clicks would carry. By the head, one that is here already is left alone, and a new one is made. */
export function trackToPlace({ editor, placing, tracing }: Workspace): Track | undefined {
  const focus = editor.focus.value;
  return placing.value?.by === "head" && focus?.person && !tracing.value ? undefined : focus?.track;
}

/** What a press there would do. The cursor and the hover highlight come from this too, so they never mislead. */
export function intentAt(workspace: Workspace, view: View, point: ScreenPoint, modifiers: Modifiers = {}): Intent {
  if (modifiers.pan) return { kind: "nothing" };
  const viewport = view.viewport.value;
  const focus = workspace.editor.focus.value;
  const edits = workspace.editable && !modifiers.shift;
  const placing = workspace.placing.value;
  if (edits && placing?.by === "feet") return { kind: "place" };
  if (edits && focus && (modifiers.ctrl || modifiers.alt || workspace.tracing.value))
    return { kind: "place", track: focus.track, leavesGap: modifiers.alt };
  if (edits && placing) return { kind: "place", track: trackToPlace(workspace) };
  const handle = edits && focus?.person && !focus.track.locked && handleAt(focus.person.cuboid, viewport, point);
  if (handle && focus.person) return { kind: "handle", person: focus.person, handle };
  const person = personAt([...workspace.selectedPeople.value, ...workspace.otherPeople.value], viewport, point);
  if (person) return { kind: "person", person };
  // One that is on its way still takes the click, or the second of a double click would place somebody there.
  const faint = candidateAt(workspace, view, point, Boolean(edits && focus && !focus.person));
  if (faint) return { kind: "candidate", faint, accepts: edits && faint.candidate !== null };
  if (edits && focus && !focus.person) return { kind: "place", track: focus.track };
  // Or a click on someone whose cuboid is hidden would label them a second time.
  const hidden = workspace.othersHidden.value && personAt(workspace.editor.settledPeople.value, viewport, point);
  if (hidden) return { kind: "person", person: hidden, hidden: true };
  return { kind: edits ? "place" : "nothing" };
}

/** A body is dragged by its feet, or by its head where the lens cannot show the feet. */
function bodyHandle({ cuboid }: Person, viewport: Viewport): Handle | undefined {
  const end = handlesOf(cuboid, viewport).find(({ kind }) => kind === "move" || kind === "height");
  return end && { ...end, kind: "move" };
}

/** A press is a click until the pointer has moved, and then becomes the drag. */
function clickOrDrag(start: ScreenPoint, click: () => void, drag: Gesture): Gesture {
  let dragging = false;
  return {
    move(point) {
      dragging ||= screenDistance(point, start) > CLICK_SLOP_PX;
      if (dragging) drag.move(point);
    },
    finish: () => (dragging ? drag.finish() : click()),
    cancel: () => drag.cancel(),
  };
}

export function press(workspace: Workspace, view: View, point: ScreenPoint, modifiers: Modifiers = {}): void {
  const { editor } = workspace;
  if (workspace.gesture.value) return;
  const intent = intentAt(workspace, view, point, modifiers);
  // A press just after a step is meant for the frame on its way, so it must not change the one still shown.
  if (editor.playhead.seeking.value && intent.kind !== "nothing") {
    if (intent.kind === "person") editor.select(intent.person.track.id, { toggle: modifiers.shift });
    else sayStillLoading(editor);
    return;
  }
  let drag = modifiers.shift && !modifiers.pan ? selectInBox(workspace, view, point) : pan(view, point);
  let click: () => void = () => undefined;
  let select: () => void = () => undefined;
  if (intent.kind !== "nothing") editor.playhead.hold();
  if (intent.kind === "handle") drag = dragHandle(workspace, view, intent.person, intent.handle, point);
  if (intent.kind === "place") click = () => place(workspace, view, point, intent);
  const candidate = intent.kind === "candidate" && intent.accepts && intent.faint.candidate;
  if (candidate) click = () => acceptCandidate(editor, candidate);
  if (intent.kind === "person") {
    const { track } = intent.person;
    const movable = workspace.editable && !modifiers.shift && !track.locked && !intent.hidden;
    const handle = movable && bodyHandle(intent.person, view.viewport.value);
    if (handle) drag = dragHandle(workspace, view, intent.person, handle, point);
    // A press on one of several selected may be the start of dragging them all, so only a click narrows the selection.
    const choose = () => editor.select(track.id, { toggle: modifiers.shift });
    if (modifiers.shift || intent.hidden || editor.selection.value.includes(track.id)) click = choose;
    else select = choose;
  }
  workspace.gesture.value = clickOrDrag(point, click, drag);
  // Selected only now that a gesture is under way, or views that follow the selection would move under the pointer.
  select();
}

export function hover(workspace: Workspace, view: View, point: ScreenPoint, modifiers: Modifiers = {}): void {
  workspace.pointer.value = { view, point, modifiers };
  workspace.gesture.value?.move(point);
}

export function endGesture(workspace: Workspace, how: "finish" | "cancel"): void {
  const gesture = workspace.gesture.value;
  workspace.gesture.value = null;
  gesture?.[how]();
}
