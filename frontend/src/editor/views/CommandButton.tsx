import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "../../ui/controls";
import { actionOf, COMMANDS, execute, isAllowed, keysOf, labelOf, type CommandId } from "../commands/registry";
import type { Workspace } from "../stores/workspace";

const ARROWS: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

export const keyLabel = (key: string) =>
  key.replace(/Arrow\w+/, (name) => ARROWS[name] ?? name).replace("Escape", "Esc");

/** The key to show for a command; empty if it has none. */
export const keyOf = (workspace: Workspace, id: CommandId) => keyLabel(keysOf(workspace, id)[0] ?? "");

interface Props {
  workspace: Workspace;
  id: CommandId;
  /** `icon` buttons are named by the command's label. */
  class?: string;
  /** Whether each of several quick clicks counts. By default, as for holding the command's key. */
  repeats?: boolean;
  children: ComponentChildren;
}

/** It stays clickable when the command cannot run, so that a click can say why. */
export function CommandButton({ workspace, id, class: kind, repeats, children }: Props) {
  const command = COMMANDS[id];
  const obstacle = useComputed(() => {
    const action = actionOf(workspace, command);
    return typeof action === "string" ? action : null;
  });
  const isOn = useComputed(() => command.isOn?.(workspace));
  const label = useComputed(() => labelOf(workspace, command));
  if (!isAllowed(workspace, command)) return null;
  const key = keyOf(workspace, id);
  const title = key ? `${label.value} (${key})` : label.value;
  return (
    <Button
      class={kind}
      title={obstacle.value ? `${title}\n${obstacle.value}` : title}
      aria-label={kind?.includes("icon") ? command.label : undefined}
      aria-disabled={obstacle.value !== null}
      aria-pressed={isOn.value}
      repeats={repeats ?? Boolean(command.repeats)}
      onClick={() => execute(workspace, command)}
    >
      {children}
    </Button>
  );
}
