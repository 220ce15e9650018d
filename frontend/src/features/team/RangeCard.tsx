/** In the editor: the assigned range that the user is working on or reviewing, and who crosses its ends. */

import { useComputed, useSignal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { ranges, type Assignment, type Boundary } from "../../api/team";
import { mergeOrAsk } from "../../editor/commands/identities";
import type { Workspace } from "../../editor/stores/workspace";
import { Identity } from "../../editor/views/Identity";
import { within } from "../../geometry/clock";
import { events } from "../../sync/events";
import { Button } from "../../ui/controls";
import { Check } from "../../ui/fields";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { RangeActions } from "./RangeActions";
import { leftIn } from "./report";
import { isWithAnnotator, Notes, StageBadge, titleOf } from "./stages";

/** The report is read again once the user has rested this long. */
const REST_MS = 700;
const FEW = 8;

interface Props {
  workspace: Workspace;
  username: string;
}

export function RangeCard({ workspace, username }: Props) {
  const { editor } = workspace;
  const { value: all, reload } = useRequest(() => ranges.list(editor.sequence.id), {
    refresh: events.ranges.value,
    poll: !events.live.value,
  });
  const listed = useSignal<readonly Assignment[]>([]);
  useEffect(() => void (listed.value = all ?? []), [all]);
  const here = useComputed(() => listed.value.find((each) => within(each, editor.playhead.wanted.value))).value;
  // Who steps out of their range for a look at the neighbour's is still working on their own.
  const visited = useRef<number>(undefined);
  if (here?.assignee === username) visited.current = here.id;
  const open = listed.value.filter((each) => each.assignee === username && isWithAnnotator(each));
  const concerns = here?.assignee === username || (editor.can("approve") && here?.state === "in_review");
  const shown = concerns ? here : (open.find(({ id }) => id === visited.current) ?? open[0] ?? here);
  if (!shown) return null;
  const neighbour = (frame: number) => listed.value.find((each) => within(each, frame))?.assignee;
  return (
    <Card
      key={shown.id}
      {...{ workspace, username, neighbour }}
      assignment={shown}
      inside={shown === here}
      onChange={reload}
    />
  );
}

interface CardProps extends Props {
  assignment: Assignment;
  inside: boolean;
  neighbour: (frame: number) => string | undefined;
  onChange: () => void;
}

function Card({ workspace, username, assignment, inside, neighbour, onChange }: CardProps) {
  const { editor, scope } = workspace;
  const { id, first, last, assignee, state } = assignment;
  const own = assignee === username;
  const [limited, setLimited] = useState(own || state === "in_review");
  useEffect(() => {
    scope.value = limited ? { first, last } : null;
    return () => void (scope.value = null);
  }, [scope, limited, first, last]);
  const saving = useComputed(() => editor.outbox.pending.value.length > 0).value;
  const reported = useSignal<number | undefined>(undefined);
  const outdated = useComputed(() => editor.labels.replica.value?.revision !== reported.value).value;
  const load = () => {
    const revision = editor.labels.replica.peek()?.revision;
    return saving ? null : ranges.report(id).then((read) => ((reported.value = revision), read));
  };
  const { value: report } = useRequest(load, {
    refresh: `${String(saving)} ${state}`,
    delayMs: REST_MS,
    poll: outdated,
  });
  const saved = async () => (await editor.sync.saved()) && editor.outbox.drafts.value.length === 0;
  return (
    <section class="job team-card" aria-label="Assigned range">
      <header>
        <a href={own ? "/work/" : `/sequences/${editor.sequence.id}/ranges/`}>{titleOf(assignment)}</a>
        <span class="muted spacer team-text">{own ? "yours" : assignee}</span>
        <StageBadge state={state} />
      </header>
      {!inside && (
        <p class="team-outside">
          This frame is outside it.{" "}
          <Button onClick={() => editor.playhead.goTo(editor.frame < first ? first : last)}>Go back</Button>
        </p>
      )}
      <Notes assignment={assignment} />
      {report && (
        <p>
          <Terms>{leftIn(report).join(" · ")}</Terms>
        </p>
      )}
      {report?.start && (
        <End workspace={workspace} boundary={report.start} side="start" other={neighbour(report.start.before)} />
      )}
      {report?.end && (
        <End workspace={workspace} boundary={report.end} side="end" other={neighbour(report.end.after)} />
      )}
      <Check
        label="Keep to these frames"
        title="For accepting, verifying and deleting tracks, and for Review"
        checked={limited}
        onChange={setLimited}
      />
      <RangeActions
        {...{ assignment, own, saved, onChange }}
        approves={editor.can("approve")}
        reported={report !== undefined}
      />
    </section>
  );
}

interface EndProps {
  workspace: Workspace;
  boundary: Boundary;
  side: "start" | "end";
  /** Whose range is on the other side. */
  other: string | undefined;
}

function End({ workspace, boundary: { before, after, crossing, stopping, starting, twins }, side, other }: EndProps) {
  const { editor } = workspace;
  const byNumber = useComputed(() => new Map(editor.inOrder.value.map((track) => [track.number, track]))).value;
  const chips = (numbers: number[], frame: number) => (
    <>
      {numbers.slice(0, FEW).map((number) => {
        const track = byNumber.get(number);
        return (
          track && (
            <Button
              key={number}
              class="team-chip"
              aria-label={`Show ${number}`}
              onClick={() => editor.reveal(track, frame)}
            >
              <Identity track={track} />
            </Button>
          )
        );
      })}
      {numbers.length > FEW && `and ${numbers.length - FEW} more`}
    </>
  );
  const [inner, outer] = side === "start" ? [after, before] : [before, after];
  // Those who are cut off on the far side need carrying on in this range.
  const waiting = side === "start" ? stopping : starting;
  if (crossing.length + waiting.length + twins.length === 0) return null;
  return (
    <div class="team-end" role="group" aria-label={`At its ${side}`}>
      <h3>
        At its {side} {other && <span class="muted">{`${side === "start" ? "from" : "to"} ${other}`}</span>}
      </h3>
      {crossing.length > 0 && <p>Crossing {chips(crossing, inner)}</p>}
      {waiting.length > 0 && (
        <p title="Select one, step into your range, and click where it stands: it keeps its number">
          To carry on {chips(waiting, outer)}
        </p>
      )}
      {twins.map(([ending = 0, beginning = 0]) => {
        const [kept, added] = [byNumber.get(ending), byNumber.get(beginning)];
        return (
          kept &&
          added && (
            <p key={ending}>
              One track? {chips([ending], before)} {chips([beginning], after)}
              <Button
                aria-label={`Join ${ending} and ${beginning}`}
                onClick={() => mergeOrAsk(workspace, kept, added, true)}
              >
                Join
              </Button>
            </p>
          )
        );
      })}
    </div>
  );
}
