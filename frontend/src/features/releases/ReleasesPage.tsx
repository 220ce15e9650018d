import { Plus } from "lucide-preact";
import { api } from "../../api/client";
import { releases, type Release } from "../../api/releases";
import { count, moment } from "../../ui/format";
import { JobCard } from "../../ui/JobCards";
import { Shell } from "../../ui/Shell";
import { doneKey, useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { splitColour, Swatch, Undone } from "./parts";

export function ReleasesPage({ id }: { id: number }) {
  const jobs = useJobs(api.allJobs);
  const { value, error } = useRequest(() => Promise.all([api.project(id), api.sequences(), releases.list(id)]), {
    refresh: doneKey(jobs),
  });
  if (!value) return <Waiting error={error} what="project" />;
  const [project, everySequence, all] = value;
  const sequences = everySequence.filter((sequence) => sequence.project === id);
  const [named, automatic] = [all.filter((each) => !each.automatic), all.filter((each) => each.automatic)];
  const curates = project.can.includes("export");
  const freezing = jobs.shown.value.filter(
    ({ kind, state, sequence }) => kind === "freeze" && state !== "done" && sequences.some(({ id }) => id === sequence),
  );
  return (
    <Shell title={`Releases of ${project.name}`}>
      <section aria-label="Releases">
        <header>
          <p class="muted spacer">
            A release is a frozen copy of the labels, split for training and testing. Later edits never change it.
          </p>
          {curates && (
            <a class="button primary" href={`/projects/${project.id}/releases/new/`}>
              <Plus /> New release
            </a>
          )}
        </header>
        {freezing.map((job) => (
          <JobCard key={job.id} jobs={jobs} job={job} can={project.can}>
            <span class="muted">{job.author}</span>
          </JobCard>
        ))}
        {named.length === 0 && (
          <div class="empty">
            <p>Nothing has been released yet.</p>
            <p class="muted">
              {curates
                ? "Press New release to choose the splits, see what is unfinished, and freeze the rest."
                : "A curator or an admin can make a release."}
            </p>
          </div>
        )}
        {named.map((release) => (
          <ReleaseTile key={release.id} release={release} />
        ))}
      </section>
      {automatic.length > 0 && (
        <details class="release-more">
          <summary>{count(automatic.length, "release")} made by exporting a sequence</summary>
          <section>
            {automatic.map((release) => (
              <ReleaseTile key={release.id} release={release} />
            ))}
          </section>
        </details>
      )}
    </Shell>
  );
}

function ReleaseTile({ release }: { release: Release }) {
  return (
    <article class="tile sequence" aria-label={release.name}>
      <div>
        <p class="line">
          <a class="whole-tile" href={`/releases/${release.id}/`}>
            <strong>{release.name}</strong>
          </a>
          <span class="muted">
            {release.author} · {moment(release.created)}
          </span>
          <Undone splits={release.splits} />
        </p>
        <p class="line muted">
          {release.splits.map(({ name, frames, withheld }, index) => (
            <span key={name} class="release-name">
              <Swatch split={index} /> {name}: {count(frames, "frame")}
              {withheld && <span class="badge proposed">withheld</span>}
            </span>
          ))}
        </p>
      </div>
      <div class="release-shares">
        {release.splits.map(({ name, frames }, index) => (
          <span key={name} style={{ flexGrow: frames, background: splitColour(index) }} />
        ))}
      </div>
    </article>
  );
}
