import type { Summary } from "../../api/review";
import { frameSpan } from "../../geometry/clock";
import { isActive } from "../../sync/jobs";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { count } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { CardView } from "./CardView";
import { openReview, type Review } from "./open-review";
import { ReviewScreen } from "./ReviewScreen";
import { Queue } from "./stores/queue";

export function QueuePage({ id }: { id: number }) {
  const { value: review, error } = useRequest(() => openReview(id, "review", Queue));
  if (!review) return <Waiting error={error} what="sequence" />;
  return (
    <ReviewScreen review={review} beside={<SecondReview review={review} />}>
      <Cards review={review} />
    </ReviewScreen>
  );
}

/** The cards that somebody was unsure about. Anyone can take them, also that person, since a team may be one. */
function SecondReview({ review: { reviewer: queue, username } }: { review: Review<Queue> }) {
  const [unsure, taken] = [queue.summary.value?.unsure ?? [], queue.unsureAuthor.value];
  if (unsure.length === 0) return null;
  return (
    <section class="second-review" aria-label="For a second reviewer">
      <h3>For a second reviewer</h3>
      {unsure.map(({ author, count: cards }) => (
        <p key={author} class="line">
          <span class="spacer">
            {count(cards, "card")} from {author === username ? "you" : author}
          </span>
          {author === taken ? (
            <Button onClick={() => queue.takeUnsure()}>Stop</Button>
          ) : (
            <Button onClick={() => queue.takeUnsure(author)}>{author === username ? "Look again" : "Take"}</Button>
          )}
        </p>
      ))}
    </section>
  );
}

function Cards({ review }: { review: Review<Queue> }) {
  const { cards, dry, summary, trouble } = review.reviewer;
  if (dry.value && summary.value) return <Dry review={review} summary={summary.value} />;
  if (cards.value.length === 0)
    return (
      <p class="placeholder muted late">{trouble.value ? "Waiting for the server…" : "Finding the next question…"}</p>
    );
  return (
    <>
      {cards.value.map((card, index) => (
        <CardView key={card.id} review={review} card={card} active={index === 0} />
      ))}
    </>
  );
}

function Dry({ review: { sequence, reviewer, jobs, limit }, summary }: { review: Review<Queue>; summary: Summary }) {
  const editor = pageAddress(sequence.id, "editor", { frame: summary.first });
  const [questions, lesser] = [reviewer.questionsLeft, summary.lesser_questions];
  const where = limit ? ` in ${frameSpan(limit)}` : "";
  const running = jobs.all.value.some((job) => job.kind === "propose" && isActive(job));
  if (questions > 0 || running)
    return (
      <div class="placeholder">
        <h1>{questions > 0 ? "Colleagues are reviewing the rest" : "Waiting for the run"}</h1>
        <p class="muted">
          {questions > 0
            ? `${count(questions, "question")} left, about tracks that are on somebody else's cards.`
            : "Each stretch can be reviewed as soon as it has been tracked."}{" "}
          Stay here, and the next card will come by itself.
        </p>
      </div>
    );
  if (summary.person_frames + lesser === 0)
    return (
      <div class="placeholder">
        <h1>There are no tracks to ask about{where}</h1>
        <p class="muted">Press Propose in the editor, or import a tracker's CSV on the Runs page.</p>
        <a class="button primary" href={editor}>
          Open the editor
        </a>
      </div>
    );
  return (
    <div class="placeholder">
      <h1>
        {lesser > 0 ? "No question worth asking is left" : "No questions left"}
        {where}
      </h1>
      {lesser > 0 && <p class="muted">From here on, the sweep finds errors faster than asking does.</p>}
      {!summary.has_evidence && (
        <p class="muted">
          Our tracker has not run over these frames, so they had only the plain checks for jumps, overlaps and missing
          support.
        </p>
      )}
      <ol class="next-steps">
        <li>
          <a href={pageAddress(sequence.id, "editor", { sweep: 1 })}>Sweep the doubtful seconds</a>
          <p class="muted">The editor plays them one after another. Pause where something is wrong, and correct it.</p>
        </li>
        <li>
          <a href={pageAddress(sequence.id, "tracks", reviewer.range)}>Verify the tracks on the contact sheet</a>
          <p class="muted">
            <Terms>A change of identity stands out there. What you confirm becomes verified.</Terms>
          </p>
        </li>
        <li>
          <a href={editor}>Watch the frames in the editor</a>
          <p class="muted">
            No question finds what no camera detected. Then mark the frames <Terms>done.</Terms>
          </p>
        </li>
        <li>
          <a href={pageAddress(sequence.id, "audit", reviewer.range)}>Audit the labels</a>
          <p class="muted">A random sample measures how many errors are left.</p>
        </li>
      </ol>
      {limit && <a href={pageAddress(sequence.id, "review")}>Take all frames</a>}
      {lesser > 0 && (
        <Button onClick={() => reviewer.askLesser()}>Ask the {count(lesser, "lesser question")} anyway</Button>
      )}
    </div>
  );
}
