import { render } from "preact";
import { EditorPage } from "./pages/EditorPage";
import { Home } from "./pages/Home";
import { JobsPage } from "./pages/JobsPage";
import { ProjectPage } from "./pages/ProjectPage";
import type { Route } from "./pages/route";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/editor.css";
import "./styles/inspector.css";
import "./styles/sidebar.css";
import "./styles/strip.css";
import "./styles/timeline.css";
import "./styles/tour.css";
import "./styles/dialogs.css";
// After the common styles, so that their own come later in the bundle.
import { APPEARANCE_ROUTES } from "./pages/appearance/routes";
import { CALIBRATING_ROUTES } from "./pages/calibrating/routes";
import { IMPORTS_ROUTES } from "./pages/imports/routes";
import { RELEASES_ROUTES } from "./pages/releases/routes";
import { REVIEW_ROUTES } from "./pages/review/routes";
import { TEAM_ROUTES } from "./pages/team/routes";
import { TRASH_ROUTES } from "./pages/trash/routes";

const ROUTES: Route[] = [
  [/^\/sequences\/(\d+)\/$/, (id) => <EditorPage id={id} />],
  [/^\/projects\/(\d+)\/$/, (id) => <ProjectPage id={id} />],
  [/^\/jobs\/$/, () => <JobsPage />],
  ...IMPORTS_ROUTES,
  ...APPEARANCE_ROUTES,
  ...REVIEW_ROUTES,
  ...CALIBRATING_ROUTES,
  ...RELEASES_ROUTES,
  ...TEAM_ROUTES,
  ...TRASH_ROUTES,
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
