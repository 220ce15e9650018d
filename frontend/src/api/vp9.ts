/** Decodes the small copies, in a worker, since turning eight of them into bitmaps takes a display frame. */

import type { Answer, Order, Packets } from "./vp9-decoder";
import DecodingWorker from "./vp9-decoder?worker";

const MOST_FAILURES = 3;

/** In a row. A decoder can also fail just once, as when the browser takes it from a tab in the background. */
let failures = 0;
let worker: Worker | undefined;
let sent = 0;
const waiting = new Map<number, (bitmap: ImageBitmap | undefined) => void>();

/** A page that came by plain HTTP from another machine has no decoder. */
export function startDecoding(): boolean {
  if (typeof VideoDecoder === "undefined" || failures >= MOST_FAILURES) return false;
  if (worker) return true;
  worker = new DecodingWorker();
  worker.onmessage = ({ data: { id, bitmap } }: MessageEvent<Answer>) => {
    failures = bitmap ? 0 : failures + 1;
    waiting.get(id)?.(bitmap);
    waiting.delete(id);
  };
  worker.onerror = () => {
    failures = MOST_FAILURES;
    for (const resolve of waiting.values()) resolve(undefined);
  };
  return true;
}

/** Undefined if it cannot be decoded. */
export function decode(camera: number, { key, keyId, packet }: Packets): Promise<ImageBitmap | undefined> {
  if (!startDecoding()) return Promise.resolve(undefined);
  // Cut out, or the whole answer that they are part of would be copied.
  const order: Order = { id: ++sent, camera, keyId, key: key.slice(), packet: packet?.slice() };
  worker?.postMessage(order);
  return new Promise((resolve) => waiting.set(order.id, resolve));
}
