/** "Find this person": the tracks that look most like the selected one, to merge into it. */

import { useEffect, useRef } from "preact/hooks";
import { appearance } from "../../api/appearance";
import { messageOf, statusOf } from "../../api/errors";
import { Dialog } from "../../editor/dialogs/Dialog";
import { nameOf, type Track } from "../../sync/track";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { doneKey, useJob } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import type { Session } from "../editor/open-editor";
import { Matches } from "./Matches";
import { Working } from "./Working";

export function FindDialog({ session }: { session: Session }) {
  const [track] = session.workspace.editor.selected.value;
  return (
    <Dialog workspace={session.workspace} title={track ? `Where else is ${nameOf(track)}?` : "Find this person"}>
      <div class="finding">
        {track ? <Search session={session} track={track} /> : <p class="muted">The track has just been deleted.</p>}
      </div>
    </Dialog>
  );
}

function Search({ session: { workspace, jobs }, track }: { session: Session; track: Track }) {
  const { sequence, outbox, labels } = workspace.editor;
  const saved = outbox.unsent.value.length === 0;
  const { value: found, error } = useRequest(() => (saved ? appearance.lookalikes(sequence.id, track.id) : null), {
    refresh: [saved, labels.notedRevision.value, doneKey(jobs)].join(),
  });
  const work = useJob(jobs);
  const lacking = Boolean(found?.model && found.not_compared > 0);
  const asked = useRef(false);
  // Once only, since a track that no camera sees stays without crops.
  useEffect(() => {
    if (!lacking || asked.current || !workspace.editor.can("edit")) return;
    asked.current = true;
    void work.start(appearance.embed(sequence.id));
  }, [lacking]);

  if (error)
    return <Failure error={`${messageOf(error)}${statusOf(error) === 400 ? "" : " Close this, and try again."}`} />;
  if (!found) return <p class="muted late">{saved ? "Searching…" : "Waiting for your changes to be saved…"}</p>;
  return (
    <>
      {!found.model ? (
        <div class="empty">
          <p>The project has no appearance model yet.</p>
          {workspace.editor.can("propose") ? (
            <>
              <p class="muted">
                One can learn from the tracks of this sequence, in a few minutes. You can close this meanwhile.
              </p>
              <Button
                class="primary"
                disabled={work.busy}
                onClick={() => work.start(appearance.train(sequence.id, {}))}
              >
                Learn what people look like
              </Button>
            </>
          ) : (
            <p class="muted">Ask a researcher or an admin to train one, or to propose tracks with appearance.</p>
          )}
        </div>
      ) : found.crops.length > 0 ? (
        <Matches workspace={workspace} track={track} found={found} />
      ) : (
        !work.busy &&
        asked.current &&
        !work.failure && <p class="empty">No camera shows {nameOf(track)}, so there is nothing to compare.</p>
      )}
      <Working work={work} />
    </>
  );
}
