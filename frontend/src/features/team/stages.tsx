/** How a range's state is named and drawn. */

import type { Assignment, FramesByState, Stage } from "../../api/team";
import { count } from "../../ui/format";
import { Terms } from "../../ui/Terms";

export const STAGES: Record<Stage, string> = {
  approved: "approved",
  in_review: "in review",
  sent_back: "sent back",
  assigned: "assigned",
};
const IN_ORDER = Object.keys(STAGES) as Stage[];

export const isWithAnnotator = ({ state }: Assignment) => state === "assigned" || state === "sent_back";

export const titleOf = ({ first, last }: Assignment) => `Frames ${first}–${last}`;

export const total = (frames: FramesByState) => IN_ORDER.reduce((sum, stage) => sum + frames[stage], 0);

export const StageBadge = ({ state }: { state: Stage }) => (
  <span class={`badge team-${state}`}>
    <Terms>{STAGES[state]}</Terms>
  </span>
);

export const Legend = () => (
  <span class="line">
    {IN_ORDER.map((stage) => (
      <StageBadge key={stage} state={stage} />
    ))}
  </span>
);

export function StageBar({ frames, of }: { frames: FramesByState; of: number }) {
  const present = IN_ORDER.filter((stage) => frames[stage] > 0);
  const words =
    present.map((stage) => `${count(frames[stage], "frame")} ${STAGES[stage]}`).join(", ") || "None assigned";
  return (
    <div class="team-bar" role="img" aria-label={words} title={words}>
      {present.map((stage) => (
        <i key={stage} class={`team-${stage}`} style={{ width: `${(100 * frames[stage]) / of}%` }} />
      ))}
    </div>
  );
}

/** The last two things that were said of a range: often a request, and its answer. */
export function Notes({ assignment: { events } }: { assignment: Assignment }) {
  return (
    <>
      {events
        .filter(({ note }) => note)
        .slice(-2)
        .map(({ author, note, created }) => (
          <p key={created} class="team-note">
            <span class="muted">{author}:</span> {note}
          </p>
        ))}
    </>
  );
}
