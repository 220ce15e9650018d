import { X } from "lucide-preact";
import { api } from "../../api/client";
import { ranges, type Assignment } from "../../api/team";
import type { Member } from "../../api/types";
import { Clock } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { count, moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { AssignForm } from "./AssignForm";
import { isWithAnnotator, Legend, StageBadge, STAGES, titleOf } from "./stages";

export function RangesPage({ id }: { id: number }) {
  const { value, error } = useRequest(async () => {
    const sequence = await api.sequence(id);
    const clock = new Clock(sequence.frames.numbers, sequence.frames.times);
    return { sequence, clock, members: await api.members(sequence.project) };
  });
  const { value: assigned, error: listError, reload } = useRequest(() => ranges.list(id), { poll: true });
  const { failure, run } = useAction(reload);
  if (!value || !assigned) return <Waiting error={error ?? listError} what="sequence" />;
  const { sequence, clock, members } = value;
  const assigns = sequence.can.includes("assign");
  const share = (frames: number) => `${(100 * frames) / clock.count}%`;
  return (
    <Shell title="Ranges of" sequence={sequence}>
      <section aria-label="Ranges">
        <header>
          {assigned.length > 0 && <Legend />}
          <span class="spacer" />
          <a href={`/projects/${sequence.project}/team/`}>The team's progress</a>
        </header>
        <div class="team-strip">
          {assigned.map((each) => (
            <a
              key={each.id}
              class={`team-${each.state}`}
              href={pageAddress(id, "editor", { frame: each.first })}
              title={`${titleOf(each)}: ${each.assignee}, ${STAGES[each.state]}`}
              style={{ left: share(clock.indexOf(each.first)), width: share(each.frame_count) }}
            >
              {each.assignee}
            </a>
          ))}
        </div>
        <p class="line muted">
          {clock.first}
          <span class="spacer" />
          {clock.last}
        </p>
        <Failure error={failure} />
        {assigned.length === 0 ? (
          <p class="muted">No frames are assigned yet.</p>
        ) : (
          <table class="team-table">
            <tbody>
              {assigned.map((each) => (
                <Row key={each.id} assignment={each} members={assigns ? members : null} run={run} />
              ))}
            </tbody>
          </table>
        )}
      </section>
      {assigns && <AssignForm sequence={id} {...{ clock, members, assigned }} onChange={reload} />}
    </Shell>
  );
}

interface RowProps {
  assignment: Assignment;
  /** Null unless the user may assign. */
  members: Member[] | null;
  run: (action: () => Promise<unknown>) => Promise<void>;
}

function Row({ assignment, members, run }: RowProps) {
  const { sequence, first, frame_count, assignee, state, events } = assignment;
  const title = titleOf(assignment);
  const remove = () =>
    confirm(`${title} will be nobody's, and their notes will go. The labels stay.`) &&
    run(() => ranges.remove(assignment));
  return (
    <tr aria-label={title}>
      <th>
        <a href={pageAddress(sequence, "editor", { frame: first })}>{title}</a>
      </th>
      <td class="muted">{count(frame_count, "frame")}</td>
      <td>
        {members && isWithAnnotator(assignment) ? (
          <Select
            aria-label={`Assignee of ${title}`}
            options={[
              members.every(({ username }) => username !== assignee) && [assignee, `${assignee} (has left)`],
              ...members.map(({ username }) => username),
            ]}
            value={assignee}
            onChange={(name) => run(() => ranges.reassign(assignment, name))}
          />
        ) : (
          assignee
        )}
      </td>
      <td class="team-wide">
        <details>
          <summary>
            <StageBadge state={state} />
          </summary>
          {events.map((event) => (
            <p key={event.created} class="team-note">
              <span class="muted">
                {moment(event.created)} · {event.author} · {STAGES[event.state]}
              </span>{" "}
              {event.note}
            </p>
          ))}
        </details>
      </td>
      <td>{members && <IconButton icon={X} class="danger" label={`Remove ${title}`} onClick={remove} />}</td>
    </tr>
  );
}
