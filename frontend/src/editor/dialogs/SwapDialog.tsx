import { nameOf, numberOf } from "../../sync/track";
import { Button, Form } from "../../ui/controls";
import { swap } from "../commands/identities";
import type { Workspace } from "../stores/workspace";
import { Dialog } from "./Dialog";

/** Asks before a swap between two classes. A class stays with the number, so both sets of cuboids change class. */
export function SwapDialog({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const [track, other] = editor.selected.value;
  const close = () => (workspace.dialog.value = null);
  return (
    <Dialog workspace={workspace} title={track && other ? `Swap ${nameOf(track)} and ${nameOf(other)}?` : "Swap"}>
      {track && other ? (
        <Form
          onSubmit={() => {
            swap(editor, track, other);
            close();
          }}
        >
          <p class="error">
            {numberOf(track)} has the class “{track.label}”, and {numberOf(other)} has “{other.label}”. From frame{" "}
            {editor.frame} on, the cuboids of each would get the class of the other.
          </p>
          <div class="buttons">
            <Button type="button" onClick={close}>
              Cancel
            </Button>
            <Button class="primary">Swap</Button>
          </div>
        </Form>
      ) : (
        <p class="muted">One of the two has just been deleted.</p>
      )}
    </Dialog>
  );
}
