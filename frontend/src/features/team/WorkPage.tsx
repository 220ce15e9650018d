import { LayoutList, MessageCircleQuestion, SquarePen } from "lucide-preact";
import { api } from "../../api/client";
import { ranges, team, type Assignment } from "../../api/team";
import type { SequenceSummary } from "../../api/types";
import { overviewAddress, pageAddress } from "../../ui/address";
import { count } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { unsavedIn } from "../overview/unsaved";
import { RangeActions } from "./RangeActions";
import { leftIn } from "./report";
import { isWithAnnotator, Notes, StageBadge, titleOf } from "./stages";

interface Context {
  username: string;
  sequences: SequenceSummary[];
  reload: () => void;
}

export function WorkPage() {
  const { value, error, reload } = useRequest(() => Promise.all([api.me(), api.sequences(), team.work()]), {
    poll: true,
  });
  if (!value) return <Waiting error={error} />;
  const [{ username }, sequences, { own, to_review }] = value;
  const open = own.filter(isWithAnnotator);
  const groups: [string, Assignment[]][] = [
    ["Next", open.slice(0, 1)],
    ["Waiting for your review", to_review],
    ["After that", open.slice(1)],
    ["With the reviewers", own.filter((each) => !isWithAnnotator(each))],
  ];
  return (
    <Shell title="My work">
      {open.length + to_review.length === 0 && (
        <div class="empty">
          <p>Nothing is waiting for you.</p>
          <p class="muted">
            Ranges are handed out on a sequence's <strong>Ranges</strong> page. You can also work on{" "}
            <a href="/">any sequence</a> without one.
          </p>
        </div>
      )}
      {groups.map(
        ([name, listed], group) =>
          listed.length > 0 && (
            <section key={name} aria-label={name}>
              <h2>{name}</h2>
              {listed.map((each, index) => (
                <RangeTile
                  key={each.id}
                  assignment={each}
                  leads={group < 2 && index === 0}
                  context={{ username, sequences, reload }}
                />
              ))}
            </section>
          ),
      )}
    </Shell>
  );
}

/** One that `leads` its list also says what is left in it. */
function RangeTile({ assignment, leads, context }: { assignment: Assignment; leads: boolean; context: Context }) {
  const { id, sequence, sequence_name, first, last, frame_count, assignee, state } = assignment;
  const { value: report } = useRequest(() => (leads ? ranges.report(id) : null), {
    refresh: String(leads),
    poll: true,
  });
  const [own, summary] = [assignee === context.username, context.sequences.find((each) => each.id === sequence)];
  const saved = () => !summary || Object.values(unsavedIn(context.username, summary)).every((amount) => amount === 0);
  const kind = leads ? "button" : "button quiet";
  return (
    <article class="tile team-range" aria-label={titleOf(assignment)}>
      <header class="line">
        <strong class="team-text">
          <a href={overviewAddress(sequence)}>{sequence_name}</a>
        </strong>
        <span>{titleOf(assignment)}</span>
        <StageBadge state={state} />
        {!own && <span class="muted">by {assignee}</span>}
        <span class="spacer" />
        <a class={leads && own ? "button primary" : kind} href={pageAddress(sequence, "review", { first, last })}>
          <MessageCircleQuestion /> Questions
        </a>
        <a class={kind} href={pageAddress(sequence, "tracks", { first, last })}>
          <LayoutList /> Contact sheet
        </a>
        <a class={leads && !own ? "button primary" : kind} href={pageAddress(sequence, "editor", { frame: first })}>
          <SquarePen /> Editor
        </a>
      </header>
      {leads && (
        <p class="muted">
          <Terms>{[count(frame_count, "frame"), ...(report ? leftIn(report) : [])].join(" · ")}</Terms>
        </p>
      )}
      <Notes assignment={assignment} />
      {(leads || !own || state === "in_review") && (
        <RangeActions
          assignment={assignment}
          own={own}
          approves={!own}
          reported={leads && report !== undefined}
          saved={saved}
          onChange={context.reload}
        />
      )}
    </article>
  );
}
