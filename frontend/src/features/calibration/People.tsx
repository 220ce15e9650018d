/** The tab in which the people say how far the views disagree, and repair them. */

import type { AnyCamera, Disagreement, Server } from "../../api/calibrating";
import { api } from "../../api/client";
import { isActive } from "../../sync/jobs";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { JobCard } from "../../ui/JobCards";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { centimetres } from "./SlideReport";

interface Props {
  sequence: number;
  server: Server;
  /** The names of the cameras that have a pose. */
  solved: string[];
  onReview: (cameras: AnyCamera[], base: number) => Promise<void>;
}

export function People({ sequence, server, solved, onReview }: Props) {
  const jobs = useJobs(() => api.jobs(sequence));
  const { failure, run } = useAction();
  const [kept, keep] = useDraft<string>(`clock to keep ${sequence}`);
  const job = jobs.shown.value.find(({ kind }) => kind === "refine");
  const { value, error } = useRequest(server.refinement, { key: job?.state === "done" ? String(job.id) : "" });
  const { report, cameras, calibration = 0 } = value?.refinement ?? {};
  const lack =
    solved.length === 0
      ? "This needs a rough calibration to start from. Make one from marks first."
      : value?.boxes === null && "This needs boxes of people. Import some on the setup page, or propose tracks once.";
  return (
    <div class="column">
      <p class="muted">
        Everyone whom two cameras see at once should stand on the same spot in both. This tracks the people, measures
        how far the views disagree, and looks for poses and clocks that agree better. The first camera's pose and the
        scale stay fixed. Nothing changes until you save.
      </p>
      {lack ? (
        <p class="empty">{lack}</p>
      ) : (
        <div class="line">
          <Button
            class={report ? "" : "primary"}
            disabled={!value || (job && isActive(job))}
            onClick={() => run(async () => jobs.watch(await server.refine(kept)))}
          >
            {report ? "Measure again" : "Measure and refine"}
          </Button>
          <label class="check kept-clock">
            Keep the clock of
            <select value={kept ?? ""} onChange={({ currentTarget }) => keep(currentTarget.value || undefined)}>
              <option value="">the cameras that agree with most others</option>
              {solved.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          {value && <span class="muted">Uses the set of boxes “{value.boxes}”.</span>}
        </div>
      )}
      <Failure error={error ?? failure} />
      {job && job.state !== "done" && (
        <JobCard jobs={jobs} job={job} can={["calibrate"]}>
          {null}
        </JobCard>
      )}
      {report && (
        <section class="tile" aria-label="Disagreement">
          <Report report={report} />
          <div class="line">
            <p class="spacer">
              {cameras
                ? "Refining helps, on frames that were left out of the fit."
                : "Refining brings no clear gain on frames that were left out of the fit, so it is not offered."}
            </p>
            {cameras && (
              <Button class="primary" onClick={() => onReview(cameras, calibration)}>
                Review and save
              </Button>
            )}
          </div>
        </section>
      )}
    </div>
  );
}

function Report({ report }: { report: Disagreement }) {
  const distances = ({ pairs, before_m, after_m }: Omit<Disagreement, "helps" | "cameras">) => (
    <>
      <td>{pairs.toLocaleString("en")}</td>
      {[before_m, after_m].map((metres, index) => (
        <td key={index}>{metres === null ? "–" : centimetres(metres)}</td>
      ))}
    </>
  );
  return (
    <table>
      <caption>The median distance between where two views put one person</caption>
      <thead>
        <tr>
          {["Camera", "Pairs of boxes", "Now", "Refined", "Turned", "Moved", "Clock", "Drift"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {report.cameras.map((camera) => (
          <tr key={camera.name}>
            <td>{camera.name}</td>
            {distances(camera)}
            <td>{camera.turned_deg.toFixed(2)}°</td>
            <td>{centimetres(camera.moved_m)}</td>
            <td>{camera.clock_s.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 3 })} s</td>
            <td>{camera.drift_s ? `${camera.drift_s.toFixed(2)} s` : "–"}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <td>All</td>
          {distances(report)}
        </tr>
      </tfoot>
    </table>
  );
}
