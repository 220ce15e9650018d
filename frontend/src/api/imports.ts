import { answer, client, of, ofProject, P, patiently, S } from "./client";
import type { components } from "./schema";
import { sendPiece, upload, type ChosenFile, type UploadProgress, type UploadServer } from "./uploads";

type Schemas = components["schemas"];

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

const I = "/api/imports/{import_id}/";
const ofImport = (import_id: number) => ({ params: { path: { import_id } } });

async function momentOf(request: Promise<{ data?: Blob; error?: unknown; response: Response }>): Promise<Moment> {
  const picture = await answer(request);
  const { headers } = (await request).response;
  return { picture, number: Number(headers.get("Picture-Number")), time: Number(headers.get("Picture-Time")) };
}

export const imports = {
  unfinished: (project: number) => answer(client.GET(`${P}imports/`, ofProject(project))),
  begin: (project: number, body: Schemas["BeginningRequest"]) =>
    answer(client.POST(`${P}imports/`, { ...ofProject(project), body })),
  serverFolders: (project_id: number, path?: string) =>
    answer(client.GET(`${P}server-folders/`, { params: { path: { project_id }, query: { path } } })),
  get: (id: number) => answer(client.GET(I, ofImport(id))),
  setUploading: (id: number, uploading: boolean) =>
    answer(client.PUT(I, { ...ofImport(id), ...patiently(), body: { uploading } })),
  discard: (id: number) => answer(client.DELETE(I, { ...ofImport(id), ...patiently() })),
  upload(import_id: number, chosen: readonly ChosenFile[], report: (progress: UploadProgress) => void) {
    const server: UploadServer = {
      files: () => answer(client.GET(`${I}files/`, { ...ofImport(import_id), ...patiently() })),
      send: (file, offset, piece) =>
        sendPiece(piece, (body) =>
          client.PUT(`${I}files/`, { params: { path: { import_id }, query: { ...file, offset } }, ...body }),
        ),
    };
    return upload(chosen, server, report);
  },
  inspect: (id: number, body: Answers) =>
    answer(client.POST(`${I}inspection/`, { ...ofImport(id), ...patiently(), body })),
  moment: (import_id: number, query: MomentQuery & { fps?: number }) =>
    momentOf(client.GET(`${I}moment/`, { params: { path: { import_id }, query }, parseAs: "blob" })),
  offsetsBySound: async (id: number, body: Answers) =>
    (await answer(client.POST(`${I}sound-offsets/`, { ...ofImport(id), ...patiently(), body }))).offsets,
  finish: (id: number, name: string, answers: Answers, base?: number) =>
    answer(client.POST(`${I}finish/`, { ...ofImport(id), ...patiently(), body: { name, answers, base } })),
};

export const setup = {
  get: (id: number) => answer(client.GET(`${S}setup/`, of(id))),
  moment: (sequence_id: number, query: MomentQuery) =>
    momentOf(client.GET(`${S}moment/`, { params: { path: { sequence_id }, query }, parseAs: "blob" })),
  offsetsBySound: async (id: number) =>
    (await answer(client.POST(`${S}sound-offsets/`, { ...of(id), ...patiently() }))).offsets,
  saveOffsets: (id: number, offsets: Offsets, base: number) =>
    answer(client.POST(`${S}offsets/`, { ...of(id), body: { offsets, base } })),
};
