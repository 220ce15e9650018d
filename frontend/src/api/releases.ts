/** Planning, freezing and exporting releases, and their leaderboards. */

import { answer, client, of, ofProject, P, S } from "./client";
import type { components } from "./schema";

type Schemas = components["schemas"];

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

const R = "/api/releases/{release_id}/";
const ofRelease = (release_id: number) => ({ params: { path: { release_id } } });

export const releases = {
  formats: () => answer(client.GET("/api/export-formats/")),
  overview: (sequence: number) => answer(client.GET(`${S}work-overview/`, of(sequence))),
  counts: (project: number, body: Plan) => answer(client.POST(`${P}release-counts/`, { ...ofProject(project), body })),
  check: (project: number, body: Plan) => answer(client.POST(`${P}release-checks/`, { ...ofProject(project), body })),
  list: (project: number) => answer(client.GET(`${P}releases/`, ofProject(project))),
  freeze: (project: number, body: Schemas["FreezeRequest"]) =>
    answer(client.POST(`${P}releases/`, { ...ofProject(project), body })),
  detail: (id: number) => answer(client.GET(R, ofRelease(id))),
  statistics: (id: number) => answer(client.GET(`${R}statistics/`, ofRelease(id))),
  difference: (release_id: number, earlier_id: number) =>
    answer(client.GET(`${R}difference/{earlier_id}/`, { params: { path: { release_id, earlier_id } } })),
  jobs: (id: number) => answer(client.GET(`${R}jobs/`, ofRelease(id))),
  exports: (id: number) => answer(client.GET(`${R}exports/`, ofRelease(id))),
  startExport: (id: number, body: ExportOptions) => answer(client.POST(`${R}exports/`, { ...ofRelease(id), body })),
  startVideo: (id: number, body: Schemas["PreviewVideoRequest"]) =>
    answer(client.POST(`${R}videos/`, { ...ofRelease(id), body })),
  removeExport: (release_id: number, export_id: number) =>
    answer(client.DELETE(`${R}exports/{export_id}/`, { params: { path: { release_id, export_id } } })),
  entries: (id: number) => answer(client.GET(`${R}entries/`, ofRelease(id))),
  /** The form has a `split`, `files`, and perhaps a `name`. */
  addEntry: (id: number, form: FormData) =>
    answer(
      client.POST(`${R}entries/`, { ...ofRelease(id), body: { split: "", files: [] }, bodySerializer: () => form }),
    ),
  removeEntry: (release_id: number, entry_id: number) =>
    answer(client.DELETE(`${R}entries/{entry_id}/`, { params: { path: { release_id, entry_id } } })),
};

export const chartAddress = (release: number, chart: string) => `/api/releases/${release}/charts/${chart}/`;
export const fileAddress = (release: number, finished: number, index: number) =>
  `/api/releases/${release}/exports/${finished}/files/${index}/`;
