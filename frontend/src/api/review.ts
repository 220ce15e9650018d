/** The review queue, the contact sheet and past runs. */

import type { FrameRange } from "../geometry/clock";
import { answer, client, labelServer, of, S } from "./client";
import type { components } from "./schema";
import type { Edit, Operation, Sequence } from "./types";

type Schemas = components["schemas"];

export type Card = Schemas["Card"];
export type Subject = Schemas["Subject"];
export type Crop = Schemas["ReviewCrop"];
export type Point = Schemas["Point"];
export type Hand = Schemas["Hand"];
export type Deal = Schemas["DealRequest"];
export type Verdict = Schemas["AnswerRequest"]["verdict"];
/** How a stretch of frames stands. */
export type Summary = Omit<Hand, "cards">;
export type SheetPage = Schemas["Sheet"];
export type SheetTrack = Schemas["SheetTrack"];
export type PastRun = Schemas["PastRun"];
export type Report = Schemas["Report"];
export type Mistake = Schemas["Mistake"];
export type RunTrack = Schemas["RunTrack"];

/** An answer has a route of its own, but waits in an outbox and is logged like any other operation. */
export type ReviewOperation =
  Operation | (Omit<Operation, "change"> & { change: { kind: "answer"; card: string; verdict: Verdict } });

export interface ReviewServer {
  /** Only an answer has an `effect`. */
  send(operation: ReviewOperation): Promise<{ edit: Edit; effect?: string }>;
  /** The newest; it is cheap to ask. */
  revision(known: number): Promise<number>;
}

export interface QueueServer extends ReviewServer {
  deal(request: Deal): Promise<Hand>;
}

export interface SheetServer extends ReviewServer {
  sheet(query: Partial<FrameRange> & { offset: number; rows_from?: number; rows_to?: number }): Promise<SheetPage>;
}

export function reviewServer(sequence: Sequence, onRecalibrated: () => void): QueueServer & SheetServer {
  const sequence_id = sequence.id;
  const labels = labelServer(sequence_id);
  return {
    async send({ change, ...operation }) {
      if (change.kind !== "answer") return { edit: await labels.send({ ...operation, change }) };
      const body = { id: operation.id, client: operation.client, card: change.card, verdict: change.verdict };
      return answer(client.POST(`${S}answers/`, { ...of(sequence_id), body }));
    },
    async revision(known) {
      const { revision, calibration_version } = await labels.log(known);
      if (calibration_version > sequence.calibration.version) onRecalibrated();
      return revision;
    },
    // Cards are handed back as the page closes, so that request must outlive it.
    deal: (body) => answer(client.POST(`${S}cards/`, { ...of(sequence_id), body, keepalive: body.count === 0 })),
    sheet: (query) => answer(client.GET(`${S}contact-sheet/`, { params: { path: { sequence_id }, query } })),
  };
}

export const runsApi = {
  list: (id: number) => answer(client.GET(`${S}past-runs/`, of(id))),
  report: (sequence_id: number, run_id: number, query: { within?: number; scored_class?: string }) =>
    answer(client.GET(`${S}past-runs/{run_id}/`, { params: { path: { sequence_id, run_id }, query } })),
  tracks: (sequence_id: number, run_id: number, query: FrameRange) =>
    answer(client.GET(`${S}past-runs/{run_id}/tracks/`, { params: { path: { sequence_id, run_id }, query } })),
  /** The form has a `file`, and perhaps a `name`. */
  import: (id: number, form: FormData) =>
    answer(client.POST(`${S}past-runs/`, { ...of(id), body: { file: "" }, bodySerializer: () => form })),
};
