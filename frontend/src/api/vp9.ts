/** Decodes the small copies. Each is a key frame, or a packet that is predicted from a key frame alone. */

export interface Packets {
  readonly key: Uint8Array;
  readonly packet: Uint8Array;
}

const CONFIG: VideoDecoderConfig = {
  codec: "vp09.00.21.08",
  // A graphics card has few decoders, and may hold pictures back.
  hardwareAcceleration: "prefer-software",
  optimizeForLatency: true,
  colorSpace: { matrix: "smpte170m", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
};
const MOST_DECODERS = 16;
const PATIENCE_MS = 3000;
const MOST_FAILURES = 3;

/** In a row. A decoder can also fail just once, as when the browser takes it from a tab in the background. */
let failures = 0;
const decoders: Decoder[] = [];

/** A page that came by plain HTTP from another machine has no decoder. */
export const canDecode = () => typeof VideoDecoder !== "undefined" && failures < MOST_FAILURES;

/** Each camera keeps its decoder, which holds its key frame from one picture to the next. */
export async function decode(camera: number, packets: Packets): Promise<ImageBitmap> {
  const place = camera % MOST_DECODERS;
  const decoder = decoders[place]?.open ? decoders[place] : (decoders[place] = new Decoder());
  const frame = await decoder.frameOf(packets);
  return createImageBitmap(frame).finally(() => frame.close());
}

class Decoder {
  open = true;
  private key: Uint8Array | undefined;
  private sent = 0;
  /** By timestamp. */
  private readonly waiting = new Map<number, { resolve: (frame: VideoFrame) => void; reject: () => void }>();
  private readonly decoder = new VideoDecoder({
    output: (frame) => {
      const waiter = this.waiting.get(frame.timestamp);
      this.waiting.delete(frame.timestamp);
      failures = 0;
      if (waiter) waiter.resolve(frame);
      else frame.close();
    },
    error: () => this.fail(),
  });

  constructor() {
    this.decoder.configure(CONFIG);
  }

  frameOf({ key, packet }: Packets): Promise<VideoFrame> {
    const timer = setTimeout(() => this.fail(), PATIENCE_MS);
    return new Promise<VideoFrame>((resolve, reject) => {
      if (key !== this.key || packet === key) this.send("key", (this.key = key));
      if (packet !== key) this.send("delta", packet);
      this.waiting.set(this.sent, { resolve, reject: () => reject(new Error("The picture was not decoded.")) });
    }).finally(() => clearTimeout(timer));
  }

  private send(type: EncodedVideoChunkType, data: Uint8Array): void {
    this.decoder.decode(new EncodedVideoChunk({ type, data, timestamp: ++this.sent }));
  }

  private fail(): void {
    if (!this.open) return;
    this.open = false;
    failures++;
    if (this.decoder.state !== "closed") this.decoder.close();
    for (const { reject } of this.waiting.values()) reject();
  }
}
