import { useRef } from "preact/hooks";

export type Handler<E extends Event> = (event: E) => unknown;

/**
 * The one guard against double activation. It drops the later clicks of a double click, which may land on whatever
 * has slid under the pointer. If the handler returns a promise, it also drops every event until that has settled.
 */
export function useOnce<E extends Event>(handler: Handler<E> | undefined): (event: E) => void {
  const busy = useRef(false);
  return (event) => {
    if (busy.current || (event instanceof MouseEvent && event.detail > 1)) return event.preventDefault();
    const outcome = handler?.(event);
    if (!(outcome instanceof Promise)) return;
    busy.current = true;
    void outcome.finally(() => (busy.current = false));
  };
}

/** A key that is held down would press the button, or send the form, again and again. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
}
