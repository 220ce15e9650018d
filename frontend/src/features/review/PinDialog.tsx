/** "Who is this?" in the editor: pins the selected cuboid to a person. */

import { v4 as uuid } from "uuid";
import { pins, type Choice, type Who } from "../../api/review";
import { Dialog } from "../../editor/dialogs/Dialog";
import type { Workspace } from "../../editor/stores/workspace";
import type { Track } from "../../sync/track";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { choiceKeys, Choices, SOMEBODY_ELSE_KEY } from "./Choices";

export function PinDialog({ workspace }: { workspace: Workspace }) {
  const [track] = workspace.editor.selected.value;
  return (
    <Dialog workspace={workspace} title="Who is this?" kind="wide">
      {track ? <Pinning workspace={workspace} track={track} /> : <p class="muted">The track has just been deleted.</p>}
    </Dialog>
  );
}

function Pinning({ workspace, track }: { workspace: Workspace; track: Track }) {
  const { editor } = workspace;
  const { sequence, frame, outbox, labels } = editor;
  const [cuboid, saved] = [{ identity: track.id, frame }, outbox.unsent.value.length === 0];
  const { value: choices, error } = useRequest(() => (saved ? pins.choices(sequence.id, cuboid) : null), {
    refresh: String(saved),
  });
  const action = useAction();
  const pin = async (who: Who) => {
    const operation = { id: uuid(), client: editor.client, base: labels.baseFor([track.id]) };
    const { effect } = await pins.add(sequence.id, { ...operation, ...cuboid, ...who });
    workspace.dialog.value = null;
    editor.noteStored({ id: operation.id, summary: `Pin a person in frame ${frame}`, frame }, effect);
  };
  const choose = (choice?: Choice) => action.run(() => pin({ person: choice?.place }));
  const onKeyDown = ({ key, target, repeat }: KeyboardEvent) => {
    if (choices && !repeat && !action.busy && !(target instanceof HTMLInputElement))
      choiceKeys(choices, choose)[key]?.();
  };
  const submit = action.submit((field) => pin({ number: Number(field("number")) }));
  return (
    <div class="pinning" tabIndex={-1} autofocus onKeyDown={onKeyDown}>
      <p class="muted">The tracks before and after frame {frame} are changed to agree with all pins.</p>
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
            <kbd aria-hidden>{SOMEBODY_ELSE_KEY}</kbd> Somebody else
          </Button>
        </Form>
      )}
      <Failure error={error ?? action.failure} />
    </div>
  );
}
