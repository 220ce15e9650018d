import { useComputed, useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { pictureSource } from "../../api/pictures";
import type { Card, Subject, Verdict } from "../../api/review";
import { ROLE_COLOURS } from "../../editor/canvas/colours";
import { frameSpan } from "../../geometry/clock";
import { NO_PICTURES } from "../../sync/pictures";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { choiceKeys, Choices, SOMEBODY_ELSE_KEY } from "./Choices";
import { Clip, usePlayback } from "./Clip";
import { Crops, useCropLoads, useShown } from "./Crops";
import { Faults, NEITHER_KEY } from "./Faults";
import { leaveFor, type Review } from "./open-review";
import { FrameReader } from "./stores/frame-reader";
import { numbersOn, VERDICT_WORDS, type Queue } from "./stores/queue";
import { useKeys } from "./use-keys";
import { PERSON } from "./words";

interface Props {
  review: Review<Queue>;
  card: Card;
}

/** Whether it asks if somebody is to be labelled, which depends on the region. */
const isAboutPresence = ({ kind }: Card) => kind === "real" || kind === "missing";

/** For what the question alone leaves open. */
function hintFor(card: Card, hasRegion: boolean): string {
  if (card.kind === "who") return `If two choices show this ${card.noun}, take the first.`;
  const outside = hasRegion ? ", or is outside the region (the dashed white line)" : "";
  return isAboutPresence(card) ? `Answer no if the ${card.noun} has another cuboid${outside}.` : "";
}

/** Time runs from left to right, also where a track goes on after the part that is asked about. */
function inReadingOrder(subjects: readonly Subject[]): readonly Subject[] {
  const [a, b, third] = subjects;
  return a && b && !third && b.last < a.first ? [b, a] : subjects;
}

/** The card that waits is laid out, loaded and painted behind the `active` one, so showing it costs one style. */
export function CardView({ review, card, active }: Props & { active: boolean }) {
  const { id, has_pictures } = review.sequence;
  const reader = useMemo(
    () => new FrameReader(has_pictures ? pictureSource(id) : NO_PICTURES, card.frames, card.cameras),
    [],
  );
  useEffect(() => reader.start(), [reader]);
  const playback = usePlayback(card);
  const loads = useCropLoads(
    review,
    [...card.subjects, ...card.choices].flatMap(({ crops }) => crops),
  );
  const begun = useComputed(() => reader.pictures.value.size > 0).value;
  useShown(review, card.id, active && begun && loads.settled);
  return (
    <article class={`question ${card.kind}-card`} aria-label="Card" aria-hidden={!active} data-card={card.id}>
      <header>
        <h2>{card.question}</h2>
        <p class="muted">
          {card.reason} {hintFor(card, review.site.outline.length > 0)}{" "}
          {card.unsure_author && <strong>{card.unsure_author} was unsure about this.</strong>}
        </p>
      </header>
      <div class={`subjects of-${card.subjects.length}`}>
        {inReadingOrder(card.subjects).map((subject, index) => (
          <section
            key={index}
            class={subject.suggested ? "suggested" : undefined}
            aria-label={subject.title}
            style={{ "--role": ROLE_COLOURS[subject.role] }}
          >
            <SubjectTitle subject={subject} />
            {has_pictures && <Crops review={review} crops={subject.crops} loads={loads} onPick={playback.goTo} />}
          </section>
        ))}
      </div>
      {card.kind === "who" && (
        <Choices
          sequence={review.sequence}
          choices={card.choices}
          onChoose={(choice) => review.reviewer.choose(choice)}
          onLoad={loads.note}
        />
      )}
      <Clip
        review={review}
        card={card}
        reader={reader}
        playback={playback}
        active={active}
        marksRegion={isAboutPresence(card)}
      />
      <footer>{active && <Footer review={review} card={card} />}</footer>
    </article>
  );
}

function SubjectTitle({ subject }: { subject: Subject }) {
  return (
    <p class="line">
      <span class="identity">{subject.number ?? "new"}</span>
      <strong>{subject.title}</strong>
      {subject.label !== PERSON && <span>{subject.label}</span>}
      <span class="muted">{frameSpan(subject)}</span>
    </p>
  );
}

function Footer({ review, card }: Props) {
  const neither = useSignal(false);
  if (!neither.value) return <Answers review={review} card={card} onNeither={() => (neither.value = true)} />;
  return (
    <Faults
      card={card}
      sides={inReadingOrder(card.subjects).map((subject) => card.subjects.indexOf(subject))}
      onChoose={(fault) => review.reviewer.answer("neither", { fault })}
      onCancel={() => (neither.value = false)}
    />
  );
}

function Answers({ review, card, onNeither }: Props & { onNeither: () => void }) {
  const { reviewer: queue, sequence } = review;
  const editor = pageAddress(sequence.id, "editor", { frame: card.frame, select: numbersOn(card) });
  const choices: [key: string, verdict: Verdict, does: string][] = [
    ["Y", "yes", card.yes],
    ["N", "no", card.no],
    [NEITHER_KEY, "neither", "Say why"],
    ["U", "unsure", card.unsure_author ? "List it to fix" : "Pass it on"],
  ];
  const isWho = card.kind === "who";
  if (isWho) choices.splice(0, 2);
  const choose = (verdict: Verdict) => (verdict === "neither" ? onNeither() : queue.answer(verdict));
  useKeys({
    ...Object.fromEntries(choices.map(([key, verdict]) => [key, () => choose(verdict)])),
    ...(isWho && choiceKeys(card.choices, (choice) => queue.choose(choice))),
    E: () => leaveFor(review, editor),
  });
  return (
    <>
      {isWho && (
        <Button aria-disabled={!queue.answerable.value} onClick={() => queue.choose()}>
          <kbd aria-hidden>{SOMEBODY_ELSE_KEY}</kbd> <strong>{card.no}</strong> <span class="muted">None of these</span>
        </Button>
      )}
      {choices.map(([key, verdict, does]) => (
        <Button key={key} aria-disabled={!queue.answerable.value} onClick={() => choose(verdict)}>
          <kbd aria-hidden>{key}</kbd> <strong>{VERDICT_WORDS[verdict]}</strong> <span class="muted">{does}</span>
        </Button>
      ))}
      <a class="button quiet" href={editor}>
        <kbd aria-hidden>E</kbd> Editor
      </a>
    </>
  );
}
