import { useEffect, useMemo } from "preact/hooks";
import { api } from "../../api/client";
import { imports, setup, type Import, type Inspection, type Moment, type MomentQuery } from "../../api/imports";
import type { SequenceSummary } from "../../api/types";
import type { ChosenFile, UploadProgress } from "../../api/uploads";
import { ClassQuestion } from "../../ui/ClassQuestion";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { bytes, count } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { useListener } from "../../ui/use-listener";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { InvertedPoses } from "./CalibrationReading";
import { Contents } from "./Contents";
import { Dropzone } from "./Dropzone";
import { Discard, Finishing } from "./Finishing";
import { DoneQuestion, NamesOffer, OpenQuestion } from "./Questions";
import { anchored, offsetsOf } from "./stores/offsets";
import { ImportSession } from "./stores/session";
import { View } from "./View";
import { Views, type Syncing } from "./Views";

export function ImportPage({ id, files = [] }: { id: number; files?: ChosenFile[] }) {
  const { value, error } = useRequest(() => Promise.all([api.sequences(), imports.get(id)]));
  if (!value) return <Waiting error={error} what="import" />;
  const [sequences, draft] = value;
  const into = sequences.find((each) => each.id === draft.sequence);
  return (
    <Shell title={into ? "Add to" : "Import a sequence"} sequence={into}>
      <Importing draft={draft} into={into} files={files} />
    </Shell>
  );
}

function Importing({ draft, into, files }: { draft: Import; into?: SequenceSummary; files: ChosenFile[] }) {
  const session = useMemo(() => new ImportSession(draft, into?.calibrated ?? false), [draft]);
  useEffect(() => session.start(files), [session]);
  const [progress, inspection] = [session.progress.value, session.inspection.value];
  const more = {
    onFiles: (chosen: ChosenFile[]) => void session.add(chosen),
    onError: (error: unknown) => (session.failure.value = error),
  };
  if (progress) return <Uploading progress={progress} session={session} />;
  if (session.incomplete.value || !(inspection || session.busy.value))
    return (
      <section class="importing">
        <Failure error={session.failure.value} />
        {!draft.server_folder && (
          <Dropzone {...more}>
            <strong>{session.incomplete.value ? "The upload stopped before its end" : "Choose other files"}</strong>
            {session.incomplete.value && (
              <p class="muted">Choose the same files again. Only what is missing is sent.</p>
            )}
          </Dropzone>
        )}
        <div class="buttons">
          <Discard session={session} />
          <Button onClick={() => session.endUpload()}>
            {draft.server_folder ? "Try again" : "Go on with what has arrived"}
          </Button>
        </div>
      </section>
    );
  if (!inspection)
    return (
      <p class="muted" role="status">
        Looking at the files…
      </p>
    );
  return (
    <div class="importing wide">
      <div class="found">
        <Contents session={session} inspection={inspection} />
        {!draft.server_folder && (
          <Dropzone small {...more}>
            <span class="muted">Is something missing? Drop it here.</span>
          </Dropzone>
        )}
      </div>
      <Outcome session={session} inspection={inspection} />
      <Finishing session={session} inspection={inspection} into={into} />
    </div>
  );
}

function Uploading({ progress, session }: { progress: UploadProgress; session: ImportSession }) {
  useListener("beforeunload", (event) => session.progress.peek() && event.preventDefault());
  return (
    <section class="tile" aria-label="Upload">
      <header>
        <strong>Uploading</strong>
        <span class="muted spacer">
          {bytes(progress.sent)} of {bytes(progress.size)} · {count(progress.filesLeft, "file")} to go
        </span>
        <Discard session={session} />
      </header>
      <progress value={progress.sent / Math.max(progress.size, 1)} />
      <p class={progress.stalled ? "error" : "muted"} role="status">
        {progress.stalled
          ? "The server cannot be reached. The upload goes on by itself when it is back."
          : "If this page is closed, open the import again and choose the same files: it goes on from here."}
      </p>
    </section>
  );
}

interface Props {
  session: ImportSession;
  inspection: Inspection;
}

/** The views, or what stands between the files and them. */
function Outcome({ session, inspection }: Props) {
  const { id, sequence } = session.draft;
  const { reading, question, problem, preview } = inspection;
  const fps = preview?.own_times ? undefined : preview?.fps;
  const moment = (query: MomentQuery) =>
    sequence ? setup.moment(sequence, query) : imports.moment(id, { ...query, fps });
  const syncing: Syncing = {
    anchor: (found) => anchored(found, {}, null),
    onOffsets: (offsets) => session.answer({ offset: offsets }),
    bySound: () => session.offsetsBySound(),
    marks: session.entered.value.marks,
    onMarks: (marks) => session.enter({ marks }),
  };
  return (
    <div class="outcome" aria-busy={session.busy.value !== null}>
      {reading && (
        <p class="empty muted" role="status">
          Reading the recordings: {reading} is next…
        </p>
      )}
      {question && !question.classes && <OpenQuestion session={session} inspection={inspection} question={question} />}
      <NamesOffer session={session} inspection={inspection} />
      {inspection.classes && (
        <ClassQuestion
          question={inspection.classes}
          answers={session.answers.value.classes ?? {}}
          onChange={(classes) => session.answer({ classes })}
        />
      )}
      {question?.option === "pair" && !sequence && <Unpaired inspection={inspection} moment={moment} />}
      {problem && (
        <div class="tile trouble" role="alert">
          <strong>This cannot be imported as it is</strong>
          <p>{problem}</p>
          <p class="muted">
            Leave it out, or {session.draft.server_folder ? "repair it and reload" : "upload a repaired file"}.
          </p>
        </div>
      )}
      {inspection.seems_inverted && <InvertedPoses session={session} />}
      <DoneQuestion session={session} inspection={inspection} />
      {preview && (
        <Views
          key={fps}
          preview={preview}
          offsets={{ ...offsetsOf(preview.views), ...session.answers.value.offset }}
          moment={moment}
          syncing={sequence ? undefined : syncing}
        />
      )}
    </div>
  );
}

/** The recordings, to be told apart by eye. */
function Unpaired({ inspection, moment }: { inspection: Inspection; moment: (query: MomentQuery) => Promise<Moment> }) {
  return (
    <div class="views">
      {inspection.views.map(
        ({ name, clock }) =>
          clock && (
            <View
              key={name}
              view={{ camera: { name, ...clock }, clock }}
              moment={moment}
              mark={{ time: clock.first_s, step: 0 }}
            />
          ),
      )}
    </div>
  );
}
