import { Failure } from "../../ui/Failure";
import type { useJob } from "../../ui/use-jobs";

/** How far a job has come, or why it failed. */
export function Working({ work: { job, busy, failure } }: { work: ReturnType<typeof useJob> }) {
  if (failure) return <Failure error={failure} />;
  if (!busy) return null;
  return (
    <div class="progress" role="status">
      <span class="muted">{job?.state === "running" ? job.stage : "Waiting for a worker."}</span>
      <progress value={job?.state === "running" ? job.progress : 0} />
    </div>
  );
}
