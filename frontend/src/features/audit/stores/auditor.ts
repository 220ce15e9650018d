import { batch, computed, signal } from "@preact/signals";
import type { AuditAnswer, AuditCheck, AuditServer, Bound, Upcoming } from "../../../api/audits";
import { GLANCE_MS } from "../../review/stores/reviewer";

export const keyOf = ({ unit, index }: Pick<AuditCheck, "unit" | "index">) => `${unit} ${index}`;

/** One audit on its page. The next check shows at once, while the requests go to the server in order. */
export class Auditor {
  /** Why the last request failed. */
  readonly trouble = signal<unknown>(null);
  readonly notice = signal<{ text: string } | null>(null);
  readonly unsent = signal<readonly AuditAnswer[]>([]);

  private readonly known;
  private readonly seen = signal<string | null>(null);
  private requests = Promise.resolve();
  private markedAt?: number;

  readonly audit = computed(() => this.known.value.audit);
  /** The first is on screen. */
  readonly checks = computed(() => {
    const answered = this.unsent.value.map(keyOf);
    return this.known.value.checks.filter((check) => !answered.includes(keyOf(check)));
  });
  readonly answerable = computed(() => this.checks.value.slice(0, 1).map(keyOf)[0] === this.seen.value);

  constructor(
    private readonly server: AuditServer,
    start: Upcoming,
  ) {
    this.known = signal(start);
  }

  /** Its pictures are on screen. Returns the way to say that they no longer are. */
  show(key: string): () => void {
    const timer = setTimeout(() => (this.seen.value = key), GLANCE_MS);
    return () => {
      clearTimeout(timer);
      if (this.seen.peek() === key) this.seen.value = null;
    };
  }

  answer(judgement: AuditAnswer["judgement"]): void {
    const [check] = this.checks.value;
    if (!check || !this.answerable.value) {
      this.notice.value = { text: "That had only just appeared, so the key did nothing." };
      return;
    }
    const answer = { unit: check.unit, index: check.index, judgement };
    this.unsent.value = [...this.unsent.value, answer];
    void this.request(() => (this.unsent.value.includes(answer) ? this.server.answer(answer) : null), answer);
  }

  /** The last answer, or the done mark if this page has just set it. */
  undo = () => this.request((base) => (this.hasJustMarked() ? this.server.undoDone() : this.server.takeBack(base)));
  setBound = (bound: Bound) => this.request((base) => this.server.setBound(bound, base));
  markDone = () => this.request((base) => this.server.markDone((this.markedAt = base)));
  undoDone = () => this.request(() => this.server.undoDone());
  refresh = () => this.request(() => this.server.read());

  hasJustMarked(): boolean {
    const { marked_done_by, version } = this.audit.value;
    return marked_done_by !== null && version === this.markedAt;
  }

  /** After a failure, the checks whose answers were not saved come again. */
  private request(send: (version: number) => Promise<Upcoming> | null, answer?: AuditAnswer): Promise<void> {
    const settle = (known: Upcoming, trouble: unknown) =>
      batch(() => {
        this.known.value = known;
        this.trouble.value = trouble;
        this.unsent.value = trouble ? [] : this.unsent.value.filter((each) => each !== answer);
      });
    return (this.requests = this.requests.then(() =>
      send(this.audit.value.version)?.then(
        (known) => settle(known, null),
        async (error: unknown) => settle(await this.server.read().catch(() => this.known.value), error),
      ),
    ));
  }
}
