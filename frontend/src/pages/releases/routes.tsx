import type { Route } from "../route";
import "./releases.css";
import { NewReleasePage } from "./NewReleasePage";
import { ReleasePage } from "./ReleasePage";
import { ReleasesPage } from "./ReleasesPage";

export const RELEASES_ROUTES: Route[] = [
  [/^\/projects\/(\d+)\/releases\/$/, (id) => <ReleasesPage id={id} />],
  [/^\/projects\/(\d+)\/releases\/new\/$/, (id) => <NewReleasePage id={id} />],
  [/^\/releases\/(\d+)\/$/, (id) => <ReleasePage id={id} />],
];
