import { batch, computed, signal } from "@preact/signals";
import type { Card, Choice, Detail, Hand, QueueServer, Summary, Verdict } from "../../../api/review";
import { PERSON, somebodyElse, titleOf } from "../words";
import { Reviewer } from "./reviewer";

/** The one on screen, and the one that is loaded behind it. */
const HAND = 2;
/** Well within a lease. */
const RENEW_MS = 60_000;
/** A colleague who hands cards back changes no label, so nothing else would tell. */
const ASK_FOR_HELD_MS = 5000;

export const VERDICT_WORDS = { yes: "Yes", no: "No", unsure: "Unsure", neither: "Neither" };

export const numbersOn = ({ subjects }: Card) => [...new Set(subjects.flatMap(({ number }) => number ?? []))];

/** Of several stretches as one. */
function total(earlier: Summary | undefined, hand: Summary): Summary {
  if (!earlier) return hand;
  const unsure = new Map<string, number>();
  for (const { author, count } of [...earlier.unsure, ...hand.unsure])
    unsure.set(author, (unsure.get(author) ?? 0) + count);
  return {
    ...earlier,
    last: hand.last,
    next: hand.next,
    questions: earlier.questions + hand.questions,
    lesser_questions: earlier.lesser_questions + hand.lesser_questions,
    unsure: [...unsure].map(([author, count]) => ({ author, count })),
    places_to_fix: earlier.places_to_fix + hand.places_to_fix,
    person_frames: earlier.person_frames + hand.person_frames,
    has_evidence: earlier.has_evidence || hand.has_evidence,
  };
}

/** The cards in one reviewer's hands. */
export class Queue extends Reviewer<QueueServer> {
  readonly cards = signal<readonly Card[]>([]);
  /** No stretch of the range had a free card. The summary is then of them all. */
  readonly dry = signal(false);
  readonly answerable = computed(() => this.cards.value[0]?.id === this.seen.value);

  /** Whether the lesser questions are asked too. */
  readonly thorough = signal(false);
  /** While it is set, only the cards that this user was unsure about are dealt. */
  readonly unsureAuthor = signal<string | undefined>(undefined);

  private first = this.range.first;
  /** The key of a card whose answer is being undone. */
  private recalled: string | undefined;
  private dealtAt = 0;

  /** On a card that asks who somebody is. Without a choice, it is somebody else. */
  choose(choice?: Choice): void {
    const isOwn = choice !== undefined && choice === this.cards.value[0]?.choices[0];
    const words = choice ? titleOf(choice) : somebodyElse(this.cards.value[0]?.noun ?? PERSON);
    this.answer(isOwn ? "yes" : "no", isOwn ? {} : { person: choice?.place }, words);
  }

  answer(verdict: Verdict, { fault, person }: Detail = {}, words: string = VERDICT_WORDS[verdict]): void {
    const [card, ...rest] = this.cards.value;
    if (!card || !this.hasBeenSeen(card.id)) return;
    const [first, unsureAuthor] = [this.first, this.unsureAuthor.value];
    const about = [...numbersOn(card), `frame ${card.frame}`].join(", ");
    batch(() => {
      // A fault may lead to a better question than the one that waits, and a pin changes the chosen person's track.
      const chosen = card.choices.find(({ place }) => place === person)?.number;
      this.cards.value = fault ? [] : rest.filter((each) => !numbersOn(each).some((number) => number === chosen));
      this.submit(
        { kind: "answer", card: card.id, verdict, fault, person },
        `${words}: ${card.question} (${about})${fault?.text ? ` “${fault.text}”` : ""}`,
        card.frame,
        () => {
          [this.first, this.recalled] = [first, card.key];
          this.unsureAuthor.value = unsureAuthor;
          this.cards.value = [];
          this.dry.value = false;
        },
      );
    });
  }

  override get frame(): number | undefined {
    return this.cards.value[0]?.frame ?? super.frame;
  }

  override get questionsLeft(): number {
    return super.questionsLeft + (this.thorough.value ? (this.summary.value?.lesser_questions ?? 0) : 0);
  }

  askLesser(): void {
    this.thorough.value = true;
    this.dry.value = false;
    this.refreshSoon();
  }

  /** Without an author, it goes back to the other questions. */
  takeUnsure(author?: string): void {
    this.first = this.range.first;
    batch(() => {
      this.unsureAuthor.value = author;
      this.cards.value = [];
      this.dry.value = false;
    });
    this.refreshSoon();
  }

  /** Hands the cards back, so that colleagues need not wait, unless an answer still needs its lease. */
  override stop(): void {
    super.stop();
    if (!this.loaded || this.outbox.unsent.value.length > 0) return;
    this.server.deal({ ...this.range, first: this.first, client: this.client, count: 0 }).catch(() => undefined);
  }

  protected override isDue(): boolean {
    const age = Date.now() - this.dealtAt;
    if (!this.dry.value) return age >= RENEW_MS;
    return this.questionsLeft > 0 && age >= ASK_FOR_HELD_MS;
  }

  /** Goes through the stretches until one has a card, and round again, since a run may have filled an earlier one. */
  protected async refresh(): Promise<void> {
    let passed: Summary | undefined;
    let fromStart = this.first === this.range.first;
    for (;;) {
      const { first, recalled, client } = this;
      const holding = this.cards.value.map(({ id }) => id);
      const [thorough, unsure_author] = [this.thorough.value, this.unsureAuthor.value];
      const wanted = { count: HAND, holding, prefer: recalled, thorough, unsure_author };
      const hand = await this.server.deal({ ...this.range, first, client, ...wanted });
      if (recalled !== this.recalled || thorough !== this.thorough.value || unsure_author !== this.unsureAuthor.value)
        return;
      [this.recalled, this.dealtAt] = [undefined, Date.now()];
      if (this.take(hand)) return;
      passed = total(passed, hand);
      this.first = hand.next ?? this.range.first;
      if (hand.next !== null) continue;
      if (fromStart) break;
      [passed, fromStart] = [undefined, true];
    }
    if (this.unsureAuthor.value) {
      const held = passed.unsure.some(({ author }) => author === this.unsureAuthor.value);
      this.say(held ? "The other unsure cards are about tracks on a colleague's cards." : "No unsure card is left.");
      return this.takeUnsure();
    }
    this.adopt(passed);
    this.dry.value = true;
  }

  /** Returns whether there is more to do in this stretch. */
  private take({ cards, ...summary }: Hand): boolean {
    const held = this.cards.value;
    const waiting = this.outbox.unsent.value.map(({ operation }) => operation.change);
    const open = cards.filter(({ id }) => !waiting.some((change) => change.kind === "answer" && change.card === id));
    const busy = open.length + waiting.length > 0;
    batch(() => {
      if (held[0] && held[0].key !== open[0]?.key) this.say("That card was out of date, so it was removed.");
      // The same objects, so that nothing of a card is loaded or painted again.
      this.cards.value = open.map((card) => held.find(({ id }) => id === card.id) ?? card);
      if (!busy) return;
      this.adopt(summary);
      this.dry.value = false;
    });
    return busy;
  }
}
