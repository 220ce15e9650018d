import { Button } from "../../ui/controls";
import type { PanelName, Workspace } from "../stores/workspace";
import { Comments } from "./Comments";
import { TrackHistory } from "./TrackHistory";
import { TrackList } from "./TrackList";

const TITLES: Record<PanelName, string> = {
  tracks: "Tracks",
  comments: "Comments",
  history: "History",
  guidelines: "Guide",
};

/** The lower part of the sidebar. */
export function Panels({ workspace }: { workspace: Workspace }) {
  const { editor, panel } = workspace;
  const open = editor.notes.comments.filter(({ resolved }) => !resolved).length;
  return (
    <>
      <div class="tabs" role="tablist">
        {Object.entries(TITLES).map(([name, title]) => (
          <Button
            key={name}
            role="tab"
            aria-selected={panel.value === name}
            onClick={() => (panel.value = name as PanelName)}
          >
            {title}
            {name === "comments" && open > 0 && <span class="badge proposed">{open}</span>}
          </Button>
        ))}
      </div>
      {panel.value === "tracks" && <TrackList workspace={workspace} />}
      {panel.value === "comments" && <Comments workspace={workspace} />}
      {panel.value === "history" && <TrackHistory editor={editor} />}
      {panel.value === "guidelines" && <Guidelines workspace={workspace} />}
    </>
  );
}

function Guidelines({ workspace: { editor, labelling } }: { workspace: Workspace }) {
  return (
    <section class="panel" aria-label="Guidelines">
      {labelling.guidelines ? (
        <p class="text">{labelling.guidelines}</p>
      ) : (
        <p class="muted">This project has no labelling guidelines yet.</p>
      )}
      {editor.can("configure") && <a href={`/projects/${editor.sequence.project}/`}>Edit guidelines and classes</a>}
    </section>
  );
}
