import type { Route } from "../route";
import { AccountPage } from "./AccountPage";
import { RangesPage } from "./RangesPage";
import { TeamPage } from "./TeamPage";
import { WorkPage } from "./WorkPage";
import "./team.css";

export const TEAM_ROUTES: Route[] = [
  [/^\/account\/$/, () => <AccountPage />],
  [/^\/work\/$/, () => <WorkPage />],
  [/^\/projects\/(\d+)\/team\/$/, (id) => <TeamPage id={id} />],
  [/^\/sequences\/(\d+)\/ranges\/$/, (id) => <RangesPage id={id} />],
];
