import { Crosshair, FilePlus2, LandPlot } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { setup, type Offsets } from "../../api/imports";
import { Button } from "../../ui/controls";
import { count, duration } from "../../views/format";
import { useRequest } from "../../views/use-request";
import { Shell } from "../Shell";
import { DeleteButton } from "../trash/DeleteButton";
import { Waiting } from "../Waiting";
import { Failure } from "./Failure";
import { offsetsOf } from "./offsets";
import { Views } from "./Views";

/** A stored sequence's views under the ground grid, its clocks, and the way to add files to it. */
export function SetupPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => Promise.all([api.me(), api.projects(), setup.get(id)]));
  const [saved, setSaved] = useState<Offsets | null>(null);
  const [changed, setChanged] = useState<Offsets | null>(null);
  const [failure, setFailure] = useState<unknown>(null);
  if (!value) return <Waiting error={error} what="sequence" />;
  const [{ username }, projects, { sequence, preview, reference }] = value;
  const can = projects.find((each) => each.id === sequence.project)?.can ?? [];
  const syncing = { reference, onOffsets: setChanged, bySound: () => setup.offsetsBySound(id) };
  const save = (offsets: Offsets) =>
    setup.saveOffsets(id, offsets).then(() => {
      setSaved(offsets);
      setChanged(null);
      setFailure(null);
    }, setFailure);
  const [canImport, adding] = [can.includes("import"), `/projects/${sequence.project}/import/?sequence=${id}`];
  return (
    <Shell username={username} title={sequence.name}>
      <div class="importing wide setup">
        <div class="line">
          <span class="muted spacer">
            {count(sequence.camera_count, "camera")} · {count(sequence.frame_count, "frame")} ·{" "}
            {duration(sequence.duration_s)}
          </span>
          {canImport && <DeleteButton kind="sequence" id={id} name={sequence.name} />}
          {canImport && (
            <a class="button" href={adding}>
              <FilePlus2 /> {sequence.calibrated ? "Add labels, boxes or a calibration" : "Add a calibration"}
            </a>
          )}
          {can.includes("calibrate") && (
            <a class={`button ${sequence.calibrated ? "" : "primary"}`} href={`/sequences/${id}/calibrate/`}>
              <Crosshair /> Calibrate
            </a>
          )}
          {sequence.calibrated && can.includes("calibrate") && (
            <a class="button" href={`/sequences/${id}/site/`}>
              <LandPlot /> Ground and region
            </a>
          )}
          {sequence.calibrated && (
            <a class="button primary" href={`/sequences/${id}/`}>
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
        <Views
          preview={preview}
          offsets={changed ?? saved ?? offsetsOf(preview.views)}
          moment={(query) => setup.moment(id, query)}
          syncing={can.includes("calibrate") ? syncing : undefined}
        />
        {(changed ?? saved) && (
          <div class="finishing">
            <div class="spacer">
              <Failure error={failure} />
              <p class="muted" role="status">
                {changed
                  ? `New offsets change which picture shows a frame. Frames and labels stay with ${reference ?? "the clock"}.`
                  : "The offsets are saved."}
              </p>
            </div>
            {changed && (
              <>
                <Button onClick={() => setChanged(null)}>Revert</Button>
                <Button class="primary" onClick={() => void save(changed)}>
                  Save the offsets
                </Button>
              </>
            )}
          </div>
        )}
      </div>
    </Shell>
  );
}
