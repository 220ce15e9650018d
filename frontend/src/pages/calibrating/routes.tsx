import type { Route } from "../route";
import { CalibrationPage } from "./CalibrationPage";
import "./calibrating.css";

export const CALIBRATING_ROUTES: Route[] = [[/^\/sequences\/(\d+)\/calibrate\/$/, (id) => <CalibrationPage id={id} />]];
