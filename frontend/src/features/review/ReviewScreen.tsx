/** What surrounds the queue and the contact sheet: the range, undo, how much is left, and what has been done. */

import { Redo2, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Summary } from "../../api/review";
import { pageAddress } from "../../ui/address";
import { Colleagues } from "../../ui/Colleagues";
import { Button, Form, IconButton } from "../../ui/controls";
import { figure } from "../../ui/format";
import { JobCards } from "../../ui/JobCards";
import { Notice } from "../../ui/Notice";
import { SaveState, TroubleCard } from "../../ui/Saving";
import { leaveFor, runReview, type Review } from "./open-review";
import { PlacesToFix } from "./PlacesToFix";
import { SequenceBar } from "./SequenceBar";
import { useKeys } from "./use-keys";

export const TRAVELS = [
  { direction: "undo", name: "Undo", key: "Ctrl+Z", stack: "done", Icon: Undo2 },
  { direction: "redo", name: "Redo", key: "Ctrl+Shift+Z", stack: "undone", Icon: Redo2 },
] as const;

interface Props {
  review: Review;
  /** The page's own part of the side panel. */
  beside?: ComponentChildren;
  children: ComponentChildren;
}

export function ReviewScreen({ review, beside, children }: Props) {
  const { page, sequence, reviewer, jobs } = review;
  useLayoutEffect(() => runReview(review), [review]);
  useKeys(Object.fromEntries(TRAVELS.map(({ key, direction }) => [key, () => reviewer.travel(direction)])));
  return (
    <div class="editor reviewing">
      <SequenceBar sequence={sequence} page={page} range={reviewer.range}>
        <RangeForm review={review} />
        <span class="divider" />
        {TRAVELS.map(({ direction, name, key, stack, Icon }) => (
          <IconButton
            icon={Icon}
            key={name}
            repeats
            label={name}
            title={`${name} (${key})`}
            aria-disabled={reviewer.history[stack].value.length === 0}
            onClick={() => reviewer.travel(direction)}
          />
        ))}
        <Colleagues goTo={(frame) => leaveFor(review, `/sequences/${sequence.id}/?frame=${frame}`)} />
        {review.hasFrames && <SaveState sync={reviewer} />}
      </SequenceBar>
      <main class="stage">
        {reviewer.awaitsUndo.value && reviewer.trouble.value ? (
          <p class="placeholder muted">The undo will show when the server is back.</p>
        ) : review.hasFrames ? (
          children
        ) : (
          <NoFrames review={review} />
        )}
        <Notice notice={reviewer.notice} />
      </main>
      <aside>
        {reviewer.summary.value && <WorkLeft review={review} summary={reviewer.summary.value} />}
        {beside}
        <PlacesToFix review={review} />
        <Outcomes review={review} />
        <div class="cards">
          <TroubleCard sync={reviewer} />
          <JobCards jobs={jobs} can={sequence.can} />
        </div>
      </aside>
    </div>
  );
}

function NoFrames({ review: { sequence, clock, page } }: { review: Review }) {
  return (
    <div class="placeholder">
      <h1>{clock.count > 0 ? "There is no frame in that range" : "This sequence has no frames yet"}</h1>
      {clock.count > 0 ? (
        <a class="button primary" href={pageAddress(sequence.id, page)}>
          Take all frames, {clock.first}–{clock.last}
        </a>
      ) : (
        <p class="muted">It has no pictures, so import its labels or its boxes first.</p>
      )}
    </div>
  );
}

function RangeForm({ review }: { review: Review }) {
  const { sequence, page, clock, reviewer } = review;
  const apply = (event: SubmitEvent) => {
    const inputs = [...(event.currentTarget as HTMLFormElement).querySelectorAll("input")];
    const [first, last] = inputs.map((input) => (input.value ? input.valueAsNumber : undefined));
    return leaveFor(review, pageAddress(sequence.id, page, { first, last }));
  };
  const end = (name: "first" | "last", label: string) => (
    <input
      type="number"
      min={0}
      max={clock.last}
      aria-label={label}
      placeholder={String(clock[name])}
      defaultValue={String(reviewer.range[name] ?? "")}
    />
  );
  return (
    <Form class="line range muted" onSubmit={apply}>
      Frames {end("first", "First frame")} to {end("last", "Last frame")}
      <Button>Limit</Button>
    </Form>
  );
}

function WorkLeft({ review: { sequence, reviewer }, summary }: { review: Review; summary: Summary }) {
  const { person_frames, first, last, next } = summary;
  const questions = reviewer.questionsLeft;
  if (questions + person_frames === 0) return null;
  return (
    <section class="work-left" aria-label="Work left">
      <p>
        <strong>{figure(questions)}</strong> {questions === 1 ? "question" : "questions"} left
      </p>
      <small class="muted">
        In frames {first}–{last}
        {next !== null && ", with more frames to come"}. Questions do not find every error.{" "}
        <a href={pageAddress(sequence.id, "audit", reviewer.range)}>The audit</a> measures how many are left.
      </small>
    </section>
  );
}

function Outcomes({ review: { reviewer } }: { review: Review }) {
  const outcomes = reviewer.outcomes.value;
  return (
    <section class="panel outcomes" role="log" aria-label="Your answers">
      {outcomes.length === 0 && (
        <p class="muted">
          What you decide is saved at once, and listed here. <kbd>Ctrl+Z</kbd> takes it back.
        </p>
      )}
      {outcomes.map(({ id, summary, effect, refusal }) => (
        <article key={id}>
          <p class={(effect ?? refusal) ? "muted" : undefined}>{summary}</p>
          {effect && <p>{effect}</p>}
          {refusal && <p class="error">Not applied. {refusal}</p>}
        </article>
      ))}
    </section>
  );
}
