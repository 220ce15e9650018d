import { afterEach, expect, test, vi } from "vitest";
import { ApiError } from "./errors";
import { PIECE_BYTES, upload, uploadOne, type Upload, type UploadProgress } from "./uploads";

const send = vi.hoisted(() => vi.fn());
vi.mock("./request", () => ({ send }));

const chosen = (path: string, size: number) => ({
  path,
  file: new File([new Uint8Array(size)], path, { lastModified: 5 }),
});

function serverWith(received: Record<string, number>, whole: Upload[] = []) {
  const send = vi.fn(({ path }: Upload, offset: number, piece: Blob) =>
    Promise.resolve((received[path] = (received[path] ?? 0) + (offset === (received[path] ?? 0) ? piece.size : 0))),
  );
  return { received, send, files: () => Promise.resolve(whole) };
}

afterEach(() => vi.useRealTimers());

test("only what is missing is sent", async () => {
  const size = 3 * PIECE_BYTES + 1;
  const server = serverWith({ half: 2 * PIECE_BYTES }, [{ path: "done", size: 7, modified: 5 }]);
  const reports: UploadProgress[] = [];
  await upload([chosen("done", 7), chosen("half", size), chosen("empty", 0)], server, (each) => reports.push(each));
  expect(server.received).toEqual({ half: size, empty: 0 });
  const offsets = server.send.mock.calls.filter(([{ path }]) => path === "half").map(([, offset]) => offset);
  expect(offsets).toEqual([0, 2 * PIECE_BYTES, 3 * PIECE_BYTES]);
  expect(reports.at(-1)).toEqual({ sent: size + 7, size: size + 7, filesLeft: 0, stalled: false });
});

test("a lost connection is waited out, and a refusal is not", async () => {
  vi.useFakeTimers();
  const server = serverWith({});
  server.send.mockRejectedValueOnce(new ApiError(0, "The server cannot be reached."));
  await upload([chosen("a", 3)], server, ({ stalled }) => stalled && void vi.runAllTimersAsync());
  expect(server.received).toEqual({ a: 3 });
  server.send.mockRejectedValue(new ApiError(400, "Too large."));
  await expect(upload([chosen("b", 3)], server, () => undefined)).rejects.toThrow("Too large.");
});

test("a single file that is chosen again goes on where it stopped, and a changed one does not", async () => {
  const size = 3 * PIECE_BYTES;
  const received = new Map<string, number>();
  async function offsetsSent(lastModified: number, failsAt = Infinity) {
    const offsets: number[] = [];
    const file = new File([new Uint8Array(size)], "plan.png", { lastModified });
    send.mockImplementation((_, address: string, { query: { offset } }: { query: { offset: number } }) => {
      if (offset === failsAt) return Promise.reject(new ApiError(401, "Signed out."));
      offsets.push(offset / PIECE_BYTES);
      received.set(address, Math.max(received.get(address) ?? 0, offset + PIECE_BYTES));
      const headers = { "Upload-Offset": String(received.get(address)) };
      return Promise.resolve({ response: new Response(null, { status: 204, headers }) });
    });
    await uploadOne("/api/sequences/1/calibrating/uploads/", file, vi.fn()).catch(vi.fn());
    return offsets;
  }
  expect(await offsetsSent(5, 2 * PIECE_BYTES)).toEqual([0, 1]);
  expect(await offsetsSent(5)).toEqual([0, 2]);
  expect(await offsetsSent(6)).toEqual([0, 1, 2]);
});
