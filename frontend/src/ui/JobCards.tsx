import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import type { Job, Project } from "../api/types";
import { isActive, type Jobs } from "../sync/jobs";
import { pageAddress } from "./address";
import { Button, IconButton } from "./controls";
import { Failure } from "./Failure";
import { useAction } from "./use-action";

/** Cancelling a job needs what starting it does. */
const KINDS = {
  propose: { title: "Proposals", needs: "propose" },
  detect: { title: "Finding objects", needs: "propose" },
  train_detector: { title: "Detector training", needs: "propose" },
  fine_tune: { title: "Fine-tuning", needs: "propose" },
  train_reid: { title: "Appearance training", needs: "propose" },
  embed: { title: "Embeddings", needs: "edit" },
  refine: { title: "Refining the calibration", needs: "calibrate" },
  freeze: { title: "Freezing a release", needs: "export" },
  preview_video: { title: "Preview video", needs: "export" },
  export: { title: "Export", needs: "export" },
  previews: { title: "Preview pictures", needs: "calibrate" },
} as const satisfies Record<Job["kind"], unknown>;

/** On the pages, only frames are called done. */
const stateOf = ({ state }: Job) => (state === "done" ? "finished" : state);

/** In the editor: the progress of jobs under way, and then their outcome. */
export function JobCards({ jobs, can }: Pick<Props, "jobs" | "can">) {
  return (
    <>
      {jobs.shown.value.map((job) => (
        <DismissibleJobCard key={job.id} jobs={jobs} job={job} can={can} />
      ))}
    </>
  );
}

interface Props {
  jobs: Jobs;
  job: Job;
  can: Project["can"];
  children?: ComponentChildren;
}

export function DismissibleJobCard({ jobs, job, can }: Props) {
  return (
    <JobCard jobs={jobs} job={job} can={can}>
      {!isActive(job) && <IconButton icon={X} label="Dismiss" onClick={() => jobs.dismiss(job)} />}
    </JobCard>
  );
}

export function JobCard({ jobs, job, can, children }: Props) {
  const { title, needs } = KINDS[job.kind];
  const queue = pageAddress(job.sequence, "review");
  const { failure, run } = useAction();
  const cancel = () => run(async () => jobs.watch(await api.cancelJob(job.id)));
  return (
    <section class={`job ${job.state}`} aria-label={title}>
      <header>
        <strong>{title}</strong>
        <span class="state">{job.state === "running" ? `${Math.floor(job.progress * 100)}%` : stateOf(job)}</span>
        <span class="spacer" />
        {children}
        {isActive(job) && can.includes(needs) && <Button onClick={cancel}>Cancel</Button>}
      </header>
      {job.subject && <p class="muted">{job.subject}</p>}
      {isActive(job) && <progress value={job.progress} />}
      <p role="status">{job.state === "queued" ? "Waiting for a worker." : isActive(job) ? job.stage : job.message}</p>
      <Failure error={isActive(job) && failure} />
      {job.kind === "propose" && job.state === "done" && can.includes("edit") && location.pathname !== queue && (
        <a class="button primary" href={queue}>
          Review
        </a>
      )}
      {job.download && can.includes("export") && (
        <a class="button primary" href={job.download} download>
          Download
        </a>
      )}
    </section>
  );
}
