import type { Route } from "../route";

export const TEAM_ROUTES: Route[] = [];
