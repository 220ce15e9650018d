import type { Route } from "../route";
import { CalibrationPage } from "./CalibrationPage";
import { SitePage } from "./site/SitePage";
import "./calibrating.css";

export const CALIBRATING_ROUTES: Route[] = [
  [/^\/sequences\/(\d+)\/calibrate\/$/, (id) => <CalibrationPage id={id} />],
  [/^\/sequences\/(\d+)\/site\/$/, (id) => <SitePage id={id} />],
];
