import { useMemo, useReducer } from "preact/hooks";

/** A tab's own copy comes first, so that two tabs keep their drafts apart. The other outlives the tab. */
const STORES = ["sessionStorage", "localStorage"] as const;

const keyOf = (name: string) => `draft:${JSON.stringify([document.getElementById("app")?.dataset.owner, name])}`;

export function readDraft(name: string): unknown {
  try {
    const text = STORES.map((store) => window[store].getItem(keyOf(name))).find(Boolean);
    return text ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined removes it. Where the browser's storage is full or forbidden, a draft lasts as long as the page. */
export function writeDraft(name: string, value: unknown): void {
  try {
    for (const store of STORES) {
      if (value === undefined) window[store].removeItem(keyOf(name));
      else window[store].setItem(keyOf(name), JSON.stringify(value));
    }
  } catch {
    return;
  }
}

/**
 * What this user has entered under that name and not yet saved, as JSON. It outlives leaving, reloading and closing
 * the page. It is undefined until it is set; set it to undefined again once it is saved or discarded.
 */
export function useDraft<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const held = useMemo(() => ({ value: readDraft(name) as T | undefined }), [name]);
  const [, repaint] = useReducer((count: number, step: number) => count + step, 0);
  const set = (value: T | undefined) => {
    held.value = value;
    writeDraft(name, value);
    repaint(1);
  };
  return [held.value, set];
}

/** For a `TextField`. Emptying it removes the draft. */
export function useDraftField(name: string) {
  const [value = "", set] = useDraft<string>(name);
  return { value, onInput: (text: string) => set(text || undefined) };
}
