import { signal, type Signal } from "@preact/signals";
import type { Shelf } from "./outbox";

/** A signal that outlives the page. It is a convenience, so a full or damaged storage only makes it forget. */
export function kept<T>(shelf: Shelf, key: string, fresh: T, isSound: (stored: unknown) => boolean): Signal<T> {
  const value = signal(fresh);
  try {
    const stored: unknown = JSON.parse(shelf.getItem(key) ?? "null");
    if (stored !== null && isSound(stored)) value.value = stored as T;
  } catch {
    shelf.removeItem(key);
  }
  value.subscribe((current) => {
    try {
      shelf.setItem(key, JSON.stringify(current));
    } catch {
      shelf.removeItem(key);
    }
  });
  return value;
}
