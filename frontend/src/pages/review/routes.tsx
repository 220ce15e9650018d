import type { Route } from "../route";
import { QueuePage } from "./QueuePage";
import { RunsPage } from "./RunsPage";
import { SheetPage } from "./SheetPage";
import "./review.css";
import "./runs.css";

export const REVIEW_ROUTES: Route[] = [
  [/^\/sequences\/(\d+)\/review\/$/, (id) => <QueuePage id={id} />],
  [/^\/sequences\/(\d+)\/tracks\/$/, (id) => <SheetPage id={id} />],
  [/^\/sequences\/(\d+)\/runs\/$/, (id) => <RunsPage id={id} />],
];
