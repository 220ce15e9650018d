/** Deleting, and undoing that. */

import { answer, client, of, ofProject, P, S } from "./client";
import type { components } from "./schema";

export type Deletion = components["schemas"]["Deletion"];

const DELETING = {
  project: (id: number) => client.POST(`${P}deletion/`, ofProject(id)),
  sequence: (id: number) => client.POST(`${S}deletion/`, of(id)),
  release: (release_id: number) =>
    client.POST("/api/releases/{release_id}/deletion/", { params: { path: { release_id } } }),
};

export const trash = {
  list: () => answer(client.GET("/api/trash/")),
  put: (kind: Deletion["kind"], id: number) => answer(DELETING[kind](id)),
  restore: (deletion_id: number) =>
    answer(client.POST("/api/trash/{deletion_id}/restoration/", { params: { path: { deletion_id } } })),
};
