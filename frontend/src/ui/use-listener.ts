import { useLayoutEffect, useRef } from "preact/hooks";

/** Listens to the window while the component is on screen. The handler is always that of the latest render. */
export function useListener<Type extends keyof WindowEventMap>(
  type: Type,
  handler: (event: WindowEventMap[Type]) => unknown,
  capture = false,
): void {
  const latest = useRef(handler);
  latest.current = handler;
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener(type, (event) => latest.current(event), { signal: listening.signal, capture });
    return () => listening.abort();
  }, []);
}
