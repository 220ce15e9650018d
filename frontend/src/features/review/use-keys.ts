import { useLayoutEffect, useRef } from "preact/hooks";
import { keyName } from "../../editor/commands/command";
import { belongsToControl, blurClicked } from "../../editor/views/keyboard";

/** By key, as `keyName` spells it. Only an arrow repeats when it is held, so that no decision is made twice. */
export function useKeys(actions: Readonly<Record<string, () => unknown>>): void {
  const newest = useRef(actions);
  newest.current = actions;
  useLayoutEffect(() => {
    const listening = new AbortController();
    const press = (event: KeyboardEvent) => {
      const action = belongsToControl(event) ? undefined : newest.current[keyName(event)];
      if (!action) return;
      event.preventDefault();
      if (!event.repeat || event.key.startsWith("Arrow")) action();
    };
    addEventListener("keydown", press, { signal: listening.signal });
    addEventListener("click", blurClicked, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, []);
}
