/** What was recognised among an import's files, and the choices about it. */

import type { FoundView, Inspection } from "../../api/imports";
import { count, duration } from "../../ui/format";
import { AnswerField, decimal, TypedAnswer, UNITS } from "./Questions";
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

function Calibration({ session, inspection: { calibrations, calibration, cameras } }: Props) {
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
        <select
          aria-label="Calibration file"
          value={chosen}
          onChange={({ currentTarget: { value } }) =>
            session.chooseCalibration(value === NONE ? { uncalibrated: true } : { calibration: value })
          }
        >
          {chosen === OPEN && <option value={OPEN}>Choose…</option>}
          {calibrations.map(({ path, format }) => (
            <option key={path} value={path}>
              {path === "." ? format : path === format ? path : `${format}: ${path}`}
            </option>
          ))}
          <option value={NONE}>{adding ? "Keep the sequence's own" : "None yet"}</option>
        </select>
      )}
      {calibration &&
        [UNITS, asked.lens, asked.image_size, asked.orientation, asked.fit].map(
          (question) => question && <AnswerField key={question.option} session={session} question={question} />,
        )}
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
      {views.length === 0 && <p class="muted">None were found. Without any, people are labelled over a ground grid.</p>}
      {views.map((view) => {
        const value = view.left_out ? LEAVE_OUT : (view.camera ?? OPEN);
        return (
          <div key={view.name} class={`pairing ${view.left_out ? "muted" : ""}`}>
            <div>
              <strong>{view.name}</strong>
              {!adding && <p class="muted">{describe(view)}</p>}
            </div>
            <select
              aria-label={`Camera of ${view.name}`}
              aria-invalid={value === OPEN && cameras.length > 0}
              value={value}
              onChange={(event) => choose(view.name, event.currentTarget.value)}
            >
              {value === OPEN && <option value={OPEN}>Choose…</option>}
              {cameras.map((camera) => (
                <option key={camera} value={camera}>
                  {camera}
                </option>
              ))}
              <option value={NONE}>{adding ? "As it is" : calibration ? "Not calibrated" : "Import"}</option>
              {!adding && <option value={LEAVE_OUT}>Leave out</option>}
            </select>
          </div>
        );
      })}
      {unrecorded.length > 0 && (
        <div class="unrecorded">
          <p class="muted">Cameras with no recording, which can still have boxes:</p>
          {unrecorded.map((name) => (
            <Tick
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
  const { camera } = session.asked.value;
  if (labels.length + detections.length === 0) return null;
  return (
    <section class="tile" aria-label="Labels and boxes">
      <h2>Labels and boxes</h2>
      {labels.map(({ path, format }) => (
        <Tick
          key={path}
          checked={chosen === path}
          onChange={(ticked) => session.answer({ labels: ticked ? path : undefined, complete: undefined })}
          label={path}
          note={`${format}, as verified tracks`}
        />
      ))}
      {detections.map(({ path, format }) => (
        <Tick
          key={path}
          checked={boxes.includes(path)}
          onChange={(ticked) =>
            session.answer({ detections: ticked ? [...boxes, path] : boxes.filter((each) => each !== path) })
          }
          label={path}
          note={format}
        />
      ))}
      {camera && <AnswerField session={session} question={camera} />}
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
      <label>
        Replace the damaged files of
        <select
          value={session.answers.value.replace ?? NONE}
          onChange={({ currentTarget: { value } }) => session.answer({ replace: value || undefined })}
        >
          <option value={NONE}>no camera</option>
          {views.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
    </section>
  );
}

interface TickProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  label: string;
  note?: string;
}

function Tick({ checked, onChange, label, note }: TickProps) {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span class="path">
        {label}
        {note && <small class="muted">{note}</small>}
      </span>
    </label>
  );
}
