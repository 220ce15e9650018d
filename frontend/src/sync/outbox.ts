import { computed, signal } from "@preact/signals";
import type { Operation } from "../api/types";
import type { KeyValueStore } from "./storage";

/** All that the outbox and the sync client need to know of an operation. */
export interface Sendable {
  readonly id: string;
  readonly change: { readonly kind: string; readonly target?: string };
}

/** An operation that is not yet part of the tracks read from the server. */
export interface Entry<Sent = Operation> {
  readonly operation: Sent;
  readonly order: number;
  /** What the user did, in their words, and where. */
  readonly summary: string;
  readonly frame: number;
  /** The people whom it changes. An undo does not name them itself. */
  readonly identities?: readonly string[];
  /** Why the server refused it, which makes it a draft. */
  readonly refusal?: string;
  /** Whether it is a draft only because an earlier change is one. The server has not seen it. */
  readonly waits?: boolean;
  /** Set once the server has stored it. */
  readonly revision?: number;
}

/** The name is part of the key because another installation at the same address reuses the ids. */
export const outboxPrefix = (username: string, sequence: { id: number; name: string }) =>
  `outbox:${JSON.stringify([username, sequence.id, sequence.name])}:`;

/** Answers wait apart from the editor's operations, since another page sends them. */
export const reviewPrefix: typeof outboxPrefix = (...whose) => `review:${outboxPrefix(...whose)}`;

export function storedEntries<Sent = Operation>(storage: KeyValueStore, prefix: string): Entry<Sent>[] {
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
  return keys
    .filter((key) => key.startsWith(prefix))
    .flatMap((key) => parse<Sent>(storage.getItem(key)) ?? [])
    .sort((a, b) => a.order - b.order);
}

function parse<Sent>(text: string | null): Entry<Sent> | null {
  try {
    const entry = JSON.parse(text ?? "null") as Partial<Entry> | null;
    return entry?.operation?.change ? (entry as Entry<Sent>) : null;
  } catch {
    return null;
  }
}

/**
 * Unsaved operations, in order, kept in the browser's storage.
 *
 * Each has a key of its own, so no tab ever writes over another's. A tab takes on whatever it finds when it opens,
 * even from a tab that is still alive: the server applies an operation once, however often it is sent.
 */
export class Outbox<Sent extends Sendable = Operation> {
  private readonly entries = signal<readonly Entry<Sent>[]>([]);
  /** Ids of the entries that the storage had no room for. */
  private readonly unstored = new Set<string>();

  /** To be shown on top of the server's tracks. */
  readonly pending = computed(() => this.entries.value.filter((entry) => entry.refusal === undefined));
  readonly unsent = computed(() => this.pending.value.filter((entry) => entry.revision === undefined));
  readonly drafts = computed(() => this.entries.value.filter((entry) => entry.refusal !== undefined));
  /** Whether closing the page would lose something. */
  readonly volatile = computed(() => this.entries.value.some((entry) => this.unstored.has(entry.operation.id)));

  constructor(
    private readonly storage: KeyValueStore,
    private readonly prefix: string,
  ) {
    this.entries.value = storedEntries(storage, prefix);
  }

  add(operation: Sent, summary: string, frame: number, identities?: readonly string[]): void {
    const order = Math.max(Date.now(), (this.entries.value.at(-1)?.order ?? 0) + 1);
    const entry = { operation, order, summary, frame, identities };
    this.store(entry);
    this.entries.value = [...this.entries.value, entry];
  }

  /** The next to send. One that another tab has marked as refused is not sent again. */
  next(): Entry<Sent> | undefined {
    this.followOtherTabs();
    return this.unsent.value[0];
  }

  acknowledge(id: string, revision: number): void {
    this.unstore(id);
    this.update(id, { revision });
  }

  refuse(entry: Entry<Sent>, refusal: string): void {
    this.store({ ...entry, refusal });
    this.update(entry.operation.id, { ...entry, refusal });
  }

  /** The ids of the unsent undo of that operation, of its redo, and so on. */
  undosOf(id: string): string[] {
    const chain = [id];
    for (const { operation } of this.unsent.value) {
      if (operation.change.kind === "undo" && chain.includes(operation.change.target ?? "")) chain.push(operation.id);
    }
    return chain.slice(1);
  }

  discard(id: string): void {
    this.unstore(id);
    this.entries.value = this.entries.value.filter((entry) => entry.operation.id !== id);
  }

  /** Forgets what the tracks read at that revision already show. */
  settle(revision: number): void {
    const rest = this.entries.value.filter((entry) => (entry.revision ?? Infinity) > revision);
    if (rest.length < this.entries.value.length) this.entries.value = rest;
  }

  /** Takes in what other tabs did with shared entries, so that a draft is applied or discarded only once. */
  followOtherTabs(): void {
    for (const { operation, refusal, revision } of this.entries.value) {
      if (revision !== undefined || this.unstored.has(operation.id)) continue;
      const stored = parse<Sent>(this.storage.getItem(this.prefix + operation.id));
      if (refusal !== undefined && !stored) this.discard(operation.id);
      else if (stored && stored.refusal !== refusal) this.update(operation.id, stored);
    }
  }

  private update(id: string, fields: Partial<Entry<Sent>>): void {
    this.entries.value = this.entries.value.map((entry) =>
      entry.operation.id === id ? { ...entry, ...fields } : entry,
    );
  }

  private store(entry: Entry<Sent>): void {
    try {
      this.storage.setItem(this.prefix + entry.operation.id, JSON.stringify(entry));
    } catch {
      this.unstored.add(entry.operation.id);
    }
  }

  private unstore(id: string): void {
    this.unstored.delete(id);
    this.storage.removeItem(this.prefix + id);
  }
}
