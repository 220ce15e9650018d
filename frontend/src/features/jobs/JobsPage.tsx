import { api } from "../../api/client";
import type { Job, Project, SequenceSummary } from "../../api/types";
import { overviewAddress } from "../../ui/address";
import { Failure } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { JobCard } from "../../ui/JobCards";
import { Shell } from "../../ui/Shell";
import { useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";

export function JobsPage() {
  const { value, error } = useRequest(() => Promise.all([api.projects(), api.sequences(), api.allJobs()]));
  if (!value) return <Waiting error={error} />;
  const [projects, sequences, first] = value;
  return (
    <Shell title="Jobs">
      <JobList projects={projects} sequences={sequences} first={first} />
    </Shell>
  );
}

function JobList({ projects, sequences, first }: { projects: Project[]; sequences: SequenceSummary[]; first: Job[] }) {
  const jobs = useJobs(api.allJobs, first);
  return (
    <section>
      {!jobs.reachable.value && <Failure error="The server cannot be reached, so this list may be out of date." />}
      {jobs.all.value.length === 0 && (
        <div class="empty">
          <p>Nothing has run yet.</p>
          <p class="muted">
            <a href="/">Open a sequence</a> and press Propose or Export. Their progress and results are listed here.
          </p>
        </div>
      )}
      {jobs.all.value.map((job) => {
        const sequence = sequences.find(({ id }) => id === job.sequence);
        const can = projects.find(({ id }) => id === sequence?.project)?.can ?? [];
        return (
          <JobCard key={job.id} jobs={jobs} job={job} can={can}>
            <span class="muted">
              <a href={overviewAddress(job.sequence)}>{sequence?.name ?? "Open the sequence"}</a> · {job.author} ·{" "}
              {moment(job.created)}
            </span>
          </JobCard>
        );
      })}
    </section>
  );
}
