import { Cctv, ChartBar, ListChecks, Package, Settings2, Upload, UsersRound } from "lucide-preact";
import { api } from "../../api/client";
import { account, team } from "../../api/team";
import type { Progress, SequenceSummary } from "../../api/types";
import { outboxPrefix, reviewPrefix, storedEntries } from "../../sync/outbox";
import { pageAddress } from "../../ui/address";
import { browserStorage } from "../../ui/browser-storage";
import { count, duration } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { Synthetic } from "../../ui/Synthetic";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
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
              <div key={sequence.id} class="sequence-row">
                <SequenceCard
                  username={username}
                  sequence={sequence}
                  progress={progress.find((each) => each.sequence === sequence.id)}
                />
                {sequence.calibrated && (
                  <a
                    class="button quiet"
                    href={pageAddress(sequence.id, "review")}
                    title="Answer the tracker's questions"
                  >
                    <ListChecks /> Review
                  </a>
                )}
                {sequence.calibrated && project.can.includes("assign") && (
                  <a class="button quiet" href={`/sequences/${sequence.id}/ranges/`} title="Assign frames to people">
                    <UsersRound /> Ranges
                  </a>
                )}
                <a
                  class="button quiet"
                  href={`/sequences/${sequence.id}/setup/`}
                  title="Views, clocks, and adding labels or boxes"
                >
                  <Cctv /> Setup
                </a>
              </div>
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
  const unsaved = storedEntries(browserStorage(), outboxPrefix(username, sequence)).length;
  const { done_frames = 0, people = 0, people_to_review = 0, open_comments = 0 } = progress ?? {};
  const unsent = storedEntries(browserStorage(), reviewPrefix(username, sequence)).length;
  const done = done_frames / Math.max(sequence.frame_count, 1);
  return (
    <a class="tile sequence" href={`/sequences/${sequence.id}/`}>
      <div>
        <p class="line">
          <strong>{sequence.name}</strong>
          {sequence.synthetic && <Synthetic />}
          {!sequence.calibrated && <span class="badge proposed">not calibrated</span>}
          {people_to_review > 0 && <span class="badge proposed">{people_to_review} to review</span>}
          {open_comments > 0 && <span class="badge accepted">{count(open_comments, "open comment")}</span>}
          {unsaved > 0 && <span class="badge unsaved">{count(unsaved, "change")} not saved yet: open to save</span>}
          {unsent > 0 && <span class="badge unsaved">{count(unsent, "answer")} not saved yet: open Review</span>}
        </p>
        <p class="muted">
          {count(sequence.camera_count, "camera")} · {count(sequence.frame_count, "frame")} ·{" "}
          {duration(sequence.duration_s)} · {count(people, "track")}
        </p>
      </div>
      <div class="progress">
        <span class="muted">{Math.floor(100 * done)}% of frames done</span>
        <progress class="good" value={done} />
      </div>
    </a>
  );
}
