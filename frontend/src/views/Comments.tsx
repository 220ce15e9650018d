import { useSignal } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { Comment } from "../api/types";
import type { Editor } from "../store/editor";
import { nameOf } from "../store/track";
import type { Workspace } from "../tools/workspace";
import { Button } from "../ui/controls";
import { count, moment } from "./format";
import { Identity } from "./Identity";
import { useField } from "./use-field";

export function Comments({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const showResolved = useSignal(false);
  const all = editor.notes.comments.value;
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

function NewComment({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const typed = useSignal("");
  const [track, another] = editor.selected.value;
  const onKeyDown = (event: KeyboardEvent) => {
    const text = typed.value.trim();
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (sends && track && text) {
      editor.submit(
        { kind: "comment", comment: uuid(), identity: track.id, frame: editor.frame, text },
        `Comment on ${nameOf(track)}: “${text}”`,
      );
      typed.value = "";
    }
    if (!sends && event.key !== "Escape") return;
    event.preventDefault();
    (event.currentTarget as HTMLElement).blur();
  };
  return (
    <textarea
      ref={useField<HTMLTextAreaElement>(workspace, "comment")}
      aria-label="New comment"
      rows={2}
      maxLength={5000}
      disabled={!track || another !== undefined}
      placeholder={
        track && !another
          ? `Comment on ${nameOf(track)} in frame ${editor.frame}, then Enter`
          : "Select one person to comment on"
      }
      value={typed.value}
      onFocus={() => editor.playhead.hold()}
      onInput={(event) => (typed.value = event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}

function Entry({
  editor,
  comment: { id, identity, frame, author, text, resolved, created },
}: {
  editor: Editor;
  comment: Comment;
}) {
  const track = editor.labels.tracks.value.get(identity);
  const verb = resolved ? "Reopen" : "Resolve";
  const go = () => {
    editor.select(identity);
    editor.playhead.goTo(frame);
  };
  return (
    <article class={resolved ? "entry resolved" : "entry"}>
      <header>
        <Button class="quiet" title="Go there" onClick={go}>
          {track ? <Identity track={track} /> : "Deleted,"} frame {frame}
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
