import { keyName } from "../commands/command";
import { commandForKey, execute } from "../commands/registry";
import type { Workspace } from "../stores/workspace";
import { endGesture } from "../tools/pointer";

/** Whether the key means something to the focused control. */
export function belongsToControl({ target, key }: KeyboardEvent): boolean {
  const controls = key === " " ? "button, a, input" : "input:not([type=checkbox])";
  return target instanceof HTMLElement && target.matches(`${controls}, select, textarea`);
}

/** Tab is also needed to reach the controls. Shift+Tab leads into them while nobody is selected or pointed at. */
function belongsToPage(workspace: Workspace, event: KeyboardEvent): boolean {
  if (workspace.dialog.value || belongsToControl(event)) return true;
  if (event.key !== "Tab") return false;
  const inControl = event.target instanceof HTMLElement && event.target !== document.body;
  return inControl || (event.shiftKey && !workspace.pointer.value && workspace.editor.selected.value.length === 0);
}

/** A clicked button would keep the focus, and Space would then press it again instead of playing. */
export function blurClicked({ detail, target }: MouseEvent): void {
  if (detail > 0 && target instanceof Element) target.closest<HTMLElement>("button, [type=checkbox]")?.blur();
}

function runCommand(workspace: Workspace, event: KeyboardEvent): void {
  if (event.defaultPrevented || belongsToPage(workspace, event)) return;
  const command = commandForKey(workspace, keyName(event));
  if (!command) return;
  event.preventDefault();
  // The way back out of the controls.
  if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
  const repeats = typeof command.repeats === "function" ? command.repeats(workspace) : command.repeats;
  if (repeats || !event.repeat) execute(workspace, command);
}

/** A value being typed belongs to the person and the frame of before this press, so it is committed first. */
function commitTyped({ target }: PointerEvent): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && focused.matches("input, textarea") && focused !== target) focused.blur();
}

/** Returns the way to stop. */
export function listenToKeys(workspace: Workspace): () => void {
  // The first click of a double click may close a dialog, and the second must not label what was behind it.
  let firstPressed: EventTarget | null = null;
  const dropStrayClick = ({ detail, target }: MouseEvent) => {
    if (detail < 2) firstPressed = target;
    else if (target !== firstPressed) endGesture(workspace, "cancel");
  };
  // A list that has been chosen from would keep the focus, and take the letters.
  const blurChosen = ({ target }: Event) => {
    if (target instanceof HTMLSelectElement && !workspace.dialog.value) target.blur();
  };
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("keydown", (event) => runCommand(workspace, event), { signal });
  addEventListener("pointerdown", commitTyped, { signal, capture: true });
  addEventListener("mousedown", dropStrayClick, { signal, capture: true });
  addEventListener("click", blurClicked, { signal, capture: true });
  addEventListener("change", blurChosen, { signal });
  return () => listening.abort();
}
