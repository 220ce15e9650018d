import { ChartBar, Package, Settings2, Upload } from "lucide-preact";
import { api } from "../../api/client";
import { account, team } from "../../api/team";
import type { Progress, SequenceSummary } from "../../api/types";
import { overviewAddress } from "../../ui/address";
import { count, duration } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { Synthetic } from "../../ui/Synthetic";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { unsavedIn } from "../overview/unsaved";
import { isWithAnnotator } from "../team/stages";
import { NewProject } from "./NewProject";

export function Home() {
  const { value, error } = useRequest(() =>
    Promise.all([account.get(), api.projects(), api.sequences(), api.progress(), team.work()]),
  );
  if (!value) return <Waiting error={error} />;
  const [{ username, may_make_projects }, projects, sequences, progress, work] = value;
  const tasks = { label: work.own.filter(isWithAnnotator), review: work.to_review };
  const waiting = Object.entries(tasks).flatMap(([task, { length }]) =>
    length > 0 ? `${count(length, "range")} to ${task}` : [],
  );
  return (
    <Shell title="Sequences">
      {waiting.length > 0 && (
        <p class="tile team-waiting">
          <span>You have {waiting.join(" and ")}.</span>
          <a class="button primary" href="/work/">
            Open my work
          </a>
        </p>
      )}
      {projects.length === 0 && (
        <div class="empty">
          <p>You are not a member of any project yet. Ask a project's admin for an invitation.</p>
        </div>
      )}
      {projects.map((project) => {
        const own = sequences.filter((sequence) => sequence.project === project.id);
        const canImport = project.can.includes("import");
        return (
          <section key={project.id}>
            <header>
              <h2>{project.name}</h2>
              <span class="badge">{project.role}</span>
              <span class="spacer" />
              <a class="button quiet" href={`/projects/${project.id}/`}>
                <Settings2 /> Classes, guidelines and members
              </a>
              <a class="button quiet" href={`/projects/${project.id}/team/`}>
                <ChartBar /> Progress
              </a>
              <a class="button quiet" href={`/projects/${project.id}/releases/`}>
                <Package /> Releases
              </a>
              {canImport && (
                <a class={`button ${own.length === 0 ? "primary" : ""}`} href={`/projects/${project.id}/import/`}>
                  <Upload /> Import
                </a>
              )}
            </header>
            {own.length === 0 && (
              <div class="empty">
                <p>This project has no sequences yet.</p>
                <p class="muted">
                  {canImport
                    ? "Press Import, and drop in the recordings with whatever calibration you have."
                    : "A curator or an admin can import recordings."}
                </p>
              </div>
            )}
            {own.map((sequence) => (
              <SequenceCard
                key={sequence.id}
                username={username}
                sequence={sequence}
                progress={progress.find((each) => each.sequence === sequence.id)}
              />
            ))}
          </section>
        );
      })}
      {may_make_projects && <NewProject />}
    </Shell>
  );
}

interface CardProps {
  username: string;
  sequence: SequenceSummary;
  progress?: Progress;
}

function SequenceCard({ username, sequence, progress }: CardProps) {
  const { changes, answers } = unsavedIn(username, sequence);
  const done = (progress?.done_frames ?? 0) / Math.max(sequence.frame_count, 1);
  return (
    <article class="tile sequence" aria-label={sequence.name}>
      <div>
        <p class="line">
          <a class="whole-tile" href={overviewAddress(sequence.id)}>
            <strong>{sequence.name}</strong>
          </a>
          {sequence.synthetic && <Synthetic />}
          {!sequence.calibrated && <span class="badge proposed">not calibrated</span>}
          {changes > 0 && <span class="badge unsaved">{count(changes, "change")} not saved yet</span>}
          {answers > 0 && <span class="badge unsaved">{count(answers, "answer")} not saved yet</span>}
        </p>
        <p class="muted">
          {count(sequence.camera_count, "camera")} · {duration(sequence.duration_s)} ·{" "}
          {count(progress?.people ?? 0, "track")}
        </p>
      </div>
      <div class="progress muted">
        <Terms>{`${Math.floor(100 * done)}% of frames done`}</Terms>
        <progress class="good" value={done} />
      </div>
    </article>
  );
}
