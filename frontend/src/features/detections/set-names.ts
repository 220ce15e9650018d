import type { StoredSet } from "../../api/types";

export const setName = ({ name, imported }: StoredSet) => `${name} (${imported ? "imported" : "detector"})`;
