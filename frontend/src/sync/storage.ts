import { signal, type Signal } from "@preact/signals";

export type KeyValueStore = Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

/** A signal that outlives the page. It is a convenience, so a full or damaged storage only makes it forget. */
export function kept<T>(
  storage: KeyValueStore,
  key: string,
  fresh: T,
  isSound: (stored: unknown) => boolean,
): Signal<T> {
  const value = signal(fresh);
  try {
    const stored: unknown = JSON.parse(storage.getItem(key) ?? "null");
    if (stored !== null && isSound(stored)) value.value = stored as T;
  } catch {
    storage.removeItem(key);
  }
  value.subscribe((current) => {
    try {
      storage.setItem(key, JSON.stringify(current));
    } catch {
      storage.removeItem(key);
    }
  });
  return value;
}
