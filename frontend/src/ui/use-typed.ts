import { useSignal } from "@preact/signals";
import type { TargetedEvent, TargetedKeyboardEvent } from "preact";
import { useListener } from "./use-listener";

/**
 * For a field that shows a stored value until something is typed. Enter, leaving the field or leaving the page commits
 * the text, and Escape drops it. It waits while the user looks into another window, since it may be only half typed.
 */
export function useTyped(onCommit: (text: string) => void) {
  const typed = useSignal<string | null>(null);
  const commit = () => {
    const text = typed.peek();
    typed.value = null;
    if (text !== null) onCommit(text);
  };
  useListener("pagehide", commit);
  return {
    typed: typed.value,
    handlers: {
      onInput: (event: TargetedEvent<HTMLInputElement>) => (typed.value = event.currentTarget.value),
      // When it is the window that loses the focus, the field stays the active element.
      onBlur: (event: TargetedEvent<HTMLInputElement>) => event.currentTarget !== document.activeElement && commit(),
      onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
        if (event.isComposing || (event.key !== "Escape" && event.key !== "Enter")) return;
        if (event.key === "Escape") typed.value = null;
        // Or this same Enter would confirm a dialog that committing opens.
        event.preventDefault();
        event.currentTarget.blur();
      },
    },
  };
}
