import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { api } from "../../api/client";
import { messageOf } from "../../api/errors";
import type { HistoryEntry } from "../../api/types";
import { nameOf } from "../../sync/track";
import { Button } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { useRequest } from "../../ui/use-request";
import type { Editor } from "../stores/editor";
import { afterEdits, DeletedTracks } from "./DeletedTracks";

const DEEDS: Record<string, string> = {
  create: "Placed",
  set_keyframe: "Keyframe set",
  delete_keyframe: "Keyframe removed",
  resize: "Resized",
  follow_walk: "Turned along the path",
  reverse_heading: "Heading reversed",
  occlude: "Occlusion changed",
  accept: "Accepted or verified",
  audit: "Accepted after an audit",
  send_back: "Approval taken back",
  split: "Split",
  swap: "Swapped",
  merge: "Merged",
  delete: "Cuboids deleted",
  renumber: "Renumbered",
  describe: "Class, attributes or lock changed",
  set_attribute: "Attribute set in some frames",
  batch: "Several changes",
  undo: "Undo or redo",
  restore: "Restored",
  accept_candidate: "Accepted from a candidate",
  set_stretches: "Written by a program",
  undelete: "Restored after deletion",
  refit: "Refitted to a new calibration",
  answer: "Answered in the review queue",
  pin: "Pinned",
  extend: "Followed through the detections",
  publish: "Proposed by the tracker",
  import: "Imported",
};

const deedOf = ({ kind, change: { frame } }: HistoryEntry) =>
  `${DEEDS[kind] ?? kind}${typeof frame === "number" ? ` at frame ${frame}` : ""}`;

/** Of the last selected, even if they have just been deleted. */
export function TrackHistory({ editor }: { editor: Editor }) {
  const identity = editor.selection.value.at(-1);
  return (
    <section class="panel" aria-label="History">
      {identity ? (
        <Entries key={identity} editor={editor} identity={identity} />
      ) : (
        <>
          <p class="muted">Select a track to see who has changed it, and to restore it.</p>
          <DeletedTracks editor={editor} />
        </>
      )}
    </section>
  );
}

interface Props {
  editor: Editor;
  identity: string;
}

function Entries({ editor, identity }: Props) {
  const chosen = useSignal<number | null>(null);
  const { value, error } = useRequest(() => api.history(editor.sequence.id, identity), afterEdits(editor));
  if (!value) return <Pending error={error} />;
  return (
    <>
      {value.map((entry, index) => (
        <article key={entry.revision} class="entry">
          <header>
            <span>
              {deedOf(entry)}
              <small class="muted">
                {entry.author} · {moment(entry.created)}
              </small>
            </span>
            {index > 0 && editor.can("edit") && chosen.value !== entry.revision && (
              <Button title="Put the track back as it was after this" onClick={() => (chosen.value = entry.revision)}>
                Restore
              </Button>
            )}
          </header>
          {chosen.value === entry.revision && (
            <Confirmation
              editor={editor}
              identity={identity}
              revision={entry.revision}
              close={() => (chosen.value = null)}
            />
          )}
        </article>
      ))}
    </>
  );
}

function Confirmation({ editor, identity, revision, close }: Props & { revision: number; close: () => void }) {
  // What the user is told is true of this moment, so a later edit must conflict.
  const base = useRef(editor.labels.baseFor([identity])).current;
  const { value, error } = useRequest(() => api.restorePreview(editor.sequence.id, identity, revision));
  const track = editor.labels.tracks.value.get(identity);
  const restore = () => {
    editor.submit(
      { kind: "restore", identity, revision },
      `Restore ${track ? nameOf(track) : "a deleted track"}`,
      base,
    );
    close();
  };
  return (
    <>
      <p class={error ? "error" : undefined}>
        {error ? messageOf(error) : "This takes back everything above, whoever did it. You can undo it."}
        {value?.also.length ? ` It also changes ${value.also.join(", ")}.` : ""}
      </p>
      <div class="buttons">
        <Button onClick={close}>Cancel</Button>
        <Button class="primary" disabled={!value} onClick={restore}>
          Restore this version
        </Button>
      </div>
    </>
  );
}
