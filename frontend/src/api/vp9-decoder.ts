/** The worker. A picture is a key frame, or a packet that is predicted from a key frame alone. */

export interface Packets {
  readonly key: Uint8Array;
  /** The same for pictures that share a key frame. */
  readonly keyId: string;
  /** None if the picture is the key frame. */
  readonly packet?: Uint8Array;
}

export type Order = Packets & { readonly id: number; readonly camera: number };

export interface Answer {
  readonly id: number;
  readonly bitmap?: ImageBitmap;
}

const CONFIG: VideoDecoderConfig = {
  codec: "vp09.00.21.08",
  // A graphics card has few decoders, and may hold pictures back.
  hardwareAcceleration: "prefer-software",
  optimizeForLatency: true,
  colorSpace: { matrix: "smpte170m", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
};
const RGBA: VideoFrameCopyToOptions = { format: "RGBA" };
const MOST_DECODERS = 16;
const PATIENCE_MS = 3000;

/** Each camera has its own, which holds its key frame from one picture to the next. */
class Decoder {
  private keyId = "";
  private sent = 0;
  /** By timestamp. */
  private readonly waiting = new Map<number, { resolve: (frame: VideoFrame) => void; reject: () => void }>();
  private readonly decoder = new VideoDecoder({
    output: (frame) => {
      const waiter = this.waiting.get(frame.timestamp);
      this.waiting.delete(frame.timestamp);
      if (waiter) waiter.resolve(frame);
      else frame.close();
    },
    error: () => this.fail(),
  });

  constructor() {
    this.decoder.configure(CONFIG);
  }

  get isOpen(): boolean {
    return this.decoder.state !== "closed";
  }

  frameOf({ key, keyId, packet }: Packets): Promise<VideoFrame> {
    const timer = setTimeout(() => this.fail(), PATIENCE_MS);
    return new Promise<VideoFrame>((resolve, reject) => {
      if (keyId !== this.keyId || !packet) this.send("key", key);
      this.keyId = keyId;
      if (packet) this.send("delta", packet);
      this.waiting.set(this.sent, { resolve, reject: () => reject(new Error("The picture was not decoded.")) });
    }).finally(() => clearTimeout(timer));
  }

  private send(type: EncodedVideoChunkType, data: Uint8Array): void {
    this.decoder.decode(new EncodedVideoChunk({ type, data, timestamp: ++this.sent }));
  }

  private fail(): void {
    if (this.isOpen) this.decoder.close();
    for (const { reject } of this.waiting.values()) reject();
  }
}

const decoders: Decoder[] = [];
const spare: ImageData[] = [];

async function bitmapOf(order: Order): Promise<ImageBitmap> {
  const place = order.camera % MOST_DECODERS;
  const decoder = decoders[place]?.isOpen ? decoders[place] : (decoders[place] = new Decoder());
  const frame = await decoder.frameOf(order);
  const { displayWidth: width, displayHeight: height } = frame;
  try {
    // A browser that cannot convert while it copies would give the frame's own format.
    if (frame.allocationSize(RGBA) !== 4 * width * height) return await createImageBitmap(frame);
    // Chromium keeps far more memory for a bitmap that is made of the frame itself.
    const old = spare.pop();
    const pixels = old?.width === width && old.height === height ? old : new ImageData(width, height);
    await frame.copyTo(pixels.data, RGBA);
    return await createImageBitmap(pixels).finally(() => spare.push(pixels));
  } finally {
    frame.close();
  }
}

onmessage = async ({ data: order }: MessageEvent<Order>) => {
  const bitmap = await bitmapOf(order).catch(() => undefined);
  postMessage({ id: order.id, bitmap } satisfies Answer, { transfer: bitmap ? [bitmap] : [] });
};
