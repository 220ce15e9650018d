import { v4 as uuid } from "uuid";
import { answer, client, of, patiently, S } from "./client";
import type { components } from "./schema";
import { uploadOne } from "./uploads";

type Schemas = components["schemas"];

export type Marks = Schemas["Marks"];
export type Point = Schemas["MarkedPoint"];
export type Line = Schemas["MarkedLine"];
export type Setting = Schemas["CameraSetting"];
export type StoredMarks = Schemas["Worksheet"];
export type Solution = Schemas["SolvedRig"];
export type Verdict = Schemas["CameraVerdict"];
export type AnyCamera = Schemas["AnyCamera"];
export type Version = Schemas["Version"];
export type Slide = Schemas["Slide"];
export type Disagreement = Schemas["RigDisagreement"];
export type SiteState = Schemas["Site"];
export type GroundForm = Schemas["GroundFileRequest"];

const C = `${S}calibrating/` as const;

async function sent(sequence_id: number, file: File, onProgress: (share: number) => void) {
  const upload = await uploadOne(file, onProgress, (upload, query, body) =>
    client.PUT(`${C}uploads/{upload}/`, { params: { path: { sequence_id, upload }, query }, ...body }),
  );
  return { upload, name: file.name };
}

export function calibrating(id: number) {
  const slowly = { ...of(id), ...patiently() };
  return {
    marks: () => answer(client.GET(`${C}marks/`, of(id))),
    saveMarks: async (revision: number, marks: Marks) =>
      (await answer(client.PUT(`${C}marks/`, { ...of(id), body: { revision, marks } }))).revision,
    solve: (body: Marks) => answer(client.POST(`${C}solution/`, { ...slowly, body })),
    planAddress: `/api/sequences/${id}/calibrating/plan/`,
    cloud: async () => (await answer(client.GET(`${C}cloud/`, of(id)))).points,
    setReference: async (kind: "plan" | "cloud", base: number, file: File, onProgress: (share: number) => void) =>
      answer(client.PUT(`${C}${kind}/`, { ...slowly, body: { ...(await sent(id, file, onProgress)), base } })),
    measureLens: async (
      board: Omit<Schemas["BoardVideoRequest"], "upload" | "name">,
      file: File,
      onProgress: (share: number) => void,
    ) => answer(client.POST(`${C}board/`, { ...slowly, body: { ...board, ...(await sent(id, file, onProgress)) } })),
    versions: () => answer(client.GET(`${S}calibrations/`, of(id))),
    addVersion: (cameras: AnyCamera[], base: number): Promise<unknown> =>
      answer(client.POST(`${S}calibrations/`, { ...of(id), body: { cameras, base } })),
    slide: (cameras: AnyCamera[]) => answer(client.POST(`${C}slide/`, { ...slowly, body: { cameras } })),
    refitState: () => answer(client.GET(`${C}refit/`, slowly)),
    refit: (calibration: number) => answer(client.POST(`${C}refit/`, { ...slowly, body: { id: uuid(), calibration } })),
    undoRefit: (refit: string, base: number) =>
      answer(client.POST(`${C}refit/undo/`, { ...slowly, body: { refit, base } })),
    slideBack: (version: number) =>
      answer(client.GET(`${C}back/`, { ...slowly, params: { ...slowly.params, query: { version } } })),
    goBack: (body: Schemas["GoingBackRequest"]) => answer(client.POST(`${C}back/`, { ...slowly, body })),
    site: () => answer(client.GET(`${C}site/`, of(id))),
    saveSite: (body: Schemas["NewSiteRequest"]) => answer(client.PUT(`${C}site/`, { ...of(id), body })),
    upload: (file: File, onProgress: (share: number) => void) => sent(id, file, onProgress),
    tryGround: (body: GroundForm) => answer(client.POST(`${C}site/ground/`, { ...slowly, body })),
    groundSlide: (ground: string) => answer(client.POST(`${C}site/slide/`, { ...of(id), body: { ground } })),
    refinement: () => answer(client.GET(`${C}refinement/`, of(id))),
    refine: (keep_clock?: string) => answer(client.POST(`${C}refinement/`, { ...of(id), body: { keep_clock } })),
  };
}

export type Server = ReturnType<typeof calibrating>;
