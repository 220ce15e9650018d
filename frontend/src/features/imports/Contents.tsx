/** What was recognised among an import's files, and the choices about it. */

import type { FoundView, Inspection } from "../../api/imports";
import { Check, Select } from "../../ui/fields";
import { count, duration } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { CalibrationReading } from "./CalibrationReading";
import { AnswerField, decimal, FIRST_FRAME, IDENTITY, TypedAnswer, UNITS } from "./Questions";
import type { ImportSession } from "./stores/session";

/** The values of the options that are no camera and no path. Neither can be empty or start with a slash. */
const [NONE, LEAVE_OUT, OPEN] = ["", "/out", "/open"];

interface Props {
  session: ImportSession;
  inspection: Inspection;
}

export function Contents({ session, inspection }: Props) {
  const { unrecognised, unrecognised_count } = inspection;
  const isNew = !session.draft.sequence;
  return (
    <>
      <Calibration session={session} inspection={inspection} />
      {(isNew || inspection.calibration) && <Recordings session={session} inspection={inspection} />}
      {isNew && <Frames session={session} inspection={inspection} />}
      <LabelsAndBoxes session={session} inspection={inspection} />
      {inspection.recording_files > 0 && <Replacing session={session} inspection={inspection} />}
      {unrecognised_count > 0 && (
        <details class="muted">
          <summary>{count(unrecognised_count, "other file")}, not used</summary>
          <p class="path">{unrecognised.join(", ") + (unrecognised_count > unrecognised.length ? ", …" : "")}</p>
        </details>
      )}
    </>
  );
}

function Calibration({ session, inspection }: Props) {
  const { calibrations, calibration, cameras } = inspection;
  const asked = session.asked.value;
  const adding = Boolean(session.draft.sequence);
  const chosen = calibration ?? (session.answers.value.uncalibrated ? NONE : OPEN);
  return (
    <section class="tile" aria-label="Calibration">
      <header>
        <h2>Calibration</h2>
        {cameras.length > 0 && <span class="muted">{count(cameras.length, "camera")}</span>}
      </header>
      {calibrations.length === 0 ? (
        <p class="muted">
          None was found.{adding || " The sequence can be stored without one, and be given one later."}
        </p>
      ) : (
        <Select
          aria-label="Calibration file"
          options={[
            chosen === OPEN && [OPEN, "Choose…"],
            ...calibrations.map(
              ({ path, format }) =>
                [path, path === "." ? format : path === format ? path : `${format}: ${path}`] as const,
            ),
            [NONE, adding ? "Keep the sequence's own" : "None yet"],
          ]}
          value={chosen}
          onChange={(value) =>
            session.chooseCalibration(value === NONE ? { uncalibrated: true } : { calibration: value })
          }
        />
      )}
      {calibration &&
        [UNITS, asked.quaternion, asked.lens, asked.image_size, asked.orientation, asked.fit].map(
          (question) => question && <AnswerField key={question.option} session={session} question={question} />,
        )}
      {calibration && <CalibrationReading session={session} inspection={inspection} />}
    </section>
  );
}

function describe({ files, is_video, clock }: FoundView): string {
  const kind = is_video ? (files > 1 ? `${files} videos in a row` : "video") : count(files, "picture");
  const facts = clock && [`${clock.width}x${clock.height}`, ...(is_video ? [duration(clock.last_s)] : [])];
  return [kind, ...(facts ?? [])].join(" · ");
}

