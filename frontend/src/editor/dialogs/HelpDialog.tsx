import { useState } from "preact/hooks";
import { Button } from "../../ui/controls";
import { keyName } from "../commands/command";
import { allowedIds, COMMANDS, keysOf, rebind, type CommandId } from "../commands/registry";
import type { Workspace } from "../stores/workspace";
import { keyLabel } from "../views/CommandButton";
import { Dialog } from "./Dialog";

const LOOKING = {
  "Select a track": "Click",
  "Add to the selection": "Shift+click, Shift+drag",
  Zoom: "Scroll",
  Pan: "Drag the ground, right-drag",
  "Mark a stretch": "Shift+drag the timeline",
};

const EDITING = {
  "Place, or carry to this frame": "Click the ground under it",
  "Put the selected track here": "Ctrl+click",
  "Bring it back, after a gap": "Alt+click",
  Move: "Drag the cuboid",
  Resize: "Drag a square",
  Turn: "Drag the round handle",
  "Raise or lower": "Drag the triangle",
};

const GROUPS = ["Selection", "Time", "Cuboids", "Identities", "Views", "General"] as const;
const MODIFIERS = ["Control", "Shift", "Alt", "AltGraph", "Meta"];

export function HelpDialog({ workspace }: { workspace: Workspace }) {
  const [listening, setListening] = useState<CommandId | null>(null);
  const [outcome, setOutcome] = useState("Click a key to change it. Your keys are kept in this browser.");
  const onKeyDown = (event: KeyboardEvent) => {
    if (!listening || MODIFIERS.includes(event.key)) return;
    event.preventDefault();
    setListening(null);
    if (event.key === "Escape") return;
    const key = keyName(event);
    const loser = rebind(workspace, listening, key);
    setOutcome(
      `${keyLabel(key)} is now “${COMMANDS[listening].label}”${loser ? `, and no longer “${loser.label}”` : ""}.`,
    );
  };
  const startTour = () => {
    workspace.dialog.value = null;
    workspace.tourStop.value = 0;
  };
  return (
    <Dialog workspace={workspace} title="Help and keys" kind="wide">
      <div class="help-bar" tabIndex={-1}>
        <p class="muted" role="status">
          {outcome}
        </p>
        {Object.keys(workspace.bindings.value).length > 0 && (
          <Button onClick={() => (workspace.bindings.value = {})}>Use the usual keys</Button>
        )}
        <Button onClick={startTour}>Take the tour</Button>
      </div>
      <div class="help" onKeyDown={onKeyDown}>
        <section>
          <h3>Mouse</h3>
          {Object.entries(workspace.editor.can("edit") ? { ...EDITING, ...LOOKING } : LOOKING).map(([label, how]) => (
            <p key={label}>
              <span>{label}</span>
              <small class="muted">{how}</small>
            </p>
          ))}
        </section>
        {GROUPS.map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            {allowedIds(workspace)
              .filter((id) => COMMANDS[id].group === group)
              .map((id) => (
                <p key={id}>
                  <span>{COMMANDS[id].label}</span>
                  <Button
                    aria-label={`Change the key for: ${COMMANDS[id].label}`}
                    aria-pressed={listening === id}
                    onClick={(event) => {
                      event.currentTarget.focus();
                      setListening(id);
                    }}
                  >
                    {listening === id ? "Press a key" : keysOf(workspace, id).map(keyLabel).join(" · ") || "none"}
                  </Button>
                </p>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
