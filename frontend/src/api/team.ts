/** Accounts, invitations and assigned ranges. */

import { get, patiently, post, put, remove } from "./request";
import type { Schemas } from "./types";

export type Account = Schemas["Account"];
export type StoredLabelling = Schemas["Labelling"];
export type ClassUsage = Schemas["ClassUsage"];
export type Link = Schemas["Link"];
export type Assignment = Schemas["Assignment"];
export type Stage = Assignment["state"];
export type Boundary = Schemas["Boundary"];
export type RangeReport = Schemas["RangeReport"];
export type FramesByState = Schemas["FramesByState"];
export type TeamProgress = Schemas["TeamProgress"];
export type SequenceOverview = Schemas["SequenceOverview"];

export const account = {
  get: () => get("/api/me/account/"),
  setPassword: (body: Schemas["PasswordChangeRequest"]) => put("/api/me/password/", { body }),
  tokens: () => get("/api/me/tokens/"),
  makeToken: (body: Schemas["TokenRequest"]) => post("/api/me/tokens/", { body }),
  revokeToken: (token: number) => remove(`/api/me/tokens/${token}/`),
  makeProject: (name: string) => post("/api/projects/", { body: { name } }),
};

export const team = {
  invitations: (id: number) => get(`/api/projects/${id}/invitations/`),
  invite: (id: number, body: Schemas["InvitationRequest"]) => post(`/api/projects/${id}/invitations/`, { body }),
  revoke: (project: number, invitation: number) => remove(`/api/projects/${project}/invitations/${invitation}/`),
  reset: (id: number, username: string) => post(`/api/projects/${id}/password-resets/`, { body: { username } }),
  progress: (id: number) => get(`/api/projects/${id}/progress/`),
  overview: (sequence: number) => get(`/api/sequences/${sequence}/overview/`),
  presets: (id: number) => get(`/api/projects/${id}/labelling/presets/`),
  usage: (id: number) => get(`/api/projects/${id}/labelling/usage/`),
  work: () => get("/api/work/"),
};

export const ranges = {
  list: (sequence: number) => get(`/api/sequences/${sequence}/assignments/`),
  assign: (sequence: number, body: Schemas["AssigningRequest"]) =>
    post(`/api/sequences/${sequence}/assignments/`, { body }),
  report: (id: number) => get(`/api/assignments/${id}/`),
  reassign: ({ id, version: base }: Assignment, assignee: string) =>
    put(`/api/assignments/${id}/`, { body: { assignee, base } }),
  remove: (range: Assignment) => remove(`/api/assignments/${range.id}/`, { query: { base: range.version } }),
  submit: ({ id, version: base }: Assignment, note: string) =>
    post(`/api/assignments/${id}/submission/`, { body: { note, base } }),
  withdraw: (range: Assignment) =>
    remove(`/api/assignments/${range.id}/submission/`, { query: { base: range.version } }),
  decide: ({ id, version: base }: Assignment, verdict: Schemas["RangeVerdictRequest"]) =>
    post(`/api/assignments/${id}/verdict/`, { body: { ...verdict, base }, ...patiently }),
};
