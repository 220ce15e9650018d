import { useComputed } from "@preact/signals";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { intentAt } from "../tools/pointer";
import { CropStrip } from "../views/CropStrip";
import { DraftCards } from "../views/Drafts";
import { Hint } from "../views/Hint";
import { Inspector } from "../views/Inspector";
import { Notice } from "../views/Notice";
import { Panels } from "../views/Panels";
import { Panes } from "../views/Panes";
import { TroubleCard } from "../views/Saving";
import { Timeline } from "../views/Timeline";
import { Transport } from "../views/Transport";
import { useRequest } from "../views/use-request";
import { FindDialog } from "./appearance/FindDialog";
import { ExportDialog } from "./ExportDialog";
import { HelpDialog } from "./HelpDialog";
import { JobCards } from "./JobCards";
import { MergeDialog } from "./MergeDialog";
import { followSettings, openEditor, runEditor, type Session } from "./open-editor";
import { Palette } from "./Palette";
import { ProposeDialog } from "./ProposeDialog";
import { RunCard } from "./review/RunCard";
import { SwapDialog } from "./SwapDialog";
import { RangeCard } from "./team/RangeCard";
import { TopBar } from "./TopBar";
import { Tour, tourFocus } from "./Tour";
import { Waiting } from "./Waiting";

export function EditorPage({ id }: { id: number }) {
  const { value: opened, error } = useRequest(() => openEditor(id));
  const [recalibrated, setRecalibrated] = useState<Session | null>(null);
  const session = recalibrated ?? opened;
  useEffect(() => session && followSettings(session, setRecalibrated), [session]);
  if (!session) return <Waiting error={error} what="sequence" />;
  const { sequence, clock } = session.workspace.editor;
  if (clock.count > 0) return <EditorScreen key={sequence.calibration.version} session={session} />;
  return (
    <main class="placeholder">
      <h1>{sequence.name} has no frames yet</h1>
      <p class="muted">It has no pictures, so it takes its frames from the first labels or boxes.</p>
      <a class="button" href={`/sequences/${sequence.id}/setup/`}>
        Add labels or boxes
      </a>
    </main>
  );
}

function EditorScreen({ session }: { session: Session }) {
  const { workspace, jobs } = session;
  const { editor } = workspace;
  useLayoutEffect(() => runEditor(session), [session]);
  const intent = useComputed(() => {
    const pointer = workspace.pointer.value;
    return pointer && !workspace.gesture.value
      ? intentAt(workspace, pointer.view, pointer.point, pointer.modifiers)
      : null;
  });
  const dialog = workspace.dialog.value;
  return (
    <div class="editor" data-tour={tourFocus(workspace)}>
      <TopBar workspace={workspace} />
      <main class="stage">
        <Panes workspace={workspace} intent={intent} />
        <Notice editor={editor} />
        <Tour workspace={workspace} />
      </main>
      {workspace.stripShown.value && <CropStrip workspace={workspace} />}
      <aside>
        <Inspector workspace={workspace} />
        <Panels workspace={workspace} />
        <div class="cards">
          <TroubleCard courier={editor.sync} />
          <RunCard workspace={workspace} />
          <DraftCards editor={editor} />
          <RangeCard workspace={workspace} username={session.setup.username} />
          <JobCards jobs={jobs} editor={editor} />
        </div>
      </aside>
      <footer>
        <Transport workspace={workspace}>
          <Hint workspace={workspace} intent={intent} />
        </Transport>
        <Timeline workspace={workspace} />
      </footer>
      {dialog === "help" && <HelpDialog workspace={workspace} />}
      {dialog === "palette" && <Palette workspace={workspace} />}
      {(dialog === "merge" || dialog === "mergeAndFill") && (
        <MergeDialog workspace={workspace} fills={dialog === "mergeAndFill"} />
      )}
      {dialog === "swap" && <SwapDialog workspace={workspace} />}
      {dialog === "find" && <FindDialog session={session} />}
      {dialog === "propose" && <ProposeDialog session={session} />}
      {dialog === "export" && <ExportDialog session={session} />}
    </div>
  );
}
