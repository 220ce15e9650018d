import type { Route } from "../route";

export const RELEASES_ROUTES: Route[] = [];
