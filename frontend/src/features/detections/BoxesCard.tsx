import { useComputed } from "@preact/signals";
import type { Editor } from "../../editor/stores/editor";
import type { Workspace } from "../../editor/stores/workspace";
import { CommandButton } from "../../editor/views/CommandButton";
import { Select } from "../../ui/fields";
import { count, figure } from "../../ui/format";
import { setName } from "./set-names";

const ANY_SET = 0;

/** An empty view can mean several things, so this says which. */
function statusOf({ boxes, frame }: Editor): string {
  const here = boxes.at(frame);
  if (here === undefined) return boxes.failure.value ?? "Loading the boxes…";
  if (boxes.sets.value?.length === 0) return "This sequence has no boxes yet. Propose tracks, or import boxes.";
  if (here === null) {
    const nearest = boxes.nearestWithBoxes(frame);
    return `No boxes are stored for this frame. ${nearest === undefined ? "" : `The nearest are in frame ${nearest}.`}`;
  }
  if (here.boxes.length === 0) return "The detector found nothing in this frame.";
  const doubtful = here.boxes.filter((box) => box.doubtful).length;
  const all = `${count(here.boxes.length, "box", "boxes")}${here.set ? ` from ${setName(here.set)}` : ""}.`;
  return doubtful > 0 ? `${all} Dashed for a low score: ${figure(doubtful)}.` : all;
}

/** In the editor, while the 2D boxes are shown: whose they are, or why there are none. */
export function BoxesCard({ workspace }: { workspace: Workspace }) {
  const { boxes } = workspace.editor;
  const status = useComputed(() => statusOf(workspace.editor));
  const failed = useComputed(() => Boolean(boxes.failure.value) && boxes.at(workspace.editor.frame) === undefined);
  if (!boxes.shown.value) return null;
  const sets = boxes.sets.value ?? [];
  return (
    <section class={failed.value ? "job boxes failed" : "job boxes"} aria-label="2D boxes">
      <header>
        <strong>2D boxes</strong>
        <span class="spacer" />
        <CommandButton workspace={workspace} id="showBoxes">
          Hide
        </CommandButton>
      </header>
      {sets.length > 1 && (
        <Select
          aria-label="Set of boxes"
          options={[[ANY_SET, "The first set with boxes"], ...sets.map((set) => [set.id, setName(set)] as const)]}
          value={boxes.chosen.value ?? ANY_SET}
          onChange={(id) => (boxes.chosen.value = id === ANY_SET ? undefined : id)}
        />
      )}
      <p>{status}</p>
    </section>
  );
}
