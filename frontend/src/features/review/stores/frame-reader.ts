import { signal } from "@preact/signals";
import type { PictureSource } from "../../../api/types";
import type { Picture } from "../../../sync/pictures";

const RETRY_MS = 2000;

/**
 * The pictures of one card's clip. The first frame comes alone and then the others, one request at a time, which leaves
 * the browser's few connections and the server free for answers. They are let go together.
 */
export class FrameReader {
  /** By frame, then in the order of `cameras`. A frame is missing until it has been tried. */
  readonly pictures = signal<ReadonlyMap<number, readonly Picture[]>>(new Map());

  private closed = false;
  private loaded: Promise<void> = Promise.resolve();

  constructor(
    private readonly source: PictureSource,
    private readonly frames: readonly number[],
    private readonly cameras: readonly number[],
  ) {}

  /** Returns the way to stop. */
  start(): () => void {
    this.loaded = this.load();
    return () => {
      this.closed = true;
      for (const pictures of this.pictures.peek().values()) pictures.forEach(close);
    };
  }

  /** Replaces the small copies of one of the cameras, once they have all come. */
  async sharpen(view: number, width: number): Promise<void> {
    await this.loaded;
    for (const frame of this.frames) {
      const [camera, old] = [this.cameras[view], this.pictures.peek().get(frame)?.[view]];
      if (this.closed || camera === undefined) return;
      if (typeof old !== "object" || old.width >= width) continue;
      const sharp = await this.source.sharp(frame, camera, width).catch(() => null);
      if (sharp) this.put(frame, this.pictures.peek().get(frame)?.with(view, sharp) ?? []);
    }
  }

  /** A request that fails is sent again. A picture that the server calls unreadable would only fail again. */
  private async load(frames = this.frames): Promise<void> {
    const unanswered = [];
    for (const frame of frames) {
      if (this.closed) return;
      const bitmaps = this.cameras.length > 0 ? await this.source.previews(frame, this.cameras).catch(() => null) : [];
      this.put(frame, bitmaps?.map((bitmap) => bitmap ?? "absent") ?? this.cameras.map(() => "failed"));
      if (!bitmaps) unanswered.push(frame);
      else if (frame === frames[0] && this.cameras.length > 0) this.source.prefetch?.(frames.slice(1), this.cameras);
    }
    if (unanswered.length === 0) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return this.load(unanswered);
  }

  private put(frame: number, pictures: readonly Picture[]): void {
    if (this.closed) return pictures.forEach(close);
    const old = this.pictures.peek().get(frame) ?? [];
    this.pictures.value = new Map(this.pictures.peek()).set(frame, pictures);
    old.filter((picture) => !pictures.includes(picture)).forEach(close);
  }
}

/** The collector sees only a small handle, and would leave the pixels for long. */
function close(picture: Picture): void {
  if (typeof picture === "object") picture.close();
}
