/** Planning, freezing and exporting releases, and their leaderboards. */

import { get, post, remove } from "./request";
import type { Schemas } from "./types";

export type Plan = Schemas["ReleasePlanRequest"];
export type DatasetCard = Schemas["DatasetCardRequest"];
export type PlanCounts = Schemas["PlanCounts"];
export type Part = Schemas["ReleasePart"];
export type Findings = Schemas["Findings"];
export type WorkOverview = Schemas["WorkOverview"];
export type Release = Schemas["Release"];
export type ReleaseDetail = Schemas["ReleaseDetail"];
export type ExportFormat = Schemas["ExportFormat"];
export type ExportOptions = Schemas["ExportOptionsRequest"];
export type FinishedExport = Schemas["FinishedExport"];
export type SequenceChange = Schemas["SequenceChange"];
export type Entry = Schemas["LeaderboardEntry"];

export const releases = {
  formats: () => get("/api/export-formats/"),
  overview: (sequence: number) => get(`/api/sequences/${sequence}/work-overview/`),
  counts: (project: number, body: Plan) => post(`/api/projects/${project}/release-counts/`, { body }),
  check: (project: number, body: Plan) => post(`/api/projects/${project}/release-checks/`, { body }),
  list: (project: number) => get(`/api/projects/${project}/releases/`),
  freeze: (project: number, body: Schemas["FreezeRequest"]) => post(`/api/projects/${project}/releases/`, { body }),
  detail: (id: number) => get(`/api/releases/${id}/`),
  statistics: (id: number) => get(`/api/releases/${id}/statistics/`),
  difference: (release: number, earlier: number) => get(`/api/releases/${release}/difference/${earlier}/`),
  jobs: (id: number) => get(`/api/releases/${id}/jobs/`),
  exports: (id: number) => get(`/api/releases/${id}/exports/`),
  startExport: (id: number, body: ExportOptions) => post(`/api/releases/${id}/exports/`, { body }),
  startVideo: (id: number, body: Schemas["PreviewVideoRequest"]) => post(`/api/releases/${id}/videos/`, { body }),
  removeExport: (release: number, export_id: number) => remove(`/api/releases/${release}/exports/${export_id}/`),
  entries: (id: number) => get(`/api/releases/${id}/entries/`),
  /** The form has a `split`, `files`, and perhaps a `name`. */
  addEntry: (id: number, form: FormData) =>
    post(`/api/releases/${id}/entries/`, { body: { split: "", files: [] }, bodySerializer: () => form }),
  removeEntry: (release: number, entry: number) => remove(`/api/releases/${release}/entries/${entry}/`),
};

export const chartAddress = (release: number, chart: string) => `/api/releases/${release}/charts/${chart}/`;
export const fileAddress = (release: number, finished: number, index: number) =>
  `/api/releases/${release}/exports/${finished}/files/${index}/`;
