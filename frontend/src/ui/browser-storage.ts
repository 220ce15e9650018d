import { v4 as uuid } from "uuid";
import type { Outbox } from "../sync/outbox";
import type { KeyValueStore } from "../sync/storage";

const CLIENT_KEY = "client";

/** For a browser that forbids storage. The outbox treats it as full, and warns the user. */
const NO_STORAGE: KeyValueStore = {
  length: 0,
  key: () => null,
  getItem: () => null,
  removeItem: () => undefined,
  setItem: () => {
    throw new Error("This browser allows no storage.");
  },
};

export function browserStorage(kind: "localStorage" | "sessionStorage" = "localStorage"): KeyValueStore {
  try {
    return window[kind];
  } catch {
    return NO_STORAGE;
  }
}

/**
 * This editor's name. It outlives a reload, so that new edits do not conflict with those still queued. It is in
 * storage only between pages, since a duplicated tab copies the storage and must be a different editor.
 */
export function claimClientId(): string {
  try {
    const client = sessionStorage.getItem(CLIENT_KEY) ?? uuid();
    sessionStorage.removeItem(CLIENT_KEY);
    addEventListener("pagehide", () => sessionStorage.setItem(CLIENT_KEY, client));
    addEventListener("pageshow", () => sessionStorage.removeItem(CLIENT_KEY));
    return client;
  } catch {
    return uuid();
  }
}

/** Follows what other tabs do with its entries, and warns before closing loses one. Returns the way to stop. */
export function watchOutbox(outbox: Pick<Outbox, "followOtherTabs" | "volatile">): () => void {
  const listening = new AbortController();
  addEventListener("storage", () => outbox.followOtherTabs(), listening);
  const warn = (event: Event) => outbox.volatile.value && event.preventDefault();
  addEventListener("beforeunload", warn, listening);
  return () => listening.abort();
}
