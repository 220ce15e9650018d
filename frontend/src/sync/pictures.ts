import { LRUCache } from "lru-cache";
import type { LoadedPicture, PictureSource } from "../api/types";

/** `absent`: the camera has no picture of that frame, or its view is hidden. `failed`: it could not be loaded. */
export type Picture = ImageBitmap | "absent" | "failed";

export const NO_PICTURES: PictureSource = {
  previews: (_, cameras) => Promise.resolve(cameras.map(() => null)),
  sharp: () => Promise.resolve(null),
};

const CACHE_BYTES = 192 * 2 ** 20;
const PREVIEW_WIDTH = 640;
const WIDTHS = [PREVIEW_WIDTH, 1280, 1920];
const MOST_AHEAD = 6;

/** The smallest of a few standard widths that is sharp enough, so that the cache hits. */
export function pictureWidth(needed: number, full: number): number {
  return Math.min(WIDTHS.find((width) => width >= needed * 0.9) ?? full, full);
}

const keyOf = (frame: number, camera: number, width = PREVIEW_WIDTH) => `${frame}/${camera}/${width}`;

/** Decoded pictures, bounded by their size in memory. `widths` are by camera, and 0 for a hidden view. */
export class Pictures {
  /** These stay open even if the cache lets them go. */
  onScreen: readonly Picture[] = [];

  private readonly cache = new LRUCache<string, ImageBitmap | "absent">({
    max: 4000,
    maxSize: CACHE_BYTES,
    sizeCalculation: (picture) => (picture === "absent" ? 1 : picture.width * picture.height * 4),
    // The collector sees only a small handle, and would leave the pixels for long.
    dispose: (picture) => {
      if (picture !== "absent" && !this.onScreen.includes(picture)) picture.close();
    },
  });
  private readonly loading = new Map<string, Promise<unknown>>();

  constructor(private readonly source: PictureSource) {}

  /** The best copies at hand. */
  atHand(frame: number, widths: readonly number[]): Picture[] {
    return widths.map((width, camera) => {
      if (width === 0) return "absent";
      return this.cache.get(keyOf(frame, camera, width)) ?? this.cache.get(keyOf(frame, camera)) ?? "failed";
    });
  }

  /** Small copies of every view, in one request. */
  async loadPreviews(frame: number, widths: readonly number[]): Promise<void> {
    const cameras = this.atHand(frame, widths).flatMap((picture, camera) => (picture === "failed" ? camera : []));
    if (cameras.length === 0) return;
    const keys = cameras.map((camera) => keyOf(frame, camera));
    await this.load(keys, () => this.source.previews(frame, cameras));
  }

  /** Fetches their small copies, without decoding them. */
  prefetch(frames: readonly number[], widths: readonly number[]): void {
    const cameras = widths.flatMap((width, camera) => (width > 0 ? camera : []));
    if (cameras.length > 0) this.source.prefetch?.(frames, cameras);
  }

  /** A larger copy for one view, if it needs one. */
  async loadSharp(frame: number, camera: number, width: number): Promise<void> {
    const key = keyOf(frame, camera, width);
    if (width <= PREVIEW_WIDTH || this.cache.has(key)) return;
    await this.load([key], async () => [await this.source.sharp(frame, camera, width)]);
  }

  /** How many frames can be loaded ahead without pushing out those just seen. */
  lookahead(widths: readonly number[], { sharp = false } = {}): number {
    const bytes = widths.reduce((sum, width) => sum + 3 * (sharp ? width : Math.min(width, PREVIEW_WIDTH)) ** 2, 1);
    return Math.min(Math.floor(CACHE_BYTES / 2 / bytes), sharp ? 1 : MOST_AHEAD);
  }

  /** A failure leaves the cache as it was, so the picture is asked for again. */
  private load(keys: readonly string[], fetchThem: () => Promise<LoadedPicture[]>): Promise<unknown> {
    const name = keys.join();
    const request =
      this.loading.get(name) ??
      fetchThem()
        .then((bitmaps) =>
          keys.forEach((key, index) => {
            const picture = bitmaps[index] ?? "absent";
            if (picture !== "failed") this.cache.set(key, picture);
          }),
        )
        .catch(() => undefined)
        .finally(() => this.loading.delete(name));
    this.loading.set(name, request);
    return request;
  }
}
