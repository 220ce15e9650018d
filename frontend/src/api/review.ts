/** The review queue, the contact sheet and past runs. */

import type { FrameRange } from "../geometry/clock";
import { labelServer } from "./client";
import { get, post } from "./request";
import type { Edit, Log, Operation, Schemas, Sequence } from "./types";

export type Card = Schemas["Card"];
export type Subject = Schemas["Subject"];
export type Crop = Schemas["ReviewCrop"];
export type { Point } from "./types";
export type Hand = Schemas["Hand"];
export type Deal = Schemas["DealRequest"];
export type Verdict = Schemas["AnswerRequest"]["verdict"];
export type Fault = Schemas["FaultRequest"];
export type Choice = Schemas["Choice"];
export type Who = Pick<Schemas["PinRequest"], "person" | "number">;
/** What a verdict may need beside it. */
export type Detail = Pick<Schemas["AnswerRequest"], "fault" | "person">;
/** How a stretch of frames stands. */
export type Summary = Omit<Hand, "cards">;
export type PlaceToFix = Schemas["PlaceToFix"];
export type SheetPage = Schemas["Sheet"];
export type SheetTrack = Schemas["SheetTrack"];
export type PastRun = Schemas["PastRun"];
export type Report = Schemas["Report"];
export type Mistake = Schemas["Mistake"];
export type RunTrack = Schemas["RunTrack"];

/** An answer has a route of its own, but waits in an outbox and is logged like any other operation. */
export type ReviewOperation =
  Operation | (Omit<Operation, "change"> & { change: { kind: "answer"; card: string; verdict: Verdict } & Detail });

export interface ReviewServer {
  /** Only an answer has an `effect`. */
  send(operation: ReviewOperation): Promise<{ edit: Edit; effect?: string }>;
  /** The newest. With the end of the log as it was `pushed`, the server is not asked. */
  revision(known: number, pushed?: Log): Promise<number>;
}

export interface QueueServer extends ReviewServer {
  deal(request: Deal): Promise<Hand>;
}

export interface SheetServer extends ReviewServer {
  sheet(query: Partial<FrameRange> & { offset: number; rows_from?: number; rows_to?: number }): Promise<SheetPage>;
}

export function reviewServer(sequence: Sequence, onRecalibrated: () => void): QueueServer & SheetServer {
  const labels = labelServer(sequence.id);
  return {
    async send({ change, ...operation }) {
      if (change.kind !== "answer") return { edit: await labels.send({ ...operation, change }) };
      const { card, verdict, fault, person } = change;
      const body = { id: operation.id, client: operation.client, card, verdict, fault, person };
      return post(`/api/sequences/${sequence.id}/answers/`, { body });
    },
    async revision(known, pushed) {
      const { revision, calibration_version } = pushed ?? (await labels.log(known));
      if (calibration_version > sequence.calibration.version) onRecalibrated();
      return Math.max(revision, known);
    },
    // Cards are handed back as the page closes, so that request must outlive it.
    deal: (body) => post(`/api/sequences/${sequence.id}/cards/`, { body, keepalive: body.count === 0 }),
    sheet: (query) => get(`/api/sequences/${sequence.id}/contact-sheet/`, { query }),
  };
}

export const pins = {
  choices: (sequence: number, query: { identity: string; frame: number }) =>
    get(`/api/sequences/${sequence}/pins/`, { query }),
  add: (sequence: number, body: Schemas["PinRequest"]) => post(`/api/sequences/${sequence}/pins/`, { body }),
};

export const placesToFix = (sequence: number, query: Partial<FrameRange>) =>
  get(`/api/sequences/${sequence}/places-to-fix/`, { query });

export const runsApi = {
  list: (id: number) => get(`/api/sequences/${id}/past-runs/`),
  report: (sequence: number, run: number, query: { within?: number; scored_class?: string; radius_m?: number }) =>
    get(`/api/sequences/${sequence}/past-runs/${run}/`, { query }),
  tracks: (sequence: number, run: number, query: FrameRange) =>
    get(`/api/sequences/${sequence}/past-runs/${run}/tracks/`, { query }),
  /** The form has a `file`, and perhaps a `name`. */
  import: (id: number, form: FormData) =>
    post(`/api/sequences/${id}/past-runs/`, { body: { file: "" }, bodySerializer: () => form }),
};
