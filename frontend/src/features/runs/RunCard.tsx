import type { Workspace } from "../../editor/stores/workspace";
import { CommandButton } from "../../editor/views/CommandButton";
import { pageAddress } from "../../ui/address";

/** In the editor: which run is overlaid, and its switch. */
export function RunCard({ workspace }: { workspace: Workspace }) {
  const { run, sequence, frame } = workspace.editor;
  if (!run) return null;
  const failure = run.failure.value;
  return (
    <section class={failure ? "job failed" : "job"} aria-label="Overlaid run">
      <header>
        <a href={pageAddress(sequence.id, "runs", { run: run.id })}>Run {run.id}</a>
        <span class="spacer" />
        <CommandButton workspace={workspace} id="showRun">
          Overlay
        </CommandButton>
      </header>
      <p role="status">
        {failure ?? (run.covers(frame) ? "Its tracks are white, over the labels." : "Loading its tracks…")}
      </p>
    </section>
  );
}
