import { useComputed } from "@preact/signals";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { HelpDialog } from "../../editor/dialogs/HelpDialog";
import { MergeDialog } from "../../editor/dialogs/MergeDialog";
import { Palette } from "../../editor/dialogs/Palette";
import { SwapDialog } from "../../editor/dialogs/SwapDialog";
import { intentAt } from "../../editor/tools/pointer";
import { CropStrip } from "../../editor/views/CropStrip";
import { DraftCards } from "../../editor/views/Drafts";
import { Hint } from "../../editor/views/Hint";
import { Inspector } from "../../editor/views/Inspector";
import { Panels } from "../../editor/views/Panels";
import { Panes } from "../../editor/views/Panes";
import { Timeline } from "../../editor/views/Timeline";
import { Transport } from "../../editor/views/Transport";
import { Colleagues } from "../../ui/Colleagues";
import { JobCards } from "../../ui/JobCards";
import { Notice } from "../../ui/Notice";
import { TroubleCard } from "../../ui/Saving";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { FindDialog } from "../appearance/FindDialog";
import { BoxesCard } from "../detections/BoxesCard";
import { PinDialog } from "../review/PinDialog";
import { SweepCard } from "../review/SweepCard";
import { RunCard } from "../runs/RunCard";
import { RangeCard } from "../team/RangeCard";
import { ExportDialog } from "./ExportDialog";
import { followSettings, openEditor, runEditor, type Session } from "./open-editor";
import { ProposeDialog } from "./ProposeDialog";
import { TopBar } from "./TopBar";
import { Tour, tourFocus } from "./Tour";

export function EditorPage({ id }: { id: number }) {
  const { value: opened, error } = useRequest(() => openEditor(id));
  const [recalibrated, setRecalibrated] = useState<Session | null>(null);
  const session = recalibrated ?? opened;
  useEffect(() => session && followSettings(session, setRecalibrated), [session]);
  if (!session) return <Waiting error={error} what="sequence" />;
  const { sequence, clock } = session.workspace.editor;
  // Keyed, since a computed signal in a component would go on following the workspace that was replaced.
  if (clock.count > 0) return <EditorScreen key={session} session={session} />;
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
        <Notice notice={editor.notice} />
        <Tour workspace={workspace} />
      </main>
      {workspace.stripShown.value && <CropStrip workspace={workspace} />}
      <aside>
        <Inspector workspace={workspace} />
        <Panels workspace={workspace} />
        <div class="cards">
          <TroubleCard sync={editor.sync} />
          <SweepCard workspace={workspace} />
          <BoxesCard workspace={workspace} />
          <RunCard workspace={workspace} />
          <DraftCards editor={editor} />
          <RangeCard workspace={workspace} username={session.setup.username} />
          <JobCards jobs={jobs} can={editor.sequence.can} />
        </div>
      </aside>
      <footer>
        <Transport workspace={workspace}>
          <Hint workspace={workspace} intent={intent} />
          <Colleagues goTo={(frame) => editor.playhead.goTo(frame)} />
        </Transport>
        <Timeline workspace={workspace} />
      </footer>
      {dialog === "help" && <HelpDialog workspace={workspace} />}
      {dialog === "palette" && <Palette workspace={workspace} />}
      {(dialog === "merge" || dialog === "mergeAndFill") && (
        <MergeDialog workspace={workspace} fills={dialog === "mergeAndFill"} />
      )}
      {dialog === "swap" && <SwapDialog workspace={workspace} />}
      {dialog === "pin" && <PinDialog workspace={workspace} />}
      {dialog === "find" && <FindDialog session={session} />}
      {dialog === "propose" && <ProposeDialog session={session} />}
      {dialog === "export" && <ExportDialog session={session} />}
    </div>
  );
}
