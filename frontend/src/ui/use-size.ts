import { useSignal, type ReadonlySignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Size } from "../geometry/points";

/** An element's size, kept up to date. */
export function useSize(element: RefObject<HTMLElement | null>): ReadonlySignal<Size | null> {
  const size = useSignal<Size | null>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      if (width > 0 && height > 0) size.value = { width: Math.floor(width), height: Math.floor(height) };
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, size]);
  return size;
}
