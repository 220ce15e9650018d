/** A sequence's pictures. Small copies come as packets of video where they can, and otherwise as JPEGs. */

import { download, send } from "./request";
import type { LoadedPicture, PictureSource } from "./types";
import { decode, startDecoding } from "./vp9";
import type { Packets } from "./vp9-decoder";

/** The most that the API gives in one answer. */
const MOST_PICTURES = 512;
const BATCHES_KEPT = 8;

/** Null: the camera has no picture of that frame. Undefined: the picture is in no chunk yet. */
type Copy = Packets | null | undefined;

interface Batch {
  readonly frames: readonly number[];
  readonly cameras: readonly number[];
  /** By camera and then by frame, in the order of those. */
  readonly copies: Promise<Copy[][]>;
}

/** Asking a form's file for its size would hold up the page while another process answers. */
const decoded = (file: unknown) => (file instanceof Blob ? createImageBitmap(file) : null);

/** A camera without a picture of that frame answers with no content. */
export const picture = async (request: Promise<{ file: Blob }>) => decoded((await request).file);

let answers = 0;

/** A line of JSON, and then the packets. */
function copiesIn(bytes: Uint8Array): Copy[][] {
  const answer = ++answers;
  let end = bytes.indexOf(10) + 1;
  const header = new TextDecoder().decode(bytes.subarray(0, end));
  const { sizes, pictures } = JSON.parse(header) as { sizes: number[]; pictures: (number[] | null)[][] };
  const packets = sizes.map((size) => bytes.subarray(end, (end += size)));
  return pictures.map((ofCamera) =>
    ofCamera.map((places) => {
      const [key, packet] = places?.map((place) => packets[place]) ?? [];
      const keyId = `${answer}/${places?.[0]}`;
      return places && key && { key, keyId, packet: packet === key ? undefined : packet };
    }),
  );
}

/** It keeps what it has fetched, so a new calibration needs a new one. */
export function pictureSource(sequence: number): PictureSource {
  let batches: readonly Batch[] = [];
  const batchWith = (frame: number, cameras: readonly number[]) =>
    batches.find((batch) => batch.frames.includes(frame) && cameras.every((each) => batch.cameras.includes(each)));

  function fetchBatch(frame: number, also: number[], cameras: readonly number[]): Batch {
    const options = { query: { camera: [...cameras], also }, parseAs: "arrayBuffer" as const };
    const copies = send("get", `/api/sequences/${sequence}/chunks/${frame}/`, options).then(({ data }) =>
      copiesIn(new Uint8Array(data as unknown as ArrayBuffer)),
    );
    const batch = { frames: [frame, ...also], cameras, copies };
    batches = [batch, ...batches].slice(0, BATCHES_KEPT);
    copies.catch(() => (batches = batches.filter((each) => each !== batch)));
    return batch;
  }

  async function fromChunks(frame: number, cameras: readonly number[]) {
    const batch = batchWith(frame, cameras) ?? fetchBatch(frame, [], cameras);
    const copies = await batch.copies;
    return Promise.all(
      cameras.map(async (camera) => {
        const copy = copies[batch.cameras.indexOf(camera)]?.[batch.frames.indexOf(frame)];
        return copy && decode(camera, copy);
      }),
    );
  }

  async function fromJpegs(frame: number, cameras: readonly number[]): Promise<LoadedPicture[]> {
    const options = { query: { camera: [...cameras] }, parseAs: "stream" as const };
    const { response } = await send("get", `/api/sequences/${sequence}/previews/${frame}/`, options);
    const [files, unreadable] = [await response.formData(), response.headers.get("Unreadable-Cameras")?.split(",")];
    return Promise.all(
      cameras.map(String).map(async (camera) => (unreadable?.includes(camera) ? "failed" : decoded(files.get(camera)))),
    );
  }

  return {
    async previews(frame, cameras) {
      const found = startDecoding() ? await fromChunks(frame, cameras) : [];
      const lacking = cameras.filter((_, index) => found[index] === undefined);
      if (lacking.length === cameras.length) return fromJpegs(frame, cameras);
      const rest = lacking.length > 0 ? await fromJpegs(frame, lacking).catch(() => []) : [];
      return cameras.map((camera, index) => {
        const picture = lacking.includes(camera) ? rest[lacking.indexOf(camera)] : found[index];
        return picture === undefined ? "failed" : picture;
      });
    },
    prefetch(frames, cameras) {
      const next = [...new Set(frames)].slice(0, MOST_PICTURES / cameras.length);
      const [first, ...also] = next.filter((frame) => !batchWith(frame, cameras));
      // Not before it is needed, so that each request is for many frames.
      if (startDecoding() && first !== undefined && next.indexOf(first) <= next.length / 3)
        fetchBatch(first, also, cameras);
    },
    sharp: (frame, camera, width) =>
      picture(download(`/api/sequences/${sequence}/pictures/${camera}/${frame}/`, { width })),
  };
}
