import { api } from "../../api/client";
import { team, type FramesByState, type TeamProgress } from "../../api/team";
import { overviewAddress } from "../../ui/address";
import { figure, moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Legend, StageBar, total } from "./stages";

const percent = (part: number, whole: number) => `${Math.floor((100 * part) / Math.max(whole, 1))}%`;

export function TeamPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => Promise.all([api.project(id), team.progress(id)]), { poll: true });
  if (!value) return <Waiting error={error} what="project" />;
  const [project, { sequences, people }] = value;
  // A project that assigns no ranges has no use for their columns.
  const ranged = sequences.some(({ frames }) => total(frames) > 0);
  return (
    <Shell title={`Progress of ${project.name}`}>
      <section aria-label="By sequence">
        <header>
          <h2 class="spacer">By sequence</h2>
          {ranged && <Legend />}
        </header>
        <Sequences sequences={sequences} ranged={ranged} />
      </section>
      <section aria-label="By person">
        <header>
          <h2 class="spacer">By person</h2>
          <a href={`/projects/${id}/`}>Members</a>
        </header>
        <People people={people} ranged={ranged} />
      </section>
    </Shell>
  );
}

const Head = ({ names }: { names: string[] }) => (
  <thead>
    <tr>
      {names.map((name) => (
        <th key={name} class={name === "Ranges" ? "team-wide" : undefined}>
          <Terms>{name}</Terms>
        </th>
      ))}
    </tr>
  </thead>
);

const OF_RANGES = ["Ranges", "Frames", "Approved"];

const Frames = ({ frames, of }: { frames: FramesByState; of: number }) => (
  <>
    <td class="team-wide">
      <StageBar frames={frames} of={of} />
    </td>
    <td>{figure(of)}</td>
    <td>{of > 0 && percent(frames.approved, of)}</td>
  </>
);

function Sequences({ sequences, ranged }: Pick<TeamProgress, "sequences"> & { ranged: boolean }) {
  if (sequences.length === 0) return <p class="muted">This project has no sequences yet.</p>;
  return (
    <table class="team-table team-figures">
      <Head names={["Sequence", ...(ranged ? [...OF_RANGES, "Unassigned"] : ["Frames"]), "Done"]} />
      <tbody>
        {sequences.map(({ id, name, frame_count, frames, done_frames }) => (
          <tr key={id}>
            <th>
              <a href={overviewAddress(id)}>{name}</a>
            </th>
            {ranged ? <Frames frames={frames} of={frame_count} /> : <td>{figure(frame_count)}</td>}
            {ranged && <td>{figure(frame_count - total(frames))}</td>}
            <td>{percent(done_frames, frame_count)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function People({ people, ranged }: Pick<TeamProgress, "people"> & { ranged: boolean }) {
  return (
    <table class="team-table team-figures">
      <Head names={["Person", ...(ranged ? OF_RANGES : []), "Edits", "In 7 days", "Last edit"]} />
      <tbody>
        {people.map(({ username, role, frames, edits, recent_edits, last_edit }) => (
          <tr key={username}>
            <th>
              {username} <span class="muted">{role ?? "has left"}</span>
            </th>
            {ranged && <Frames frames={frames} of={total(frames)} />}
            <td>{figure(edits)}</td>
            <td>{figure(recent_edits)}</td>
            <td class="muted">{last_edit && moment(last_edit)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
