import { Circle, CircleCheck, CircleDotDashed, CircleMinus, SquarePen } from "lucide-preact";
import { api } from "../../api/client";
import { ranges, team } from "../../api/team";
import { isActive } from "../../sync/jobs";
import { pageAddress } from "../../ui/address";
import { Failure } from "../../ui/Failure";
import { JobCard } from "../../ui/JobCards";
import { Shell } from "../../ui/Shell";
import { Synthetic } from "../../ui/Synthetic";
import { Terms } from "../../ui/Terms";
import { useJobs } from "../../ui/use-jobs";
import { useListener } from "../../ui/use-listener";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Cameras } from "./Cameras";
import { canBeLabelled, nextOf, stepsOf, type Link, type Step } from "./stores/steps";
import { unsavedIn } from "./unsaved";

const STATES = {
  open: { Icon: Circle, name: "not begun" },
  partial: { Icon: CircleDotDashed, name: "partly complete" },
  complete: { Icon: CircleCheck, name: "complete" },
  skipped: { Icon: CircleMinus, name: "not needed" },
};

async function load(id: number) {
  const [overview, assignments, { username }, projects, jobs] = await Promise.all([
    team.overview(id),
    ranges.list(id),
    api.me(),
    api.projects(),
    api.jobs(id),
  ]);
  const project = projects.find((each) => each.id === overview.sequence.project);
  const proposing = jobs.some((job) => job.kind === "propose" && isActive(job));
  const unsaved = unsavedIn(username, overview.sequence);
  return { ...overview, assignments, username, project, can: project?.can ?? [], proposing, unsaved };
}

export function OverviewPage({ id }: { id: number }) {
  const jobs = useJobs(() => api.jobs(id));
  const active = jobs.all.value.filter(isActive);
  const refresh = active.map((job) => job.id).join();
  const { value: standing, error, reload } = useRequest(() => load(id), { refresh, poll: true });
  useListener("focus", reload);
  if (!standing) return <Waiting error={error} what="sequence" />;
  const { sequence, project, can } = standing;
  const { why, link } = nextOf(standing);
  const failed = jobs.all.value.slice(0, 1).filter(({ state }) => state === "failed");
  return (
    <Shell title={sequence.name}>
      <p class="line overview-about">
        <span class="muted">In {project?.name}</span>
        {sequence.synthetic && <Synthetic />}
        <span class="spacer" />
        {canBeLabelled(standing) && (
          <a class="button" href={pageAddress(id, "editor")}>
            <SquarePen /> Open the editor
          </a>
        )}
      </p>
      <section aria-label="Next step">
        <div class="tile overview-next">
          <div>
            <h2>Next step</h2>
            <Terms>{why}</Terms>
          </div>
          {link && (
            <a class="button primary" href={link.address}>
              {link.label}
            </a>
          )}
        </div>
        <Failure error={error} />
        {[...failed, ...active].map((job) => (
          <JobCard key={job.id} jobs={jobs} job={job} can={can} />
        ))}
      </section>
      <ol class="overview-steps" aria-label="Steps">
        {stepsOf(standing).map((step) => (
          <StepRow key={step.title} step={step} primary={link} />
        ))}
      </ol>
      <Cameras {...standing} />
    </Shell>
  );
}

function StepRow({ step: { title, state, facts, links }, primary }: { step: Step; primary?: Link }) {
  const { Icon, name } = STATES[state];
  return (
    <li class={state} aria-label={title}>
      <Icon role="img" aria-label={name} />
      <strong>
        <Terms>{title}</Terms>
      </strong>
      <span class="muted spacer">
        <Terms>{facts}</Terms>
      </span>
      {links.map(
        (link) =>
          link &&
          link.label !== primary?.label && (
            <a key={link.address} href={link.address}>
              {link.label}
            </a>
          ),
      )}
    </li>
  );
}
