import { computed, signal } from "@preact/signals";
import type { News } from "../api/events";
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
  private live = false;
  /** Since the last poll began. */
  private readonly pushed = new Map<Job["id"], Job>();
  /** Jobs that have been looked for in the list. Those that were not in it belong to another. */
  private readonly sought = new Set<Job["id"]>();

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

  /** While news is pushed, the list is read only for a job that it may lack. */
  receive(news: News | null): void {
    const unknown = news?.jobs?.filter(({ id }) => !this.sought.has(id)) ?? [];
    for (const { id } of unknown) this.sought.add(id);
    if (unknown.length > 0 || this.live !== (news !== null)) void this.poll();
    this.live = news !== null;
    for (const job of news?.jobs ?? []) this.pushed.set(job.id, job);
    if (news?.jobs) this.show(this.all.value);
  }

  dismiss(job: Job): void {
    this.watched.value = this.watched.value.filter((id) => id !== job.id);
  }

  private async poll(): Promise<void> {
    clearTimeout(this.timer);
    const poll = ++this.polls;
    this.pushed.clear();
    const listed = await this.list().catch(() => null);
    if (poll !== this.polls) return;
    this.reachable.value = listed !== null;
    this.show(listed ?? this.all.value);
    if (this.live && listed) return;
    this.timer = setTimeout(() => void this.poll(), this.all.value.some(isActive) ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  private show(listed: readonly Job[]): void {
    this.all.value = listed.map((job) => this.pushed.get(job.id) ?? job);
    const active = this.all.value.filter(isActive).map(({ id }) => id);
    this.watched.value = [...new Set([...this.watched.value, ...active])];
  }
}
