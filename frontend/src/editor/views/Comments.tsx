import { useSignal } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { Comment } from "../../api/types";
import { nameOf } from "../../sync/track";
import { Button } from "../../ui/controls";
import { count, moment } from "../../ui/format";
import { useDraft } from "../../ui/use-draft";
import type { Editor } from "../stores/editor";
import type { Workspace } from "../stores/workspace";
import { Identity } from "./Identity";
import { useField } from "./use-field";

export function Comments({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const showResolved = useSignal(false);
  const all = editor.notes.comments;
  const resolved = all.filter((comment) => comment.resolved).length;
  const listed = all.filter((comment) => showResolved.value || !comment.resolved);
  return (
    <section class="panel" aria-label="Comments">
      {editor.can("edit") && <NewComment workspace={workspace} />}
      {listed.length === 0 && <p class="muted">No open comments.</p>}
      {listed.map((comment) => (
        <Entry key={comment.id} editor={editor} comment={comment} />
      ))}
      {resolved > 0 && (
        <Button class="quiet" onClick={() => (showResolved.value = !showResolved.value)}>
          {showResolved.value ? "Hide" : "Show"} {count(resolved, "resolved comment")}
        </Button>
      )}
    </section>
  );
}

interface Unsent {
  identity: string;
  frame: number;
  text: string;
}

/** A comment is about the person and the frame in which it was begun, wherever the user looks meanwhile. */
function NewComment({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const [draft, setDraft] = useDraft<Unsent>(`comment/${editor.sequence.id}`);
  const [selected, another] = editor.selected.value;
  const here = selected && !another ? { track: selected, frame: editor.frame } : undefined;
  const begunOn = draft && editor.labels.tracks.value.get(draft.identity);
  const about = draft && begunOn ? { track: begunOn, frame: draft.frame } : here;
  const write = (text: string, pin = about) =>
    setDraft(text && pin ? { identity: pin.track.id, frame: pin.frame, text } : undefined);
  const onKeyDown = (event: KeyboardEvent) => {
    const text = draft?.text.trim();
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (sends && about && text) {
      const { track, frame } = about;
      const change = { kind: "comment", comment: uuid(), identity: track.id, frame, text } as const;
      if (editor.submit(change, `Comment on ${nameOf(track)}: “${text}”`, undefined, frame)) setDraft(undefined);
    }
    if (!sends && event.key !== "Escape") return;
    event.preventDefault();
    (event.currentTarget as HTMLElement).blur();
  };
  return (
    <div class="new-comment">
      <textarea
        ref={useField<HTMLTextAreaElement>(workspace, "comment")}
        aria-label="New comment"
        rows={2}
        maxLength={5000}
        disabled={!about}
        placeholder={
          about
            ? `Comment on ${nameOf(about.track)} in frame ${about.frame}, then Enter`
            : "Select one track to comment on"
        }
        value={draft?.text ?? ""}
        onFocus={() => editor.playhead.hold()}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {draft && (
        <p class="muted">
          <span>
            {about
              ? `Not sent. On ${nameOf(about.track)} in frame ${about.frame}`
              : "Not sent. Select the track that it is about."}
          </span>
          {here && (here.track !== about?.track || here.frame !== about.frame) && (
            <Button title="Pin it to the selected track in this frame" onClick={() => write(draft.text, here)}>
              Move here
            </Button>
          )}
        </p>
      )}
    </div>
  );
}

function Entry({ editor, comment }: { editor: Editor; comment: Comment }) {
  const { id, identity, frame, author, text, resolved, created } = comment;
  const track = identity && editor.labels.tracks.value.get(identity);
  const verb = resolved ? "Reopen" : "Resolve";
  const go = () => {
    editor.selection.value = identity ? [identity] : [];
    editor.playhead.goTo(frame);
  };
  return (
    <article class={resolved ? "entry resolved" : "entry"}>
      <header>
        <Button class="quiet" title="Go there" onClick={go}>
          {track ? <Identity track={track} /> : identity ? "Deleted," : "Not labelled,"} frame {frame}
        </Button>
        {editor.can("edit") && (
          <Button
            onClick={() =>
              editor.submit({ kind: "resolve_comment", comment: id, resolved: !resolved }, `${verb} a comment`)
            }
          >
            {verb}
          </Button>
        )}
      </header>
      <p class="text">{text}</p>
      <small class="muted">
        {author}
        {created && ` · ${moment(created)}`}
      </small>
    </article>
  );
}
