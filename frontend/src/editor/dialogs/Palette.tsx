import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ListItem } from "../../ui/controls";
import { actionOf, COMMANDS, execute, labelOf, type CommandId } from "../commands/registry";
import { searchCommands } from "../commands/search";
import type { Workspace } from "../stores/workspace";
import { keyOf } from "../views/CommandButton";
import { Dialog } from "./Dialog";

export function Palette({ workspace }: { workspace: Workspace }) {
  const [text, setText] = useState("");
  const [index, setIndex] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const found = searchCommands(workspace, text);
  useLayoutEffect(() => {
    list.current?.children[index]?.scrollIntoView({ block: "nearest" });
  }, [index, text]);

  const run = (id: CommandId | undefined) => {
    if (!id) return;
    // Closed first, since nothing behind a modal dialog can take the keyboard.
    list.current?.closest("dialog")?.close();
    workspace.dialog.value = null;
    execute(workspace, COMMANDS[id]);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (step === undefined && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    if (step === undefined) run(found[index]);
    else setIndex((index + step) % Math.max(found.length, 1));
  };
  return (
    <Dialog workspace={workspace} title="Find a command" kind="palette">
      <input
        role="combobox"
        aria-label="Command"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={found[index] && `command-${found[index]}`}
        placeholder="Type what you want to do"
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setIndex(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id="commands" role="listbox" ref={list}>
        {found.map((id, place) => {
          const [action, key] = [actionOf(workspace, COMMANDS[id]), keyOf(workspace, id)];
          return (
            <ListItem
              key={id}
              id={`command-${id}`}
              role="option"
              aria-selected={place === index}
              class={typeof action === "string" ? "muted" : undefined}
              onClick={() => run(id)}
            >
              <span>{labelOf(workspace, COMMANDS[id])}</span>
              {key && <kbd>{key}</kbd>}
            </ListItem>
          );
        })}
        {found.length === 0 && <p class="muted">No command has those words.</p>}
      </div>
    </Dialog>
  );
}
