import type { Route } from "../route";
import { TrashPage } from "./TrashPage";

export const TRASH_ROUTES: Route[] = [[/^\/trash\/$/, () => <TrashPage />]];
