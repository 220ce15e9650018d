import type { Workspace } from "../../editor/stores/workspace";
import { CommandButton, keyOf } from "../../editor/views/CommandButton";
import { Button } from "../../ui/controls";

/** In the editor, during a sweep: what the clip may show. */
export function SweepCard({ workspace }: { workspace: Workspace }) {
  const { sweep } = workspace;
  const place = sweep.place.value;
  if (!place && !sweep.loading.value) return null;
  return (
    <section class="job" aria-label="Sweep">
      <header>
        <strong>{place ? `Sweep: clip ${place.number} of ${place.count}` : "Finding the doubtful seconds…"}</strong>
        <span class="spacer" />
        {place && !sweep.loading.value && <Button onClick={() => sweep.stop()}>Stop</Button>}
      </header>
      {place && (
        <>
          <p>
            <strong>{place.clip.question}</strong> {place.clip.reason}
          </p>
          <p class="muted">{keyOf(workspace, "play")} pauses, so that you can correct it.</p>
          <p>
            <CommandButton workspace={workspace} id="previousClip">
              Again <kbd>{keyOf(workspace, "previousClip")}</kbd>
            </CommandButton>{" "}
            <CommandButton workspace={workspace} id="nextClip">
              Next <kbd>{keyOf(workspace, "nextClip")}</kbd>
            </CommandButton>
          </p>
        </>
      )}
    </section>
  );
}
