/** Deleting, and undoing that. */

import { get, post } from "./request";
import type { Schemas } from "./types";

export type Deletion = Schemas["Deletion"];

export const trash = {
  list: () => get("/api/trash/"),
  put: (kind: Deletion["kind"], id: number) => post(`/api/${kind}s/${id}/deletion/`),
  restore: (deletion: number) => post(`/api/trash/${deletion}/restoration/`),
};
