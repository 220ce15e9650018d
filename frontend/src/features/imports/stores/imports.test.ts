import { afterEach, expect, test, vi } from "vitest";
import { ApiError } from "../../../api/errors";
import type { Answers, Inspection, Upload } from "../../../api/imports";
import { carriedOver, NOTHING_SEEN } from "./carrying";
import { anchored, heldCamera, offsetsFromMarks } from "./offsets";
import { PIECE_BYTES, upload, type UploadProgress } from "./uploader";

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

test("a camera whose clock shows less at the marked moment started later", () => {
  const found = offsetsFromMarks({ A: 3, B: 10, C: 9.5 });
  expect(anchored(found, { A: 0, B: 0, C: 0, D: 1 }, null)).toEqual({ A: 7, B: 0, C: 0.5 });
  expect(anchored(found, { A: 2, B: 0, C: 0 }, "A")).toEqual({ A: 2, B: -5, C: -4.5 });
});

test("the most cameras that already agree keep their clocks, and in a tie the one whose pictures are the frames", () => {
  const stored = { A: 0, B: 0, C: 1, D: 0 };
  expect(heldCamera({ A: 2, B: 0, C: 1.01, D: 0 }, stored, "A", 0.04)).toBe("B");
  expect(heldCamera({ A: 2, B: 2, C: 1, D: 0 }, stored, "D", 0.04)).toBe("D");
  expect(heldCamera({ A: 2, B: 0 }, stored, "D", 0.04)).toBe("A");
});

test("answers follow their files into a folder, and what the user has unticked stays so", () => {
  const listing = (files: Record<string, string[]>) =>
    ({
      ...Object.fromEntries(Object.entries(files).map(([kind, paths]) => [kind, paths.map((path) => ({ path }))])),
      views: [{ name: "C1" }, { name: "C2" }],
    }) as Inspection;
  const first = carriedOver(
    {},
    NOTHING_SEEN,
    listing({ calibrations: ["a.xml"], labels: ["t.csv"], detections: ["d.csv"] }),
    false,
  );
  expect(first.answers).toMatchObject({ labels: "t.csv", detections: ["d.csv"] });
  const entered = { calibration: "a.xml", units: "cm", offset: { C2: 1, gone: 2 }, detections: [] } satisfies Answers;
  const files = { calibrations: ["hall/a.xml"], labels: ["hall/t.csv"], detections: ["hall/d.csv", "e.csv"] };
  expect(carriedOver(entered, first.seen, listing(files), false).answers).toEqual({
    calibration: "hall/a.xml",
    units: "cm",
    offset: { C2: 1 },
    detections: ["e.csv"],
  });
  const { answers } = carriedOver(
    entered,
    first.seen,
    listing({ ...files, calibrations: ["hall/a.xml", "b.xml"] }),
    false,
  );
  expect([answers.calibration, answers.units, answers.offset]).toEqual([undefined, undefined, { C2: 1 }]);
});
