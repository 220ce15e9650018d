/** Accounts, invitations and assigned ranges. */

import { answer, client, of, ofProject, P, S } from "./client";
import { patiently } from "./imports";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Account = Schemas["Account"];
export type Link = Schemas["Link"];
export type Assignment = Schemas["Assignment"];
export type Stage = Assignment["state"];
export type Boundary = Schemas["Boundary"];
export type RangeReport = Schemas["RangeReport"];
export type FramesByState = Schemas["FramesByState"];
export type TeamProgress = Schemas["TeamProgress"];

const A = "/api/assignments/{assignment_id}/";
const ofRange = (assignment_id: number) => ({ params: { path: { assignment_id } } });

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
  work: () => answer(client.GET("/api/work/")),
};

export const ranges = {
  list: (sequence: number) => answer(client.GET(`${S}assignments/`, of(sequence))),
  assign: (sequence: number, body: Schemas["AssigningRequest"]) =>
    answer(client.POST(`${S}assignments/`, { ...of(sequence), body })),
  report: (id: number) => answer(client.GET(A, ofRange(id))),
  reassign: (id: number, assignee: string) => answer(client.PUT(A, { ...ofRange(id), body: { assignee } })),
  remove: (id: number) => answer(client.DELETE(A, ofRange(id))),
  submit: (id: number, note: string) => answer(client.POST(`${A}submission/`, { ...ofRange(id), body: { note } })),
  withdraw: (id: number) => answer(client.DELETE(`${A}submission/`, ofRange(id))),
  decide: (id: number, approved: boolean, note: string) =>
    answer(client.POST(`${A}verdict/`, { ...ofRange(id), ...patiently(), body: { approved, note } })),
};
