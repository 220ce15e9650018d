import { Crosshair, FilePlus2, LandPlot } from "lucide-preact";
import { api } from "../../api/client";
import { setup } from "../../api/imports";
import { count, duration } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { readDraft, useDraft } from "../../ui/use-draft";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { BoxDownloads } from "../detections/BoxDownloads";
import { DeleteButton } from "../trash/DeleteButton";
import { Clocks, type ClocksDraft } from "./Clocks";
import { offsetsOf } from "./stores/offsets";
import { Views } from "./Views";

const UNSAVED = "Your new offsets are not saved, so they are not in use. They stay on this page. Leave it anyway?";
const draftName = (id: number) => `offsets of sequence ${id}`;

/** A stored sequence's views under the ground grid, its clocks, and the way to add files to it. */
export function SetupPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => Promise.all([api.projects(), setup.get(id)]));
  const [draft, setDraft] = useDraft<ClocksDraft>(draftName(id));
  if (!value) return <Waiting error={error} what="sequence" />;
  const [projects, opened] = value;
  const { sequence, preview } = opened;
  const can = projects.find((each) => each.id === sequence.project)?.can ?? [];
  const warnOfDraft = (event: Event) => {
    // Read anew, since this click may just have ended the typing of an offset.
    if (can.includes("calibrate") && readDraft(draftName(id)) && !confirm(UNSAVED)) event.preventDefault();
  };
  const [canImport, adding] = [can.includes("import"), `/projects/${sequence.project}/import/?sequence=${id}`];
  return (
    <Shell title="Setup of" sequence={sequence}>
      <div class="importing wide setup">
        <div class="line">
          <span class="muted spacer">
            {count(sequence.camera_count, "camera")} · {count(sequence.frame_count, "frame")} ·{" "}
            {duration(sequence.duration_s)}
          </span>
          {canImport && <DeleteButton kind="sequence" id={id} name={sequence.name} />}
          {canImport && (
            <a class="button" href={adding}>
              <FilePlus2 /> {sequence.calibrated ? "Add or replace files" : "Add a calibration"}
            </a>
          )}
          {can.includes("calibrate") && (
            <a
              class={`button ${sequence.calibrated ? "" : "primary"}`}
              href={`/sequences/${id}/calibrate/`}
              onClick={warnOfDraft}
            >
              <Crosshair /> Calibrate
            </a>
          )}
          {sequence.calibrated && can.includes("calibrate") && (
            <a class="button" href={`/sequences/${id}/site/`} onClick={warnOfDraft}>
              <LandPlot /> Ground and region
            </a>
          )}
          {sequence.calibrated && (
            <a class="button primary" href={`/sequences/${id}/`} onClick={warnOfDraft}>
              Open the editor
            </a>
          )}
        </div>
        {!sequence.calibrated && (
          <p class="doubt">
            This sequence is not calibrated yet, so it cannot be labelled, tracked or exported.
            {canImport || " Ask a curator to add its calibration."}
          </p>
        )}
        {can.includes("export") && <BoxDownloads sequence={id} />}
        {can.includes("calibrate") ? (
          <Clocks opened={opened} draft={draft} onDraft={setDraft} />
        ) : (
          <Views preview={preview} offsets={offsetsOf(preview.views)} moment={(query) => setup.moment(id, query)} />
        )}
      </div>
    </Shell>
  );
}
