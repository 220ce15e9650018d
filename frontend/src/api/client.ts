import createClient from "openapi-fetch";
import type { Cuboid } from "../geometry/cuboid";
import { Ground } from "../geometry/ground";
import { ApiError } from "./errors";
import type { paths } from "./schema";
import type {
  ExportRequest,
  Job,
  Labelling,
  LabelServer,
  Member,
  PictureSource,
  RunRequest,
  Sequence,
  Terrain,
} from "./types";

/** A request that hangs would hold up every save behind it. Sending an operation again is always safe. */
const TIMEOUT_MS = 30_000;

/** Read each time, since signing in again in another tab changes it. */
export const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

export const client = createClient<paths>({
  fetch(request) {
    request.headers.set("X-CSRFToken", csrfToken());
    return fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  },
});

/** In place of the client's own timeout, since unpacking or indexing takes as long as it takes. */
export const patiently = (timeoutMs?: number) => ({
  fetch(request: Request) {
    request.headers.set("X-CSRFToken", csrfToken());
    return fetch(request, { signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : null });
  },
});

export async function answer<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return data as T;
  const detail = error instanceof Object && "detail" in error && typeof error.detail === "string" ? error.detail : "";
  const sentence = detail.replace(/\.?$/, ".");
  throw new ApiError(response.status, detail ? sentence : `The server answered with error ${response.status}.`);
}

async function decoded(file: unknown): Promise<ImageBitmap | null> {
  const blob = await file;
  // Asking a form's file for its size would hold up the page while another process answers.
  return blob instanceof Blob ? createImageBitmap(blob) : null;
}

export const S = "/api/sequences/{sequence_id}/";
export const of = (sequence_id: number) => ({ params: { path: { sequence_id } } });
export const P = "/api/projects/{project_id}/";
export const ofProject = (project_id: number) => ({ params: { path: { project_id } } });

export async function groundOf(sequence_id: number, { key, level, relief }: Terrain): Promise<Ground> {
  if (!relief) return new Ground(level);
  const request = client.GET(`${S}grounds/{key}/`, { params: { path: { sequence_id, key } }, parseAs: "arrayBuffer" });
  return new Ground(level, { ...relief, heights_mm: new Int32Array(await answer(request)) });
}

export const api = {
  me: () => answer(client.GET("/api/me/")),
  projects: () => answer(client.GET("/api/projects/")),
  labelling: (id: number) => answer(client.GET(`${P}labelling/`, ofProject(id))),
  setLabelling: (id: number, body: Labelling) => answer(client.PUT(`${P}labelling/`, { ...ofProject(id), body })),
  members: (id: number) => answer(client.GET(`${P}members/`, ofProject(id))),
  setMember: (id: number, body: Member) => answer(client.PUT(`${P}members/`, { ...ofProject(id), body })),
  progress: () => answer(client.GET("/api/progress/")),
  allJobs: () => answer(client.GET("/api/jobs/")),
  history: (sequence_id: number, identity: string) =>
    answer(client.GET(`${S}tracks/{identity}/history/`, { params: { path: { sequence_id, identity } } })),
  deletedTracks: (sequence_id: number, query: { identity?: string; number?: string } = {}) =>
    answer(client.GET(`${S}deleted-tracks/`, { params: { path: { sequence_id }, query } })),
  restorePreview: (sequence_id: number, identity: string, revision: number) =>
    answer(
      client.GET(`${S}tracks/{identity}/restore-preview/`, {
        params: { path: { sequence_id, identity }, query: { revision } },
      }),
    ),
  ground: (id: number) => decoded(answer(client.GET(`${S}ground/`, { ...of(id), parseAs: "blob" }))),
  sequences: () => answer(client.GET("/api/sequences/")),
  async sequence(id: number): Promise<Sequence> {
    const sequence = await answer(client.GET(S, of(id)));
    return { ...sequence, surface: await groundOf(id, sequence.terrain) };
  },
  runOptions: (id: number) => answer(client.GET(`${S}run-options/`, of(id))),
  estimateRun: (id: number, body: RunRequest) => answer(client.POST(`${S}run-estimates/`, { ...of(id), body })),
  startRun: (id: number, body: RunRequest) => answer(client.POST(`${S}runs/`, { ...of(id), body })),
  startFineTuning: (id: number) => answer(client.POST(`${S}fine-tunings/`, of(id))),
  startExport: (id: number, body: ExportRequest) => answer(client.POST(`${S}exports/`, { ...of(id), body })),
  jobs: (id: number) => answer(client.GET(`${S}jobs/`, of(id))),
  cancelJob: (job_id: Job["id"]) => answer(client.POST("/api/jobs/{job_id}/cancel/", { params: { path: { job_id } } })),
};

export function labelServer(sequence_id: number): LabelServer {
  const asking = <Query>(query: Query) => ({ params: { path: { sequence_id }, query } });
  return {
    send: (body) => answer(client.POST(`${S}operations/`, { ...of(sequence_id), body })),
    log: (after) => answer(client.GET(`${S}operations/`, asking({ after, brief: true }))),
    outline: (at_least) => answer(client.GET(`${S}outline/`, asking({ at_least }))),
    tracks: ({ first, last }, identity) =>
      answer(client.GET(`${S}tracks/`, asking({ first, last, identity, every_segment: Boolean(identity) }))),
    notes: () => answer(client.GET(`${S}notes/`, of(sequence_id))),
    snap: (frame, cuboid, label) =>
      answer(client.POST(`${S}snap/`, { ...of(sequence_id), body: { frame, cuboid, label } })),
    follow: (identity, frame) => answer(client.POST(`${S}follow/`, { ...of(sequence_id), body: { identity, frame } })),
  };
}

export function pictureSource(sequence_id: number): PictureSource {
  return {
    async previews(frame, cameras) {
      const params = { path: { sequence_id, frame }, query: { camera: [...cameras] } };
      const request = client.GET(`${S}previews/{frame}/`, { params, parseAs: "stream" });
      await answer(request);
      const { response } = await request;
      const [files, unreadable] = [await response.formData(), response.headers.get("Unreadable-Cameras")?.split(",")];
      return Promise.all(
        cameras
          .map(String)
          .map(async (camera) => (unreadable?.includes(camera) ? "failed" : decoded(files.get(camera)))),
      );
    },
    sharp(frame, camera, width) {
      const params = { path: { sequence_id, camera, frame }, query: { width } };
      return decoded(answer(client.GET(`${S}pictures/{camera}/{frame}/`, { params, parseAs: "blob" })));
    },
  };
}

export function cropAddress(sequence: number, camera: number, frame: number, { x, y, z, height }: Cuboid): string {
  const query = new URLSearchParams(
    Object.entries({ x, y, z, height }).map(([name, metres]) => [name, metres.toFixed(2)]),
  );
  return `/api/sequences/${sequence}/crops/${camera}/${frame}/?${query.toString()}`;
}
