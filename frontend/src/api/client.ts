import { isWide, type Cuboid } from "../geometry/cuboid";
import { Ground } from "../geometry/ground";
import { ApiError } from "./errors";
import { picture } from "./pictures";
import { download, get, post, put } from "./request";
import type {
  BoxSource,
  CandidateSource,
  ExportRequest,
  Job,
  Labelling,
  LabelServer,
  Member,
  Project,
  RunRequest,
  Sequence,
  Terrain,
} from "./types";

export async function groundOf(sequence: number, { key, level, relief }: Terrain): Promise<Ground> {
  if (!relief) return new Ground(level);
  const { file } = await download(`/api/sequences/${sequence}/grounds/${key}/`);
  return new Ground(level, { ...relief, heights_mm: new Int32Array(await file.arrayBuffer()) });
}

export const api = {
  me: () => get("/api/me/"),
  projects: () => get("/api/projects/"),
  async project(id: number): Promise<Project> {
    const project = (await api.projects()).find((each) => each.id === id);
    if (!project) throw new ApiError(404, "There is no such project.");
    return project;
  },
  labelling: (id: number) => get(`/api/projects/${id}/labelling/`),
  setLabelling: (id: number, body: Labelling) => put(`/api/projects/${id}/labelling/`, { body }),
  members: (id: number) => get(`/api/projects/${id}/members/`),
  setMember: (id: number, body: Member) => put(`/api/projects/${id}/members/`, { body }),
  progress: () => get("/api/progress/"),
  allJobs: () => get("/api/jobs/"),
  history: (sequence: number, identity: string) => get(`/api/sequences/${sequence}/tracks/${identity}/history/`),
  deletedTracks: (sequence: number, query: { identity?: string; number?: string } = {}) =>
    get(`/api/sequences/${sequence}/deleted-tracks/`, { query }),
  restorePreview: (sequence: number, identity: string, revision: number) =>
    get(`/api/sequences/${sequence}/tracks/${identity}/restore-preview/`, { query: { revision } }),
  ground: (id: number) => picture(download(`/api/sequences/${id}/ground/`)),
  sequences: () => get("/api/sequences/"),
  async sequence(id: number): Promise<Sequence> {
    const sequence = await get(`/api/sequences/${id}/`);
    return { ...sequence, surface: await groundOf(id, sequence.terrain) };
  },
  detectionSets: (id: number) => get(`/api/sequences/${id}/detection-sets/`),
  runOptions: (id: number) => get(`/api/sequences/${id}/run-options/`),
  estimateRun: (id: number, body: RunRequest) => post(`/api/sequences/${id}/run-estimates/`, { body }),
  startRun: (id: number, body: RunRequest) => post(`/api/sequences/${id}/runs/`, { body }),
  startFineTuning: (id: number) => post(`/api/sequences/${id}/fine-tunings/`),
  startExport: (id: number, body: ExportRequest) => post(`/api/sequences/${id}/exports/`, { body }),
  jobs: (id: number) => get(`/api/sequences/${id}/jobs/`),
  cancelJob: (job: Job["id"]) => post(`/api/jobs/${job}/cancel/`),
};

export function labelServer(sequence: number): LabelServer {
  return {
    send: (body) => post(`/api/sequences/${sequence}/operations/`, { body }),
    log: (after) => get(`/api/sequences/${sequence}/operations/`, { query: { after, brief: true } }),
    outline: (at_least) => get(`/api/sequences/${sequence}/outline/`, { query: { at_least } }),
    tracks: ({ first, last }, identity, background) =>
      get(`/api/sequences/${sequence}/tracks/`, {
        query: { first, last, identity, background, every_segment: Boolean(identity) },
      }),
    notes: () => get(`/api/sequences/${sequence}/notes/`),
    snap: (frame, cuboid, label, resize) =>
      post(`/api/sequences/${sequence}/snap/`, { body: { frame, cuboid, label, resize } }),
    follow: (identity, frame) => post(`/api/sequences/${sequence}/follow/`, { body: { identity, frame } }),
    sweep: ({ first, last }) => get(`/api/sequences/${sequence}/sweep/`, { query: { first, last } }),
  };
}

export function boxSource(sequence: number): BoxSource {
  return ({ first, last }, detection_set) =>
    get(`/api/sequences/${sequence}/detections/`, { query: { first, last, detection_set } });
}

export function candidateSource(sequence: number): CandidateSource {
  return ({ first, last }) => get(`/api/sequences/${sequence}/candidates/`, { query: { first, last } });
}

export const boxesAddress = (sequence: number, set: number) => `/api/sequences/${sequence}/detection-sets/${set}/csv/`;

export function cropAddress(sequence: number, camera: number, frame: number, cuboid: Cuboid): string {
  const { x, y, z, length, width, height, yaw } = cuboid;
  const fields = { x, y, z, height, ...(isWide(cuboid) && { length, width, yaw }) };
  const query = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, value.toFixed(2)]));
  return `/api/sequences/${sequence}/crops/${camera}/${frame}/?${query.toString()}`;
}
