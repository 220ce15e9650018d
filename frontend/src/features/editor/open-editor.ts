import { computed } from "@preact/signals";
import { api, boxSource, candidateSource, labelServer } from "../../api/client";
import { pictureSource } from "../../api/pictures";
import { runsApi } from "../../api/review";
import type { Labelling, Sequence } from "../../api/types";
import { Editor, type EditorSetup } from "../../editor/stores/editor";
import type { RunSource } from "../../editor/stores/overlaid-run";
import { Workspace } from "../../editor/stores/workspace";
import { listenToKeys } from "../../editor/views/keyboard";
import { events } from "../../sync/events";
import { OperationHistory } from "../../sync/history";
import { Jobs } from "../../sync/jobs";
import { Outbox, outboxPrefix } from "../../sync/outbox";
import { NO_PICTURES } from "../../sync/pictures";
import { numbersInAddress } from "../../ui/address";
import { browserStorage, claimClientId, watchOutbox } from "../../ui/browser-storage";
import { keepAddress } from "./address";

const RETRY_MS = 3000;

export interface Session {
  readonly setup: EditorSetup;
  readonly workspace: Workspace;
  readonly jobs: Jobs;
}

function sessionOf(setup: EditorSetup, labelling: Labelling): Session {
  const jobs = new Jobs(() => api.jobs(setup.sequence.id));
  return { setup, workspace: new Workspace(new Editor(setup), labelling, browserStorage()), jobs };
}

const picturesOf = ({ id, has_pictures }: Sequence) => (has_pictures ? pictureSource(id) : NO_PICTURES);

function runInAddress(sequence: number): RunSource | undefined {
  const [id] = numbersInAddress("run");
  if (id === undefined) return undefined;
  return { id, singledOut: numbersInAddress("track"), tracks: (range) => runsApi.tracks(sequence, id, range) };
}

export async function openEditor(id: number): Promise<Session> {
  const [{ username }, sequence] = await Promise.all([api.me(), api.sequence(id)]);
  const prefix = outboxPrefix(username, sequence);
  const setup = {
    sequence,
    username,
    server: labelServer(id),
    pictures: picturesOf(sequence),
    boxes: boxSource(id),
    candidates: candidateSource(id),
    outbox: new Outbox(browserStorage(), prefix),
    history: new OperationHistory(browserStorage("sessionStorage"), prefix),
    client: claimClientId(),
    frame: numbersInAddress("frame")[0] ?? 0,
    run: runInAddress(id),
    // The canvases paint in the next animation frame, and a timer set there fires after it.
    painted: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))),
  };
  const session = sessionOf(setup, await api.labelling(sequence.project));
  if (numbersInAddress("comments").length > 0) session.workspace.panel.value = "comments";
  if (numbersInAddress("propose").length > 0 && sequence.can.includes("propose")) session.workspace.open("propose");
  return session;
}

/** Connects the editor to the server and the browser, and returns the way to stop. */
export function runEditor({ workspace, jobs }: Session): () => void {
  const { editor } = workspace;
  const { outbox, sequence } = editor;
  const sweeps = numbersInAddress("sweep").length > 0;
  document.title = `${sequence.name} · multicam-annotator`;
  // The map works without its picture, so a failure leaves it as a plain grid.
  if (sequence.has_pictures)
    api.ground(sequence.id).then(
      (picture) => (workspace.groundPicture.value = picture),
      () => undefined,
    );
  const stops = [
    editor.start(),
    workspace.start(),
    jobs.start(),
    editor.playhead.wanted.subscribe((frame) => events.tell({ sequence: sequence.id, frame })),
    events.listen((news) => [editor.sync, jobs].forEach((store) => store.receive(news))),
    listenToKeys(workspace),
    keepAddress(editor),
    watchOutbox(outbox),
  ];
  if (sweeps) void workspace.sweep.next();
  return () => stops.forEach((stop) => stop());
}

/**
 * A new calibration changes every view, and perhaps every picture; renamed classes change every form. So the editor is
 * built anew around the same unsaved work, undo history, frame, selection and stretch, when the user is in the middle of
 * nothing.
 */
export function followSettings({ setup, workspace }: Session, replace: (session: Session) => void): () => void {
  const { editor } = workspace;
  const recalibrated = () => editor.sync.calibration.value > setup.sequence.calibration.version;
  const due = computed(
    () => (recalibrated() || editor.sync.reconfigured.value) && !workspace.gesture.value && !workspace.dialog.value,
  );
  let timer: number | undefined;
  let stopped = false;
  const reopen = async () => {
    const { id, project } = setup.sequence;
    const [sequence, labelling] = await Promise.all([api.sequence(id), api.labelling(project)]).catch(
      () => [null, null] as const,
    );
    if (stopped || !due.value) return;
    if (!sequence || document.activeElement?.matches("input, textarea")) return schedule(RETRY_MS);
    stopped = true;
    const frame = editor.playhead.wanted.value;
    const session = sessionOf({ ...setup, sequence, pictures: picturesOf(sequence), frame }, labelling);
    session.workspace.editor.selection.value = editor.selection.value;
    session.workspace.editor.boxes.shown.value = editor.boxes.shown.value;
    session.workspace.editor.boxes.chosen.value = editor.boxes.chosen.value;
    session.workspace.editor.candidates.shown.value = editor.candidates.shown.value;
    session.workspace.marks.value = workspace.marks.value;
    session.workspace.editor.say(
      recalibrated()
        ? "The calibration, the ground or the region has changed. Every cuboid stays where it is in the world."
        : "The project's classes have changed.",
    );
    replace(session);
  };
  const schedule = (delay: number) => {
    clearTimeout(timer);
    timer = window.setTimeout(() => void reopen(), delay);
  };
  const unsubscribe = due.subscribe((isDue) => {
    if (isDue) schedule(0);
  });
  return () => {
    stopped = true;
    unsubscribe();
  };
}
