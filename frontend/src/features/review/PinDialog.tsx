/** "Who is this?" in the editor: pins the selected cuboid to a person. */

import { effect } from "@preact/signals";
import { useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import { cropAddress } from "../../api/client";
import { pins, type Choice, type Who } from "../../api/review";
import { Dialog } from "../../editor/dialogs/Dialog";
import type { Editor } from "../../editor/stores/editor";
import type { Person } from "../../editor/stores/person";
import { figureIn } from "../../editor/stores/thumbnails";
import type { Workspace } from "../../editor/stores/workspace";
import type { Cuboid } from "../../geometry/cuboid";
import { cuboidAt, nameOf } from "../../sync/track";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { choiceKeys, Choices, SOMEBODY_ELSE_KEY } from "./Choices";
import { PERSON, questionWho, somebodyElse } from "./words";

/** What was on screen as the dialog opened. A colleague may change the track behind it. */
interface Seen extends Pick<Person, "track" | "cuboid"> {
  readonly frame: number;
}

const MOST_VIEWS = 4;
/** More than the server rounds by. */
const SAME_PLACE_M = 0.05;

const distance = (a: Cuboid, b: Cuboid) => Math.hypot(a.x - b.x, a.y - b.y);

function seenIn({ selected, frame, clock }: Editor): Seen | null {
  const [track] = selected.value;
  const cuboid = track && cuboidAt(track, frame, clock);
  return track && cuboid ? { track, cuboid, frame } : null;
}

function isStillThere({ labels, clock }: Editor, { track, cuboid, frame }: Seen): boolean {
  const live = labels.tracks.value.get(track.id);
  const now = live && cuboidAt(live, frame, clock);
  return Boolean(now && distance(now, cuboid) < SAME_PLACE_M);
}

/** A pin may give the cuboid to another track, and the selection goes with it. */
function selectAgain(editor: Editor, { track, cuboid, frame }: Seen, revision: number): void {
  effect(function () {
    if ((editor.labels.replica.value?.revision ?? 0) < revision) return;
    this.dispose();
    const away = (person: Person) => distance(person.cuboid, cuboid);
    const [nearest] = editor.settledPeople.value.toSorted((a, b) => away(a) - away(b));
    if (nearest && editor.frame === frame && editor.selection.value.includes(track.id)) editor.select(nearest.track.id);
  });
}

export function PinDialog({ workspace }: { workspace: Workspace }) {
  const [seen] = useState(() => seenIn(workspace.editor));
  return (
    <Dialog workspace={workspace} title={questionWho(seen?.track.label ?? PERSON)} kind="wide">
      {seen ? <Pinning workspace={workspace} seen={seen} /> : <p class="muted">The track is not in this frame.</p>}
    </Dialog>
  );
}

function Pinning({ workspace, seen }: { workspace: Workspace; seen: Seen }) {
  const { editor } = workspace;
  const [{ sequence, outbox, labels }, { track, frame }] = [editor, seen];
  const [cuboid, saved] = [{ identity: track.id, frame }, outbox.unsent.value.length === 0];
  const { value: choices, error } = useRequest(() => (saved ? pins.choices(sequence.id, cuboid) : null), {
    refresh: String(saved),
  });
  const action = useAction();
  const pin = async (who: Who) => {
    const operation = { id: uuid(), client: editor.client, base: labels.baseFor([track.id]) };
    const pinned = await pins.add(sequence.id, { ...operation, ...cuboid, ...who });
    workspace.dialog.value = null;
    editor.noteStored({ id: operation.id, summary: `Pin ${nameOf(track)} in frame ${frame}`, frame }, pinned.effect);
    selectAgain(editor, seen, pinned.edit.revision);
  };
  const choose = (choice?: Choice) => (action.busy ? undefined : action.run(() => pin({ person: choice?.place })));
  const onKeyDown = ({ key, target, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
    if (choices && !(repeat || ctrlKey || metaKey || altKey || target instanceof HTMLInputElement))
      choiceKeys(choices, choose)[key]?.();
  };
  const submit = action.submit((field) => pin({ number: Number(field("number")) }));
  if (!action.busy && !isStillThere(editor, seen))
    return <p role="alert">Somebody has just changed this track. Close this dialog, and look at it again.</p>;
  return (
    <div class="pinning" tabIndex={-1} autofocus onKeyDown={onKeyDown}>
      <p class="muted">
        Press the key of the choice that shows this {track.label}. The tracks before and after are changed to agree with
        all pins.
      </p>
      <Pinned workspace={workspace} seen={seen} />
      {choices ? (
        <Choices sequence={sequence} choices={choices} onChoose={choose} />
      ) : (
        !error && <p class="muted late">{saved ? "Searching…" : "Waiting for your changes to be saved…"}</p>
      )}
      {choices && (
        <Form class="line" onSubmit={submit}>
          <input name="number" type="number" min={0} required aria-label="Number" placeholder="Any number" />
          <Button>Pin</Button>
          <span class="spacer" />
          <Button type="button" onClick={() => choose()}>
            <kbd aria-hidden>{SOMEBODY_ELSE_KEY}</kbd> {somebodyElse(track.label)}
          </Button>
        </Form>
      )}
      <Failure error={error ?? action.failure} />
    </div>
  );
}

/** The dialog hides the views, so it shows the person itself, from the cameras in which they are largest. */
function Pinned({ workspace: { editor, cameras }, seen }: { workspace: Workspace; seen: Seen }) {
  const { track, cuboid, frame } = seen;
  const views = cameras
    .map((camera, index) => ({ index, name: camera.name, height: figureIn(camera, cuboid)?.height ?? 0 }))
    .filter(({ height }) => height > 0 && editor.sequence.has_pictures)
    .sort((a, b) => b.height - a.height);
  return (
    <section class="pinned" aria-label={`This ${track.label}`}>
      <p>
        <strong>This {track.label}</strong>{" "}
        <span class="muted">
          now {nameOf(track)}, frame {frame}
        </span>
      </p>
      {views.slice(0, MOST_VIEWS).map(({ index, name }) => (
        <img
          key={index}
          src={cropAddress(editor.sequence.id, index, frame, cuboid)}
          alt={`In ${name}`}
          onError={(event) => (event.currentTarget.hidden = true)}
        />
      ))}
    </section>
  );
}
