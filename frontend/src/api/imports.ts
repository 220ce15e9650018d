import { download, get, patiently, post, put, remove } from "./request";
import type { Schemas } from "./types";
import { sendPiece, upload, type ChosenFile, type UploadProgress, type UploadServer } from "./uploads";

export type Import = Schemas["Import"];
export type Answers = Schemas["AnswersRequest"];
export type Inspection = Schemas["Inspection"];
export type Question = Schemas["Question"];
export type FoundView = Schemas["FoundView"];
export type Preview = Schemas["Preview"];
export type PreviewView = Schemas["PreviewView"];
export type Clock = Schemas["Clock"];
export type Setup = Schemas["Setup"];
/** Seconds, by camera. */
export type Offsets = Readonly<Record<string, number>>;

/** A recording's picture nearest to `time` on its own clock, or `step` pictures on. */
export interface MomentQuery {
  readonly recording: string;
  readonly time: number;
  readonly step: number;
  readonly width: number;
}

export interface Moment {
  readonly picture: Blob;
  readonly number: number;
  readonly time: number;
}

function momentOf({ file: picture, headers }: { file: Blob; headers: Headers }): Moment {
  return { picture, number: Number(headers.get("Picture-Number")), time: Number(headers.get("Picture-Time")) };
}

export const imports = {
  unfinished: (project: number) => get(`/api/projects/${project}/imports/`),
  begin: (project: number, body: Schemas["BeginningRequest"]) => post(`/api/projects/${project}/imports/`, { body }),
  serverFolders: (project: number, path?: string) =>
    get(`/api/projects/${project}/server-folders/`, { query: { path } }),
  get: (id: number) => get(`/api/imports/${id}/`),
  setUploading: (id: number, uploading: boolean) => put(`/api/imports/${id}/`, { body: { uploading }, ...patiently }),
  discard: (id: number) => remove(`/api/imports/${id}/`, patiently),
  upload(id: number, chosen: readonly ChosenFile[], report: (progress: UploadProgress) => void) {
    const server: UploadServer = {
      files: () => get(`/api/imports/${id}/files/`, patiently),
      send: (file, offset, piece) => sendPiece(`/api/imports/${id}/files/`, { ...file, offset }, piece),
    };
    return upload(chosen, server, report);
  },
  inspect: (id: number, body: Answers) => post(`/api/imports/${id}/inspection/`, { body, ...patiently }),
  moment: (id: number, query: MomentQuery & { fps?: number }) =>
    download(`/api/imports/${id}/moment/`, query).then(momentOf),
  offsetsBySound: async (id: number, body: Answers) =>
    (await post(`/api/imports/${id}/sound-offsets/`, { body, ...patiently })).offsets,
  finish: (id: number, name: string, answers: Answers, base?: number) =>
    post(`/api/imports/${id}/finish/`, { body: { name, answers, base }, ...patiently }),
};

export const setup = {
  get: (id: number) => get(`/api/sequences/${id}/setup/`),
  moment: (sequence: number, query: MomentQuery) =>
    download(`/api/sequences/${sequence}/moment/`, query).then(momentOf),
  offsetsBySound: async (id: number) => (await post(`/api/sequences/${id}/sound-offsets/`, patiently)).offsets,
  saveOffsets: (id: number, offsets: Offsets, base: number) =>
    post(`/api/sequences/${id}/offsets/`, { body: { offsets, base } }),
};
