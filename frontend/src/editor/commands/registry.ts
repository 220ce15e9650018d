/** The one registry. The keys, the buttons, the help and the palette are all made from it. */

import type { Workspace } from "../stores/workspace";
import type { Action, Command } from "./command";
import { CUBOID_COMMANDS } from "./cuboids";
import { GENERAL_COMMANDS } from "./general";
import { IDENTITY_COMMANDS } from "./identities";
import { NAVIGATION_COMMANDS } from "./navigation";
import { VIEW_COMMANDS } from "./views";

const ALL = { ...NAVIGATION_COMMANDS, ...CUBOID_COMMANDS, ...IDENTITY_COMMANDS, ...VIEW_COMMANDS, ...GENERAL_COMMANDS };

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

export const actionOf = (workspace: Workspace, { needs, plan }: Command): Action =>
  needs === "edit" && !workspace.editor.ready.value ? "This frame is still loading." : plan(workspace);

/** Runs it, or says why not. During a drag only cancelling works, since the drag's snapshot must stay true. */
export function execute(workspace: Workspace, command: Command): void {
  if (!isAllowed(workspace, command) || (workspace.gesture.value && command !== COMMANDS.cancel)) return;
  const { editor } = workspace;
  const action = actionOf(workspace, command);
  if (typeof action === "string") return editor.say(action);
  if (command.needs === "edit" && editor.playhead.playing.value) editor.playhead.hold();
  action();
}
