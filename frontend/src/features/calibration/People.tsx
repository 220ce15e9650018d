/** The tab in which the people say how far the views disagree, and repair them. */

import type { AnyCamera, Disagreement, Server } from "../../api/calibrating";
import { api } from "../../api/client";
import { isActive } from "../../sync/jobs";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { figure } from "../../ui/format";
import { JobCard } from "../../ui/JobCards";
import { Table } from "../../ui/Table";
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
          <Select
            label="Keep the clock of"
            class="choice"
            options={[["", "the cameras that agree with most others"], ...solved]}
            value={kept ?? ""}
            onChange={(name) => keep(name || undefined)}
          />
          {value && <span class="muted">Uses the set of boxes “{value.boxes}”.</span>}
        </div>
      )}
      <Failure error={error ?? failure} />
      {job && job.state !== "done" && <JobCard jobs={jobs} job={job} can={["calibrate"]} />}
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
  const distances = ({ pairs, before_m, after_m }: Omit<Disagreement, "helps" | "cameras">) => [
    figure(pairs),
    ...[before_m, after_m].map((metres) => (metres === null ? "–" : centimetres(metres))),
  ];
  const rows = report.cameras.map((camera) => [
    camera.name,
    ...distances(camera),
    `${camera.turned_deg.toFixed(2)}°`,
    centimetres(camera.moved_m),
    `${camera.clock_s.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 3 })} s`,
    camera.drift_s ? `${camera.drift_s.toFixed(2)} s` : "–",
  ]);
  return (
    <Table
      class="ruled totalled"
      caption="The median distance between where two views put one person"
      columns={["Camera", "Pairs of boxes", "Now", "Refined", "Turned", "Moved", "Clock", "Drift"]}
      rows={[...rows, ["All", ...distances(report)]]}
    />
  );
}
