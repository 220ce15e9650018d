/** Tracks that anybody has deleted, to be restored. */

import { api } from "../../api/client";
import type { DeletedTrack } from "../../api/types";
import { nameOf } from "../../sync/track";
import { Button } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { useRequest } from "../../ui/use-request";
import type { Editor } from "../stores/editor";

/** The options for a request whose answer follows the log. */
export const afterEdits = ({ labels }: Editor) => ({ refresh: labels.notedRevision.value, delayMs: 200 });

export function useDeletedTracks(editor: Editor, query: Parameters<typeof api.deletedTracks>[1] = {}) {
  return useRequest(() => api.deletedTracks(editor.sequence.id, query), {
    key: JSON.stringify(query),
    ...afterEdits(editor),
  });
}

export function undelete(editor: Editor, track: DeletedTrack): boolean {
  return editor.submit(
    { kind: "undelete", identity: track.identity },
    `Restore ${nameOf(track)}`,
    undefined,
    track.first,
  );
}

/** With `number`, those whose number starts so, and nothing if there are none. */
export function DeletedTracks({ editor, number }: { editor: Editor; number?: string }) {
  const { value, error } = useDeletedTracks(editor, { number });
  const deleted = value?.filter(({ identity }) => !editor.labels.tracks.value.has(identity));
  if (number !== undefined && !deleted?.length) return null;
  const restore = (track: DeletedTrack) => {
    if (!undelete(editor, track)) return;
    editor.select(track.identity);
    if (editor.frame < track.first || editor.frame > track.last) editor.playhead.goTo(track.first);
  };
  return (
    <section class="deleted-tracks" aria-label="Deleted tracks">
      <h3>Deleted tracks</h3>
      {!deleted && <Pending error={error} />}
      {deleted?.length === 0 && <p class="muted">Nobody has deleted a track.</p>}
      {deleted?.map((track) => (
        <article key={track.identity} class="entry">
          <header>
            <span>
              {nameOf(track)}, frames {track.first}–{track.last}
              <small class="muted">
                {track.author} · {moment(track.deleted)}
              </small>
            </span>
            {editor.can("edit") && (
              <Button aria-label={`Restore ${nameOf(track)}`} onClick={() => restore(track)}>
                Restore
              </Button>
            )}
          </header>
        </article>
      ))}
    </section>
  );
}
