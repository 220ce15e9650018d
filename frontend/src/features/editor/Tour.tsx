import { useLayoutEffect, useMemo } from "preact/hooks";
import type { CommandId } from "../../editor/commands/registry";
import type { Workspace } from "../../editor/stores/workspace";
import { keyOf } from "../../editor/views/CommandButton";
import { kept } from "../../sync/storage";
import { browserStorage } from "../../ui/browser-storage";
import { Button } from "../../ui/controls";

interface Stop {
  readonly title: string;
  /** The part of the screen that is outlined; see styles/tour.css. */
  readonly focus: string;
  text(key: (id: CommandId) => string): string;
  /** Switches off what the stop has asked the user to try. */
  leave?(workspace: Workspace): void;
}

const STOPS: readonly Stop[] = [
  {
    title: "One cuboid, every view",
    focus: "views",
    text: () =>
      "Dashed cuboids are the tracker's proposals. Drag one in any view or on the map, and all the others follow. Try it now.",
  },
  {
    title: "Move through time",
    focus: "time",
    text: (key) =>
      `${key("play")} plays, ${key("previousFrame")} and ${key("nextFrame")} step a frame, and ${key("longStepBack")} and ${key("longStepOn")} step ten. Each track has a row below.`,
  },
  {
    title: "Work track by track",
    focus: "looking",
    text: (key) =>
      `${key("nextProposal")} goes to the next track to check. ${key("follow")} zooms every view onto it, ${key("hideOthers")} hides the rest and ${key("strip")} shows its crops. ${key("verify")} says that the track is right.`,
    leave(workspace) {
      workspace.othersHidden.value = false;
      workspace.fitAll();
    },
  },
  {
    title: "Fix identities",
    focus: "inspector",
    text: (key) =>
      `Click one cuboid and Shift+click another: ${key("swap")} swaps them from this frame on, and ${key("merge")} merges them. Something missing? Click the ground where it stands.`,
  },
  {
    title: "Nothing is lost",
    focus: "saving",
    text: (key) =>
      `Every change is saved at once, and ${key("undo")} undoes it. ${key("palette")} finds any command, and ${key("help")} lists the keys.`,
  },
];

export const tourFocus = ({ tourStop }: Workspace) =>
  tourStop.value === null ? undefined : STOPS[tourStop.value]?.focus;

/** Starts by itself the first time that this browser opens the demo. The editor stays usable under it. */
export function Tour({ workspace }: { workspace: Workspace }) {
  const { tourStop, editor } = workspace;
  const seen = useMemo(() => kept(browserStorage(), "tour-seen", false, (stored) => stored === true), []);
  useLayoutEffect(() => {
    if (editor.sequence.synthetic && !seen.value) tourStop.value = 0;
  }, [workspace]);
  const index = tourStop.value;
  const stop = index === null ? undefined : STOPS[index];
  useLayoutEffect(() => () => stop?.leave?.(workspace), [stop]);
  if (index === null || !stop) return null;
  const isLast = index === STOPS.length - 1;
  const end = () => {
    seen.value = true;
    tourStop.value = null;
  };
  return (
    <section class="tour" aria-label="Tour">
      <h2>{stop.title}</h2>
      <p>{stop.text((id) => keyOf(workspace, id))}</p>
      <div class="buttons">
        <span class="muted spacer">
          {index + 1} of {STOPS.length}
        </span>
        {!isLast && (
          <Button class="quiet" onClick={end}>
            Skip
          </Button>
        )}
        <Button class="primary" repeats={!isLast} onClick={isLast ? end : () => (tourStop.value = index + 1)}>
          {isLast ? "Finish" : "Next"}
        </Button>
      </div>
    </section>
  );
}
