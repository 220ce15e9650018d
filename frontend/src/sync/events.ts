import { signal } from "@preact/signals";
import { openEvents, type News, type Place, type Visit } from "../api/events";

/** The server says something every 10 s. */
const SILENCE_MS = 25_000;
const RETRY_MS = { least: 500, most: 20_000 };
const TELL_EVERY_MS = 500;

/** Null says that the connection has broken. Until the next news, a listener must poll. */
export type Listener = (news: News | null) => void;

/** A page's one connection for what the server pushes. It opens for the first listener. */
class Events {
  readonly live = signal(false);
  readonly present = signal<readonly Visit[]>([]);
  readonly ranges = signal(0);

  private readonly listeners = new Set<Listener>();
  private socket: WebSocket | undefined;
  private log: News["log"];
  private place: Place = {};
  private retryMs = RETRY_MS.least;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private telling: ReturnType<typeof setTimeout> | undefined;

  /** Returns the way to stop. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    if (this.live.peek()) listener({ log: this.log });
    if (this.timer === undefined) {
      addEventListener("offline", () => this.drop());
      addEventListener("online", () => this.drop(0));
      this.connect();
    }
    return () => void this.listeners.delete(listener);
  }

  /** The sequence whose news the page wants, and the frame at which colleagues see its user. */
  tell(place: Place): void {
    const isNew = place.sequence !== this.place.sequence;
    this.place = place;
    if (isNew) this.sendPlace();
    else this.telling ??= setTimeout(() => this.sendPlace(), TELL_EVERY_MS);
  }

  private sendPlace(): void {
    this.telling = undefined;
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(this.place));
  }

  private connect(): void {
    const socket = (this.socket = openEvents());
    socket.onopen = () => this.sendPlace();
    socket.onmessage = ({ data }: MessageEvent<string>) => this.receive(JSON.parse(data) as News);
    socket.onclose = () => this.drop();
    this.after(SILENCE_MS, () => this.drop());
  }

  private receive(news: News): void {
    this.after(SILENCE_MS, () => this.drop());
    [this.retryMs, this.log] = [RETRY_MS.least, news.log ?? this.log];
    this.live.value = true;
    this.present.value = news.present ?? this.present.value;
    this.ranges.value = news.ranges ?? this.ranges.value;
    for (const listener of this.listeners) listener(news);
  }

  private drop(waitMs = this.retryMs): void {
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    // At random, so that a team's pages do not all come back at once.
    this.after(waitMs * (0.5 + Math.random() / 2), () => this.connect());
    [this.retryMs, this.log] = [Math.min(2 * this.retryMs, RETRY_MS.most), undefined];
    if (!this.live.value) return;
    this.live.value = false;
    this.present.value = [];
    for (const listener of this.listeners) listener(null);
  }

  private after(ms: number, then: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(then, ms);
  }
}

export const events = new Events();
