/** Accounts, invitations and assigned ranges. */

import { answer, client, of, ofProject, P, patiently, S } from "./client";
import type { components } from "./schema";

type Schemas = components["schemas"];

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

const A = "/api/assignments/{assignment_id}/";
const ofRange = (assignment_id: number) => ({ params: { path: { assignment_id } } });
const asShown = ({ id, version }: Assignment) => ({
  params: { path: { assignment_id: id }, query: { base: version } },
});

export const account = {
  get: () => answer(client.GET("/api/me/account/")),
  setPassword: (body: Schemas["PasswordChangeRequest"]) => answer(client.PUT("/api/me/password/", { body })),
  tokens: () => answer(client.GET("/api/me/tokens/")),
  makeToken: (body: Schemas["TokenRequest"]) => answer(client.POST("/api/me/tokens/", { body })),
  revokeToken: (token_id: number) =>
    answer(client.DELETE("/api/me/tokens/{token_id}/", { params: { path: { token_id } } })),
  makeProject: (name: string) => answer(client.POST("/api/projects/", { body: { name } })),
};

export const team = {
  invitations: (id: number) => answer(client.GET(`${P}invitations/`, ofProject(id))),
  invite: (id: number, body: Schemas["InvitationRequest"]) =>
    answer(client.POST(`${P}invitations/`, { ...ofProject(id), body })),
  revoke: (project_id: number, invitation_id: number) =>
    answer(client.DELETE(`${P}invitations/{invitation_id}/`, { params: { path: { project_id, invitation_id } } })),
  reset: (id: number, username: string) =>
    answer(client.POST(`${P}password-resets/`, { ...ofProject(id), body: { username } })),
  progress: (id: number) => answer(client.GET(`${P}progress/`, ofProject(id))),
  usage: (id: number) => answer(client.GET(`${P}labelling/usage/`, ofProject(id))),
  work: () => answer(client.GET("/api/work/")),
};

export const ranges = {
  list: (sequence: number) => answer(client.GET(`${S}assignments/`, of(sequence))),
  assign: (sequence: number, body: Schemas["AssigningRequest"]) =>
    answer(client.POST(`${S}assignments/`, { ...of(sequence), body })),
  report: (id: number) => answer(client.GET(A, ofRange(id))),
  reassign: ({ id, version: base }: Assignment, assignee: string) =>
    answer(client.PUT(A, { ...ofRange(id), body: { assignee, base } })),
  remove: (range: Assignment) => answer(client.DELETE(A, asShown(range))),
  submit: ({ id, version: base }: Assignment, note: string) =>
    answer(client.POST(`${A}submission/`, { ...ofRange(id), body: { note, base } })),
  withdraw: (range: Assignment) => answer(client.DELETE(`${A}submission/`, asShown(range))),
  decide: ({ id, version: base }: Assignment, verdict: Schemas["RangeVerdictRequest"]) =>
    answer(client.POST(`${A}verdict/`, { ...ofRange(id), ...patiently(), body: { ...verdict, base } })),
};
