import { numberOf, type Track } from "../../sync/track";
import { colourOf } from "../canvas/colours";
import type { Workspace } from "../stores/workspace";

export function Identity({ track }: { track: Track }) {
  return (
    <span class="identity" style={{ background: colourOf(track) }}>
      {numberOf(track)}
    </span>
  );
}

/** The number and, where there is more than one class, the class. */
export function Named({ workspace, track }: { workspace: Workspace; track: Track }) {
  return (
    <span class="named">
      <Identity track={track} />
      {workspace.hasClasses.value && (
        <span class="class-name" title={track.label}>
          {track.label}
        </span>
      )}
    </span>
  );
}
