import type { Project } from "../../api/types";

export type Role = Project["role"];

export const ROLES: Record<Role, string> = {
  annotator: "labels objects",
  researcher: "also runs and trains models, and assigns and approves ranges",
  curator: "also imports, calibrates and exports, and assigns and approves ranges",
  admin: "does all of that, and manages the members",
};

export const roleNamed = (name: string) => (Object.keys(ROLES) as Role[]).find((role) => role === name) ?? "annotator";
