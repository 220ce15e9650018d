import { render, type VNode } from "preact";
import { MapPage } from "./features/appearance/MapPage";
import { ModelsPage } from "./features/appearance/ModelsPage";
import { AuditPage } from "./features/audit/AuditPage";
import { CalibrationPage } from "./features/calibration/CalibrationPage";
import { EditorPage } from "./features/editor/EditorPage";
import { Home } from "./features/home/Home";
import { ImportPage } from "./features/imports/ImportPage";
import { SetupPage } from "./features/imports/SetupPage";
import { StartPage } from "./features/imports/StartPage";
import { JobsPage } from "./features/jobs/JobsPage";
import { OverviewPage } from "./features/overview/OverviewPage";
import { ProjectPage } from "./features/project/ProjectPage";
import { NewReleasePage } from "./features/releases/NewReleasePage";
import { ReleasePage } from "./features/releases/ReleasePage";
import { ReleasesPage } from "./features/releases/ReleasesPage";
import { QueuePage } from "./features/review/QueuePage";
import { SheetPage } from "./features/review/SheetPage";
import { RunsPage } from "./features/runs/RunsPage";
import { SitePage } from "./features/site/SitePage";
import { AccountPage } from "./features/team/AccountPage";
import { RangesPage } from "./features/team/RangesPage";
import { TeamPage } from "./features/team/TeamPage";
import { WorkPage } from "./features/team/WorkPage";
import { TrashPage } from "./features/trash/TrashPage";
import "./ui/styles/base.css";
import "./ui/styles/pages.css";
import "./editor/styles/editor.css";
import "./editor/styles/inspector.css";
import "./editor/styles/sidebar.css";
import "./editor/styles/strip.css";
import "./editor/styles/timeline.css";
import "./editor/styles/tour.css";
import "./ui/styles/dialogs.css";
// After the common styles, so that they come later in the bundle.
import "./features/appearance/appearance.css";
import "./features/calibration/calibration.css";
import "./features/detections/detections.css";
import "./features/imports/imports.css";
import "./features/overview/overview.css";
import "./features/releases/releases.css";
import "./features/review/review.css";
import "./features/audit/audit.css";
import "./features/runs/runs.css";
import "./features/team/team.css";

/** A page is given the numbers that its pattern captures. */
const ROUTES: [address: RegExp, page: (...ids: number[]) => VNode][] = [
  [/^\/sequences\/(\d+)\/$/, (id) => <EditorPage id={id} />],
  [/^\/sequences\/(\d+)\/overview\/$/, (id) => <OverviewPage id={id} />],
  [/^\/projects\/(\d+)\/$/, (id) => <ProjectPage id={id} />],
  [/^\/jobs\/$/, () => <JobsPage />],
  [/^\/projects\/(\d+)\/import\/$/, (project) => <StartPage projectId={project} />],
  [/^\/imports\/(\d+)\/$/, (id) => <ImportPage id={id} />],
  [/^\/sequences\/(\d+)\/setup\/$/, (id) => <SetupPage id={id} />],
  [/^\/projects\/(\d+)\/appearance\/$/, (id) => <ModelsPage id={id} />],
  [/^\/sequences\/(\d+)\/appearance\/$/, (id) => <MapPage id={id} />],
  [/^\/sequences\/(\d+)\/review\/$/, (id) => <QueuePage id={id} />],
  [/^\/sequences\/(\d+)\/tracks\/$/, (id) => <SheetPage id={id} />],
  [/^\/sequences\/(\d+)\/audit\/$/, (id) => <AuditPage id={id} />],
  [/^\/sequences\/(\d+)\/runs\/$/, (id) => <RunsPage id={id} />],
  [/^\/sequences\/(\d+)\/calibrate\/$/, (id) => <CalibrationPage id={id} />],
  [/^\/sequences\/(\d+)\/site\/$/, (id) => <SitePage id={id} />],
  [/^\/projects\/(\d+)\/releases\/$/, (id) => <ReleasesPage id={id} />],
  [/^\/projects\/(\d+)\/releases\/new\/$/, (id) => <NewReleasePage id={id} />],
  [/^\/releases\/(\d+)\/$/, (id) => <ReleasePage id={id} />],
  [/^\/account\/$/, () => <AccountPage />],
  [/^\/work\/$/, () => <WorkPage />],
  [/^\/projects\/(\d+)\/team\/$/, (id) => <TeamPage id={id} />],
  [/^\/sequences\/(\d+)\/ranges\/$/, (id) => <RangesPage id={id} />],
  [/^\/trash\/$/, () => <TrashPage />],
];

function Page() {
  for (const [address, page] of ROUTES) {
    const match = address.exec(location.pathname);
    if (match) return page(...match.slice(1).map(Number));
  }
  return <Home />;
}

const root = document.getElementById("app");
if (root) render(<Page />, root);
