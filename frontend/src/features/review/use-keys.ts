import { keyName } from "../../editor/commands/command";
import { belongsToControl, blurClicked } from "../../editor/views/keyboard";
import { useListener } from "../../ui/use-listener";

/** By key, as `keyName` spells it. Only an arrow repeats when it is held, so that no decision is made twice. */
export function useKeys(actions: Readonly<Record<string, () => unknown>>): void {
  useListener("keydown", (event) => {
    const action = belongsToControl(event) ? undefined : actions[keyName(event)];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) action();
  });
  useListener("click", blurClicked, true);
}
