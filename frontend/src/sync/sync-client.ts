import { computed, effect, signal } from "@preact/signals";
import { messageOf, statusOf } from "../api/errors";
import type { Entry, Outbox, Sendable } from "./outbox";

const POLL_MS = 1000;
/** A long queue is sent in batches, so that frames keep loading meanwhile. */
const BATCH = 20;
const REFUSALS = [400, 404, 409, 413];
/** An operation that breaks the server this often is set aside, so that it does not hold up the rest. */
const MOST_FAULTS = 3;
const FAULT = "The server failed on this change. Its log says why.";

export interface Trouble {
  readonly kind: "unreachable" | "signed-out" | "forbidden";
  readonly detail: string;
}

function troubleOf(error: unknown): Trouble {
  const status = statusOf(error);
  const kind = status === 401 ? "signed-out" : status === 403 || status === 404 ? "forbidden" : "unreachable";
  return { kind, detail: messageOf(error) };
}

/**
 * Sends an outbox and reads the server, in turn and never at once. So what is read never includes an operation that is
 * still shown on top of it, which would show it twice.
 */
export abstract class SyncClient<Sent extends Sendable> {
  private readonly sendTrouble = signal<Trouble | null>(null);
  private readonly readTrouble = signal<Trouble | null>(null);
  readonly trouble = computed(
    () => (this.outbox.unsent.value.length > 0 ? this.sendTrouble.value : null) ?? this.readTrouble.value,
  );

  private faults = { operation: "", count: 0 };
  private running = false;
  private nudged = false;
  private nextRead = 0;
  private wake: (() => void) | undefined;

  constructor(readonly outbox: Outbox<Sent>) {}

  /** Whether anything has been read yet. */
  abstract get loaded(): boolean;

  protected get isFailing(): boolean {
    return this.sendTrouble.value !== null || this.readTrouble.value !== null;
  }

  protected abstract deliver(entry: Entry<Sent>): Promise<{ revision: number }>;

  protected abstract read(): Promise<void>;

  protected refuse(entry: Entry<Sent>, reason: string): void {
    this.outbox.refuse(entry, reason);
  }

  async run(): Promise<void> {
    this.running = true;
    while (this.isRunning()) {
      await (this.nudged || performance.now() >= this.nextRead ? this.exchange() : this.post());
      await this.rest();
    }
  }

  stop(): void {
    this.running = false;
    this.nudge();
  }

  /** There is something new to send or to load. */
  nudge(): void {
    this.nudged = true;
    this.wake?.();
  }

  /** There is something to send, whose effect is known here. The next round will read it, with whatever follows it. */
  hurry(): void {
    this.wake?.();
  }

  /** Resolves once nothing waits to be sent, or to false as soon as it cannot be. */
  saved(): Promise<boolean> {
    let stop: () => void;
    return new Promise<boolean>((resolve) => {
      stop = effect(() => {
        if (this.outbox.unsent.value.length === 0) resolve(true);
        else if (this.trouble.value) resolve(false);
      });
    }).finally(() => stop());
  }

  /** One round: send, then read. It never throws; `trouble` says what went wrong. */
  async exchange(): Promise<void> {
    this.nudged = false;
    await this.post();
    this.readTrouble.value = await this.read().then(() => null, troubleOf);
    this.nextRead = performance.now() + POLL_MS;
  }

  /** For a long read. What it gives may include operations that are still shown on top, so read on before showing it. */
  protected async sendingDuring<Result>(reading: Promise<Result>, meanwhile: () => void): Promise<Result> {
    const ended = reading.then(
      () => true,
      () => true,
    );
    const woken = () =>
      new Promise<boolean>((resolve) => {
        this.wake = () => resolve(false);
        if (this.hasSomethingToSend) resolve(false);
      });
    while (!(await Promise.race([ended, woken()]))) {
      await this.post();
      meanwhile();
    }
    return reading;
  }

  private get hasSomethingToSend(): boolean {
    return this.outbox.unsent.value.length > 0 && !this.sendTrouble.value;
  }

  private async post(): Promise<void> {
    this.sendTrouble.value = await this.send().then(() => null, troubleOf);
  }

  private isRunning(): boolean {
    return this.running;
  }

  private async rest(): Promise<void> {
    if (this.nudged || this.hasSomethingToSend) return;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, Math.ceil(this.nextRead - performance.now()));
    });
  }

  private async send(): Promise<void> {
    for (let count = 0; count < BATCH; count++) {
      const entry = this.outbox.next();
      if (!entry) return;
      try {
        const { revision } = await this.deliver(entry);
        this.outbox.acknowledge(entry.operation.id, revision);
      } catch (error) {
        // What it was refused for, or an answer that was lost, is in the log.
        this.nextRead = 0;
        if (REFUSALS.includes(statusOf(error))) this.refuse(entry, messageOf(error));
        else if (statusOf(error) === 500 && this.keepsFailing(entry.operation.id)) this.refuse(entry, FAULT);
        else throw error;
      }
    }
  }

  /** Counted only while reading works: a server that fails at everything says nothing about this operation. */
  private keepsFailing(operation: string): boolean {
    const again = this.faults.operation === operation && !this.readTrouble.value;
    this.faults = { operation, count: again ? this.faults.count + 1 : 1 };
    return this.faults.count >= MOST_FAULTS;
  }
}
