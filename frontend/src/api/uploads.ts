/** Sending files piece by piece. The server says how much of each it has, so any piece may be sent again. */

import { v5 as uuid } from "uuid";
import { statusOf } from "./errors";
import { send } from "./request";
import type { Schemas } from "./types";

export type Upload = Schemas["Upload"];

export interface ChosenFile {
  /** Within what was dropped or picked. */
  readonly path: string;
  readonly file: Blob & { readonly lastModified: number };
}

export interface UploadServer {
  /** The files that have arrived whole. */
  files(): Promise<Upload[]>;
  /** Gives the number of the file's bytes that the server has. */
  send(upload: Upload, offset: number, piece: Blob): Promise<number>;
}

export interface UploadProgress {
  readonly sent: number;
  readonly size: number;
  readonly filesLeft: number;
  /** The server cannot be reached, and is being tried again. */
  readonly stalled: boolean;
}

export const PIECE_BYTES = 4 * 2 ** 20;
const AT_ONCE = 3;
const RETRY_MS = 2000;
/** Long enough for a piece on a slow line; one that hangs is then sent again. */
const PIECE_TIMEOUT_MS = 180_000;

const describe = ({ path, file }: ChosenFile): Upload => ({
  path,
  size: file.size,
  modified: Math.max(Math.floor(file.lastModified), 0),
});
const keyOf = ({ path, size, modified }: Upload) => `${size} ${modified} ${path}`;

export async function upload(
  chosen: readonly ChosenFile[],
  server: UploadServer,
  report: (progress: UploadProgress) => void,
): Promise<void> {
  const arrived = new Set((await server.files()).map(keyOf));
  const waiting = chosen.filter((each) => !arrived.has(keyOf(describe(each)))).reverse();
  const sizeOf = (files: readonly ChosenFile[]) => files.reduce((sum, { file }) => sum + file.size, 0);
  let progress = {
    sent: sizeOf(chosen) - sizeOf(waiting),
    size: sizeOf(chosen),
    filesLeft: waiting.length,
    stalled: false,
  };
  let failed = false;
  const update = (change: Partial<UploadProgress>) => report((progress = { ...progress, ...change }));

  async function sendFrom(each: ChosenFile, offset: number): Promise<number> {
    // Read first, or a file that has gone from the disk would look like a server that cannot be reached.
    const bytes = await each.file
      .slice(offset, offset + PIECE_BYTES)
      .arrayBuffer()
      .catch(() => Promise.reject(new Error(`${each.path} can no longer be read. Choose it again.`)));
    for (;;) {
      try {
        return await server.send(describe(each), offset, new Blob([bytes]));
      } catch (error) {
        if (failed || ![0, 502, 503, 504].includes(statusOf(error))) throw error;
        update({ stalled: true });
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  async function sendFiles(): Promise<void> {
    for (let each = waiting.pop(); each; each = waiting.pop()) {
      let offset = 0;
      do {
        const received = await sendFrom(each, offset);
        if (failed) return;
        update({ sent: progress.sent + received - offset, stalled: false });
        offset = received;
      } while (offset < each.file.size);
      update({ filesLeft: progress.filesLeft - 1 });
    }
  }

  update({});
  await Promise.all(Array.from({ length: AT_ONCE }, sendFiles)).catch((error: unknown) => {
    failed = true;
    throw error;
  });
}

type Folder = `/api/projects/${number}/appearance-uploads/` | `/api/sequences/${number}/calibrating/uploads/`;
export type OnProgress = (share: number) => void;

/** Gives the number of the file's bytes that the server has. */
export async function sendPiece(
  address: `${Folder}${string}/` | `/api/imports/${number}/files/`,
  query: Partial<Upload> & { size: number; offset: number },
  piece: Blob,
): Promise<number> {
  const { response } = await send("put", address, {
    query,
    headers: { "Content-Type": "application/octet-stream" },
    // The schema has no word for bytes but "string".
    body: "",
    bodySerializer: () => piece,
    timeoutMs: PIECE_TIMEOUT_MS,
  });
  return Number(response.headers.get("Upload-Offset"));
}

/** Gives the upload's UUID. That is made from the file, so choosing the file again goes on where it stopped. */
export async function uploadOne(folder: Folder, file: File, onProgress: OnProgress): Promise<string> {
  if (!file.size) throw new Error(`${file.name} is empty.`);
  const chosen = { path: file.name, file };
  const id = uuid(keyOf(describe(chosen)), uuid.URL);
  const server: UploadServer = {
    files: () => Promise.resolve([]),
    send: ({ size }, offset, piece) => sendPiece(`${folder}${id}/`, { size, offset }, piece),
  };
  await upload([chosen], server, ({ sent, size }) => onProgress(sent / size));
  return id;
}
