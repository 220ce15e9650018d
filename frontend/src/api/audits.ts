/** Audits of a sequence's labels. */

import { get, patiently, post, put, remove } from "./request";
import type { Schemas } from "./types";

export type Audit = Schemas["Audit"];
export type Bound = Audit["bound"];
export type ErrorRate = Schemas["ErrorRate"];
export type AuditCheck = Schemas["AuditCheck"];
export type AuditAnswer = Schemas["AuditAnswerRequest"];
export type Upcoming = Schemas["UpcomingChecks"];

export const audits = {
  list: (sequence: number) => get(`/api/sequences/${sequence}/audits/`),
  start: (sequence: number, body: Schemas["AuditStartRequest"]) => post(`/api/sequences/${sequence}/audits/`, { body }),
};

export const auditServer = (id: number) => ({
  read: () => get(`/api/audits/${id}/`),
  setBound: (bound: Bound, base: number) => put(`/api/audits/${id}/`, { body: { bound, base } }),
  answer: (body: AuditAnswer) => post(`/api/audits/${id}/answers/`, { body }),
  takeBack: (base: number) => remove(`/api/audits/${id}/answers/`, { query: { base } }),
  markDone: (base: number) => post(`/api/audits/${id}/done/`, { body: { base }, ...patiently }),
  undoDone: () => remove(`/api/audits/${id}/done/`, patiently),
});

export type AuditServer = ReturnType<typeof auditServer>;
