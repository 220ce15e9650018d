import type { Route } from "../route";

export const IMPORTS_ROUTES: Route[] = [];
