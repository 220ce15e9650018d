import type { Sequence } from "../../api/types";
import type { Workspace } from "../stores/workspace";

/** What running a command now would do, or a sentence that says why it cannot run. */
export type Action = (() => unknown) | string;
export type Plan = (workspace: Workspace) => Action;

/** One record feeds the keys, the buttons, the help and the palette. */
export interface Command {
  readonly label: string;
  /** In place of the label, where that would not say what the command does now. */
  labelNow?(workspace: Workspace): string | null;
  readonly group: "Time" | "Selection" | "Cuboids" | "Identities" | "Views" | "General";
  /** As `keyName` spells them. The first is the one shown on buttons. */
  readonly keys: readonly string[];
  /** The command is hidden from roles without this. */
  readonly needs?: Sequence["can"][number];
  /** Whether holding its key, or clicking its button quickly, repeats it. Never for what deletes or merges. */
  readonly repeats?: boolean | ((workspace: Workspace) => boolean);
  /** For a command that is a switch, whether it is on. */
  isOn?(workspace: Workspace): boolean;
  readonly plan: Plan;
}

type Traits = Omit<Command, "group" | "label" | "keys" | "plan">;
/** A command that can always run needs no plan. */
type Effect = { plan: Plan } | { run: (workspace: Workspace) => unknown };

/** Makes commands of one group, which have the `shared` traits unless they give their own. */
export function commandsOf(group: Command["group"], shared: Traits = {}) {
  return (label: string, keys: string[], own: Traits & Effect): Command => {
    const plan: Plan = "run" in own ? (workspace) => () => own.run(workspace) : own.plan;
    return { group, label, keys, ...shared, ...own, plan };
  };
}

export interface KeyPress {
  readonly key: string;
  readonly code: string;
  readonly ctrlKey?: boolean;
  readonly metaKey?: boolean;
  readonly altKey?: boolean;
  readonly shiftKey?: boolean;
}

/** Such as `Ctrl+Shift+Z`. Cmd counts as Ctrl. */
export function keyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  // Option+M types a Greek letter on a Mac, and other alphabets have no M, so those go by the key's position.
  const typed = /^Key[A-Z]$/.test(code) && !/^[ -~]$/.test(key) ? code.slice(3) : key;
  const name = typed === " " ? "Space" : typed.length === 1 ? typed.toUpperCase() : typed;
  // A sign is the same sign whichever modifiers a keyboard needs to type it.
  if (/^[^A-Z]$/.test(name) && !metaKey && Boolean(ctrlKey) <= Boolean(altKey)) return name;
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}
