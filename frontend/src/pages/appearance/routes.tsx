import type { Route } from "../route";

export const APPEARANCE_ROUTES: Route[] = [];
