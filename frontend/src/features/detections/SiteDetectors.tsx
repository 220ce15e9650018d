import { Download } from "lucide-preact";
import { detectors, type SiteDetector } from "../../api/detectors";
import type { Project } from "../../api/types";
import type { Jobs } from "../../sync/jobs";
import { DeleteForGood } from "../../ui/DeleteForGood";
import { Failure, Pending } from "../../ui/Failure";
import { count, figure, moment } from "../../ui/format";
import { JobCard } from "../../ui/JobCards";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { doneKey } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";

const ANCHOR = "site-detectors";

/** The browser looks for the address's anchor before the page has loaded what it shows. */
function showIfAddressed(section: HTMLElement | null) {
  if (location.hash === `#${ANCHOR}`) section?.scrollIntoView();
}

interface Props {
  project: Project;
  sequences: { id: number; name: string }[];
  jobs: Jobs;
}

export function SiteDetectors({ project, sequences, jobs }: Props) {
  const { value: models, error, reload } = useRequest(() => detectors.list(project.id), { refresh: doneKey(jobs) });
  const { failure, run } = useAction(reload);
  if (!models) return <Pending error={error} />;
  const nameOf = (sequence: number) => sequences.find(({ id }) => id === sequence)?.name;
  const trainings = jobs.shown.value.filter(({ kind, sequence }) => kind === "train_detector" && nameOf(sequence));
  const researches = project.can.includes("propose");
  return (
    <section id={ANCHOR} aria-label="Site detectors" ref={showIfAddressed}>
      <h2>Site detectors</h2>
      <p class="muted">
        A site detector is a small, fast detector for one set of cameras. A run uses the newest one for its cameras that
        passed its check. If you delete them, the next long run trains a new one. The boxes that they found stay.
      </p>
      <Failure error={failure} />
      {trainings.map((job) => (
        <JobCard key={job.id} jobs={jobs} job={job} can={project.can}>
          <span class="muted">{nameOf(job.sequence)}</span>
        </JobCard>
      ))}
      {models.length === 0 && (
        <div class="empty">
          <p>There is no site detector yet.</p>
          <p class="muted">
            {researches
              ? "A long run trains one. Or open a sequence, press Propose, and then “Train a site detector”."
              : "A researcher or an admin makes one by proposing tracks in a long sequence."}
          </p>
        </div>
      )}
      {models.map((model) => (
        <article key={model.id} class="tile model" aria-label={`Site detector ${model.id}`}>
          <Description model={model} />
          {researches && (
            <footer class="line">
              <a class="button" href={detectors.weightsAddress(model.id)} download>
                <Download /> Download
              </a>
              <span class="spacer" />
              <DeleteForGood remove={() => run(() => detectors.remove(model.id))} />
            </footer>
          )}
        </article>
      ))}
    </section>
  );
}

function whyUnused({ passed, withheld_by, teacher_in_use }: SiteDetector): string | null {
  if (!passed) return "It agreed on too few boxes";
  if (withheld_by) return `It was trained on labels withheld by ${withheld_by}`;
  return teacher_in_use ? null : "The server now has another general detector";
}

function Description({ model }: { model: SiteDetector }) {
  const { id, created, cameras, learned_from, instants, verified_instants, teacher, clear, confirmed } = model;
  const ranges = learned_from.map(({ sequence, first, last }) => `${sequence}, frames ${first}–${last}`).join("; ");
  const unused = whyUnused(model);
  return (
    <>
      <header class="line">
        <strong>Site detector {id}</strong>
        <span class={unused ? "badge proposed" : "badge verified"}>{unused ? "not used" : "passed its check"}</span>
        <span class="spacer" />
        <span class="muted">{moment(created)}</span>
      </header>
      <div class="muted">
        <p>Cameras: {cameras.join(", ")}</p>
        <p>Finds: {model.labels.join(", ")}</p>
        <p>
          Learned from {ranges}: {count(instants, "frame")}
          {verified_instants > 0 && <Terms>{`, ${figure(verified_instants)} of them with verified labels`}</Terms>}
        </p>
        <p>
          Agreed with {teacher} on {figure(confirmed)} of {count(clear, "box", "boxes")}, in pictures that it did not
          learn from
        </p>
      </div>
      {unused && <p class="caution">{unused}, so runs do not use it.</p>}
    </>
  );
}
