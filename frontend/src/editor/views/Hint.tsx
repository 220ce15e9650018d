import { useComputed, type ReadonlySignal } from "@preact/signals";
import { nameOf } from "../../sync/track";
import type { Workspace } from "../stores/workspace";
import { asWhom } from "../tools/candidates";
import { aimOf, baseOf } from "../tools/placing";
import { trackToPlace, type Intent } from "../tools/pointer";
import { keyOf } from "./CommandButton";

function hintFor(workspace: Workspace, intent: Intent | null): string {
  const { editor } = workspace;
  const [canEdit, placing, stretch] = [editor.can("edit"), workspace.placing.value, workspace.stretch.value];
  const cancels = `${keyOf(workspace, "cancel")} cancels`;
  const { name: newClass } = workspace.newClass.value;
  const placesNew = `To place a new ${newClass}, click ${baseOf(workspace, newClass)}`;
  if (workspace.gesture.value) return cancels;
  if (placing?.by === "feet") return `${placesNew} · ${cancels}`;
  if (placing) {
    const track = trackToPlace(workspace);
    const where = placing.firstClick ? "in another view, on the dashed line" : "in one view";
    const aim = aimOf(workspace, track?.label ?? newClass);
    return `To place ${track ? nameOf(track) : `a new ${newClass}`}, click ${aim} ${where} · ${cancels}`;
  }
  if (intent?.kind === "candidate" && intent.accepts && intent.faint.candidate)
    return `Click to accept ${asWhom(editor, intent.faint.candidate)} · ${keyOf(workspace, "showCandidates")} hides candidates`;
  if (stretch) {
    const [verify, straighten, outside, done] = (["verify", "straighten", "outside", "markDone"] as const).map((id) =>
      keyOf(workspace, id),
    );
    return `Frames ${stretch.first}–${stretch.last}: drag moves all · ${verify} verifies · ${straighten} interpolates · ${outside} removes · ${done} done`;
  }
  if (intent?.kind === "handle") {
    const whose = intent.person.ownSize ? "this keyframe's" : "the whole track's";
    return {
      move: "Drag to move · arrow keys nudge",
      lift: `Drag to raise or lower · ${keyOf(workspace, "toGround")} puts it on the ground`,
      length: `Drag to set ${whose} length`,
      footprint: `Drag to set ${whose} footprint`,
      height: `Drag to set ${whose} height`,
      rotate: `Drag to turn · ${keyOf(workspace, "reverseHeading")} reverses the whole track`,
    }[intent.handle.kind];
  }
  if (intent?.kind === "person")
    return `Click to select${intent.person.track.locked ? " · locked" : canEdit && !intent.hidden ? " · drag to move" : ""} · Shift+click adds`;
  if (intent?.kind === "place" && intent.track) {
    const [name, base] = [nameOf(intent.track), baseOf(workspace, intent.track.label, intent.track)];
    if (intent.leavesGap) return `To bring ${name} back after a gap, click ${base}`;
    if (workspace.tracing.value)
      return `To place ${name} and step on, click ${base} · ${keyOf(workspace, "cancel")} ends the track`;
    return `To carry ${name} here, click ${base} · Alt leaves a gap · ${keyOf(workspace, "place")} for a new track`;
  }
  if (intent?.kind === "place") return `${placesNew} · drag to pan · scroll to zoom`;
  return canEdit ? "" : "Your role can look, but not edit";
}

/** Says what the mouse would do where it is. */
export function Hint({ workspace, intent }: { workspace: Workspace; intent: ReadonlySignal<Intent | null> }) {
  const hint = useComputed(() => hintFor(workspace, intent.value));
  return <span class="hint muted">{hint}</span>;
}