function Recordings({ session, inspection: { views, cameras, calibration, preview } }: Props) {
  const { pair = {}, leave_out = [], reference } = session.answers.value;
  const adding = Boolean(session.draft.sequence);
  const without = (name: string) => leave_out.filter((each) => each !== name);
  const choose = (name: string, value: string) => {
    const others = Object.fromEntries(Object.entries(pair).filter(([each]) => each !== name));
    if (value === LEAVE_OUT)
      session.answer({
        pair: others,
        leave_out: [...leave_out, name],
        reference: name === reference ? undefined : reference,
      });
    else session.answer({ pair: { ...others, [name]: value }, leave_out: without(name) });
  };
  const unrecorded = cameras.filter(
    (name) =>
      !adding &&
      !views.some((view) => view.name === name) &&
      (leave_out.includes(name) || preview?.views.some(({ camera, clock }) => camera.name === name && !clock)),
  );
  return (
    <section class="tile" aria-label="Recordings">
      <h2>{adding ? "Cameras" : "Recordings"}</h2>
      {views.length === 0 && (
        <p class="muted">None were found. Without any, objects are labelled over a ground grid.</p>
      )}
      {views.map((view) => {
        const value = view.left_out ? LEAVE_OUT : (view.camera ?? OPEN);
        return (
          <div key={view.name} class={`pairing ${view.left_out ? "muted" : ""}`}>
            <div>
              <strong>{view.name}</strong>
              {!adding && <p class="muted">{describe(view)}</p>}
            </div>
            <Select
              aria-label={`Camera of ${view.name}`}
              aria-invalid={value === OPEN && cameras.length > 0}
              options={[
                value === OPEN && [OPEN, "Choose…"],
                ...cameras,
                [NONE, adding ? "As it is" : calibration ? "Not calibrated" : "Import"],
                !adding && [LEAVE_OUT, "Leave out"],
              ]}
              value={value}
              onChange={(choice) => choose(view.name, choice)}
            />
          </div>
        );
      })}
      {!adding && <TypedAnswer session={session} option="pattern" placeholder="as the names suggest" />}
      {unrecorded.length > 0 && (
        <div class="unrecorded">
          <p class="muted">Cameras with no recording, which can still have boxes:</p>
          {unrecorded.map((name) => (
            <Check
              key={name}
              checked={!leave_out.includes(name)}
              onChange={(kept) => session.answer({ leave_out: kept ? without(name) : [...leave_out, name] })}
              label={name}
            />
          ))}
        </div>
      )}
    </section>
  );
}

/** Parted by commas or, where those are decimal marks, by semicolons or spaces. */
function fourNumbers(text: string): string[] {
  const parts = text.split(/[,;]?\s+|;/);
  return parts.length === 4 ? parts.map(decimal) : text.split(",");
}

function Frames({ session, inspection: { preview } }: Props) {
  const rate = preview ? String(Number(preview.fps.toFixed(3))) : undefined;
  return (
    <section class="tile" aria-label="Frames">
      <div class="fields">
        <TypedAnswer session={session} option="fps" placeholder={rate} parse={decimal} />
        <TypedAnswer session={session} option="stride" label="Keep one frame in" placeholder="1" />
      </div>
      <TypedAnswer
        session={session}
        option="region"
        label="Labelled region in metres: x0, y0, x1, y1"
        placeholder={preview?.region?.join(", ") ?? "everywhere"}
        parse={fourNumbers}
      />
    </section>
  );
}

function LabelsAndBoxes({ session, inspection: { labels, detections } }: Props) {
  const { labels: chosen, detections: boxes = [] } = session.answers.value;
  const { camera, columns, box_size, first_frame } = session.asked.value;
  if (labels.length + detections.length === 0) return null;
  return (
    <section class="tile" aria-label="Labels and boxes">
      <h2>Labels and boxes</h2>
      {labels.map(({ path, format }) => (
        <Check
          key={path}
          checked={chosen === path}
          onChange={(ticked) =>
            session.answer({ labels: ticked ? path : undefined, complete: undefined, identity: undefined })
          }
        >
          {described(path, `${format}, as verified tracks`)}
        </Check>
      ))}
      {detections.map(({ path, format }) => (
        <Check
          key={path}
          checked={boxes.includes(path)}
          onChange={(ticked) =>
            session.answer({ detections: ticked ? [...boxes, path] : boxes.filter((each) => each !== path) })
          }
        >
          {described(path, format)}
        </Check>
      ))}
      {[boxes.length > 0 && IDENTITY, camera, columns].map(
        (question) => question && <AnswerField key={question.option} session={session} question={question} />,
      )}
      {(boxes.length > 0 || box_size || first_frame) && (
        <>
          <TypedAnswer session={session} option="box_size" placeholder="the pictures' size" />
          <AnswerField session={session} question={FIRST_FRAME} />
        </>
      )}
    </section>
  );
}

function Replacing({ session, inspection: { views, recording_files } }: Props) {
  return (
    <section class="tile" aria-label="Videos and pictures">
      <header>
        <h2>Videos and pictures</h2>
        <span class="muted">{count(recording_files, "file")}</span>
      </header>
      <Select
        label="Replace the damaged files of"
        options={[[NONE, "no camera"], ...views.map(({ name }) => name)]}
        value={session.answers.value.replace ?? NONE}
        onChange={(name) => session.answer({ replace: name || undefined })}
      />
    </section>
  );
}

const described = (path: string, note: string) => (
  <span>
    {path === "." ? "the whole folder" : path}
    <small class="muted">
      <Terms>{note}</Terms>
    </small>
  </span>
);
