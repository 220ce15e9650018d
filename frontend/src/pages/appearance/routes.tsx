import type { Route } from "../route";
import "./appearance.css";
import { MapPage } from "./MapPage";
import { ModelsPage } from "./ModelsPage";

export const APPEARANCE_ROUTES: Route[] = [
  [/^\/projects\/(\d+)\/appearance\/$/, (id) => <ModelsPage id={id} />],
  [/^\/sequences\/(\d+)\/appearance\/$/, (id) => <MapPage id={id} />],
];
