/** The bar at the foot of an import: what will be stored, and the button that stores it. */

import { useState } from "preact/hooks";
import type { Inspection, Preview } from "../../api/imports";
import type { SequenceSummary } from "../../api/types";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { count } from "../../ui/format";
import { NewCalibration } from "./NewCalibration";
import { offsetsOf } from "./stores/offsets";
import type { ImportSession } from "./stores/session";

export function Discard({ session }: { session: ImportSession }) {
  const uploaded = !session.draft.server_folder;
  const discard = () =>
    (!uploaded || confirm("Discard this import, and delete what was uploaded for it?")) && session.discard();
  return (
    <Button type="button" class="quiet danger" onClick={discard}>
      Discard
    </Button>
  );
}

function factsOf({ summary, preview, calibration }: Inspection, adding: boolean): string {
  if (!summary || !preview) return "Nothing is stored yet.";
  const facts = [
    ...(adding
      ? [calibration && "a new calibration"]
      : [count(preview.views.length, "camera"), count(summary.frame_count, "frame")]),
    summary.labels,
    summary.labels && `${summary.done_frames > 0 ? count(summary.done_frames, "frame") : "no frame"} marked done`,
    summary.box_count > 0 && count(summary.box_count, "box", "boxes"),
    summary.replaced && `replaces ${summary.replaced}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** Shown where it matters: there are labels, and the cameras did not start together. */
function Reference({ session, preview }: { session: ImportSession; preview: Preview }) {
  const { labels, reference } = session.answers.value;
  const starts = Object.entries(offsetsOf(preview.views));
  if (!(reference ?? (labels && new Set(starts.map(([, offset]) => offset)).size > 1))) return null;
  const [first] = starts.toSorted(([, a], [, b]) => a - b);
  return (
    <Select
      label="Labels stay with"
      class="choice"
      options={starts.map(([name]) => name)}
      value={reference ?? preview.reference ?? first?.[0]}
      onChange={(name) => session.answer({ reference: name })}
    />
  );
}

interface Props {
  session: ImportSession;
  inspection: Inspection;
  into?: SequenceSummary;
}

export function Finishing({ session, inspection, into }: Props) {
  const [reviewed, setReviewed] = useState<Inspection | null>(null);
  const { summary, preview } = inspection;
  const [{ suggested = "", name = suggested, marks }, busy] = [session.entered.value, session.busy.value];
  const calibrated = preview?.views.every(({ camera }) => camera.R) ?? true;
  const marking = marks !== undefined && Boolean(preview?.views.some(({ clock }) => clock));
  const waitingFor =
    (marking && "Finish or cancel “Sync by one moment” first.") || (session.listening.value && "Listening…");
  const submit = async () => {
    // This very press may have ended the typing of an answer, which is then still being checked.
    const found = await session.settled();
    if (found?.calibration && session.isCalibrated) setReviewed(found);
    else if (found) await session.finish(name, found.calibration ? (found.version ?? undefined) : undefined);
  };
  return (
    <>
      <Form class="finishing" onSubmit={submit}>
        <Discard session={session} />
        <div class="spacer">
          {session.failure.value ? (
            <Failure error={session.failure.value} />
          ) : (
            <p class="muted" role="status">
              {busy === "storing"
                ? "Storing…"
                : waitingFor || (busy ? "Checking…" : factsOf(inspection, Boolean(into)))}
            </p>
          )}
        </div>
        {!into && preview && <Reference session={session} preview={preview} />}
        {!into && (
          <input
            aria-label="Sequence name"
            placeholder="Name of the sequence"
            required
            maxLength={100}
            value={name}
            onInput={(event) => session.enter({ name: event.currentTarget.value })}
          />
        )}
        <Button class="primary" disabled={!summary || busy === "storing" || Boolean(waitingFor)}>
          {into ? "Add" : calibrated ? "Import" : "Import uncalibrated"}
        </Button>
      </Form>
      {into && reviewed && (
        <NewCalibration session={session} sequence={into.id} inspection={reviewed} onClose={() => setReviewed(null)} />
      )}
    </>
  );
}
