import type { Route } from "../route";
import { ImportPage } from "./ImportPage";
import "./imports.css";
import { SetupPage } from "./SetupPage";
import { StartPage } from "./StartPage";

export const IMPORTS_ROUTES: Route[] = [
  [/^\/projects\/(\d+)\/import\/$/, (project) => <StartPage projectId={project} />],
  [/^\/imports\/(\d+)\/$/, (id) => <ImportPage id={id} />],
  [/^\/sequences\/(\d+)\/setup\/$/, (id) => <SetupPage id={id} />],
];
