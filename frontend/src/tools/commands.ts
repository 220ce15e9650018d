/** The one registry. The keys, the buttons, the help and the palette are all made from it. */

import { APPEARANCE_COMMANDS } from "./appearance-commands";
import type { Command } from "./command";
import { CUBOID_COMMANDS } from "./cuboid-commands";
import { GENERAL_COMMANDS } from "./general-commands";
import { IDENTITY_COMMANDS } from "./identity-commands";
import { NAVIGATION_COMMANDS } from "./navigation-commands";
import { SEARCH_WORDS } from "./search-words";
import { VIEW_COMMANDS } from "./view-commands";
import type { Workspace } from "./workspace";

const ALL = {
  ...NAVIGATION_COMMANDS,
  ...CUBOID_COMMANDS,
  ...IDENTITY_COMMANDS,
  ...APPEARANCE_COMMANDS,
  ...VIEW_COMMANDS,
  ...GENERAL_COMMANDS,
};

export type CommandId = keyof typeof ALL;
export const COMMANDS: Record<CommandId, Command> = ALL;
const IDS = Object.keys(COMMANDS) as CommandId[];

export const isAllowed = ({ editor }: Workspace, { needs }: Command) => !needs || editor.can(needs);

export const allowedIds = (workspace: Workspace) => IDS.filter((id) => isAllowed(workspace, COMMANDS[id]));

/** The user's own key for it, or else its usual ones that they have not given to something else. */
export function keysOf({ bindings }: Workspace, id: CommandId): readonly string[] {
  const own = bindings.value[id];
  return own ? [own] : COMMANDS[id].keys.filter((key) => !Object.values(bindings.value).includes(key));
}

export function commandForKey(workspace: Workspace, key: string): Command | undefined {
  const id = allowedIds(workspace).find((each) => keysOf(workspace, each).includes(key));
  return id && COMMANDS[id];
}

/** Returns the command that has lost the key, if any. */
export function rebind(workspace: Workspace, id: CommandId, key: string): Command | undefined {
  const loser = commandForKey(workspace, key);
  const others = Object.entries(workspace.bindings.value).filter(([, own]) => own !== key);
  workspace.bindings.value = { ...Object.fromEntries(others), [id]: key };
  return loser === COMMANDS[id] ? undefined : loser;
}

export const labelOf = (workspace: Workspace, command: Command) => command.labelNow?.(workspace) ?? command.label;

/** Those that have every word typed, in their label or their other words. The best match of the label comes first. */
export function searchCommands(workspace: Workspace, text: string): CommandId[] {
  const typed = text.trim().toLowerCase();
  const words = typed.split(/\s+/);
  const label = (id: CommandId) => COMMANDS[id].label.toLowerCase();
  const has = (id: CommandId, word: string) =>
    label(id).includes(word) || SEARCH_WORDS[id]?.split(" ").some((each) => each.startsWith(word));
  const fit = (id: CommandId) =>
    Number(label(id).startsWith(typed)) + Number(words.every((word) => label(id).includes(word)));
  return allowedIds(workspace)
    .filter((id) => words.every((word) => has(id, word)))
    .sort((a, b) => fit(b) - fit(a));
}

/** Runs it, or says why not. During a drag only cancelling works, since the drag's snapshot must stay true. */
export function execute(workspace: Workspace, command: Command): void {
  if (!isAllowed(workspace, command) || (workspace.gesture.value && command !== COMMANDS.cancel)) return;
  const action = command.plan(workspace);
  if (typeof action === "string") workspace.editor.say(action);
  else action();
}
