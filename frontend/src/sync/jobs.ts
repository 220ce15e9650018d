import { computed, signal } from "@preact/signals";
import type { Job } from "../api/types";

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 5000;

export const isActive = (job: Job) => job.state === "queued" || job.state === "running";

/** Background jobs, newest first. */
export class Jobs {
  readonly all = signal<readonly Job[]>([]);
  readonly reachable = signal(true);
  /** Jobs seen under way here. Their outcome stays on screen until it is dismissed. */
  private readonly watched = signal<readonly Job["id"][]>([]);
  readonly shown = computed(() => this.all.value.filter((job) => this.watched.value.includes(job.id)));

  private timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts polls, so that a slow answer cannot undo a newer one. */
  private polls = 0;

  constructor(
    private readonly list: () => Promise<Job[]>,
    known: readonly Job[] = [],
  ) {
    this.all.value = known;
  }

  /** Returns the way to stop. */
  start(): () => void {
    void this.poll();
    return () => {
      this.polls++;
      clearTimeout(this.timer);
    };
  }

  /** Takes in a job that was just started or cancelled. */
  watch(job: Job): void {
    this.watched.value = [...this.watched.value, job.id];
    this.all.value = [job, ...this.all.value.filter(({ id }) => id !== job.id)];
    void this.poll();
  }

  dismiss(job: Job): void {
    this.watched.value = this.watched.value.filter((id) => id !== job.id);
  }

  private async poll(): Promise<void> {
    clearTimeout(this.timer);
    const poll = ++this.polls;
    const listed = await this.list().catch(() => null);
    if (poll !== this.polls) return;
    this.reachable.value = listed !== null;
    const jobs = listed ?? this.all.value;
    const active = jobs.filter(isActive).map(({ id }) => id);
    this.all.value = jobs;
    this.watched.value = [...new Set([...this.watched.value, ...active])];
    this.timer = setTimeout(() => void this.poll(), active.length > 0 ? BUSY_POLL_MS : IDLE_POLL_MS);
  }
}
