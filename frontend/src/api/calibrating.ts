import { v4 as uuid } from "uuid";
import { get, patiently, post, put } from "./request";
import type { Schemas } from "./types";
import { uploadOne, type OnProgress } from "./uploads";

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

export function calibrating(id: number) {
  const C = `/api/sequences/${id}/calibrating/` as const;
  const upload = async (file: File, onProgress: OnProgress) => ({
    upload: await uploadOne(`${C}uploads/`, file, onProgress),
    name: file.name,
  });
  return {
    marks: () => get(`${C}marks/`),
    saveMarks: async (revision: number, marks: Marks) =>
      (await put(`${C}marks/`, { body: { revision, marks } })).revision,
    solve: (body: Marks) => post(`${C}solution/`, { body, ...patiently }),
    planAddress: `${C}plan/`,
    cloud: async () => (await get(`${C}cloud/`)).points,
    setReference: async (kind: "plan" | "cloud", base: number, file: File, onProgress: OnProgress) =>
      put(`${C}${kind}/`, { body: { ...(await upload(file, onProgress)), base }, ...patiently }),
    measureLens: async (
      board: Omit<Schemas["BoardVideoRequest"], "upload" | "name">,
      file: File,
      onProgress: OnProgress,
    ) => post(`${C}board/`, { body: { ...board, ...(await upload(file, onProgress)) }, ...patiently }),
    versions: () => get(`/api/sequences/${id}/calibrations/`),
    addVersion: (cameras: AnyCamera[], base: number): Promise<unknown> =>
      post(`/api/sequences/${id}/calibrations/`, { body: { cameras, base } }),
    slide: (cameras: AnyCamera[]) => post(`${C}slide/`, { body: { cameras }, ...patiently }),
    refitState: () => get(`${C}refit/`, patiently),
    refit: (calibration: number) => post(`${C}refit/`, { body: { id: uuid(), calibration }, ...patiently }),
    undoRefit: (refit: string, base: number) => post(`${C}refit/undo/`, { body: { refit, base }, ...patiently }),
    slideBack: (version: number) => get(`${C}back/`, { query: { version }, ...patiently }),
    goBack: (body: Schemas["GoingBackRequest"]) => post(`${C}back/`, { body, ...patiently }),
    site: () => get(`${C}site/`),
    saveSite: (body: Schemas["NewSiteRequest"]) => put(`${C}site/`, { body }),
    upload,
    tryGround: (body: GroundForm) => post(`${C}site/ground/`, { body, ...patiently }),
    groundSlide: (ground: string) => post(`${C}site/slide/`, { body: { ground } }),
    refinement: () => get(`${C}refinement/`),
    refine: (keep_clock?: string) => post(`${C}refinement/`, { body: { keep_clock } }),
  };
}

export type Server = ReturnType<typeof calibrating>;
