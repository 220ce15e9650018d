import type { Route } from "../route";

export const CALIBRATING_ROUTES: Route[] = [];
