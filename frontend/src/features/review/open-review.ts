import { effect } from "@preact/signals";
import { api } from "../../api/client";
import { reviewServer, type ReviewOperation } from "../../api/review";
import type { Sequence } from "../../api/types";
import { Site } from "../../editor/stores/site";
import { Clock, within, type FrameRange } from "../../geometry/clock";
import { events } from "../../sync/events";
import { OperationHistory } from "../../sync/history";
import { Jobs } from "../../sync/jobs";
import { Outbox, reviewPrefix } from "../../sync/outbox";
import { numbersInAddress } from "../../ui/address";
import { browserStorage, claimClientId } from "../../ui/browser-storage";
import type { Reviewer, ReviewSetup } from "./stores/reviewer";

export interface Review<Kind extends Reviewer = Reviewer> {
  readonly page: "review" | "tracks";
  readonly username: string;
  readonly sequence: Sequence;
  readonly site: Site;
  readonly clock: Clock;
  readonly jobs: Jobs;
  readonly reviewer: Kind;
  /** Whether the sequence has a frame in the range. */
  readonly hasFrames: boolean;
  /** The range with both of its ends, if it leaves out some of the sequence. */
  readonly limit: FrameRange | null;
}

export async function openReview<Kind extends Reviewer>(
  id: number,
  page: Review["page"],
  Reviewing: new (setup: ReviewSetup<ReturnType<typeof reviewServer>>) => Kind,
): Promise<Review<Kind>> {
  const [{ username }, sequence] = await Promise.all([api.me(), api.sequence(id)]);
  const [[first], [last]] = [numbersInAddress("first"), numbersInAddress("last")];
  // Not the editor's outbox, since the editor cannot show an answer on top of its tracks.
  const prefix = reviewPrefix(username, sequence);
  const { numbers, times } = sequence.frames;
  const clock = new Clock(numbers, times, sequence.surface);
  const limit = { first: Math.max(first ?? 0, clock.first), last: Math.min(last ?? Infinity, clock.last) };
  return {
    page,
    username,
    sequence,
    site: new Site(sequence),
    clock,
    jobs: new Jobs(() => api.jobs(id)),
    reviewer: new Reviewing({
      // The old cameras would draw every cuboid beside its person.
      server: reviewServer(sequence, () => location.reload()),
      outbox: new Outbox<ReviewOperation>(browserStorage(), prefix),
      history: new OperationHistory(browserStorage("sessionStorage"), `${page}:${prefix}`),
      client: claimClientId(),
      range: { first, last },
      isInSight: () => !document.hidden,
    }),
    hasFrames: numbers.some((frame) => within({ first: first ?? 0, last: last ?? Infinity }, frame)),
    limit: limit.first > clock.first || limit.last < clock.last ? limit : null,
  };
}

/** Goes there once the page's work is saved, so that it is there to be seen. */
export function leaveFor({ reviewer }: Review, address: string): Promise<void> {
  return reviewer.saved().then(() => location.assign(address));
}

/** Connects the page to the server and the browser, and returns the way to stop. */
export function runReview(review: Review): () => void {
  const { reviewer, jobs } = review;
  const { outbox, trouble } = reviewer;
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const isSending = () => outbox.unsent.value.length > 0;
  addEventListener(
    "beforeunload",
    (event) => {
      // What is kept in the browser is sent on the next visit, but by then its card may have gone to a colleague.
      const mustSignIn = trouble.value?.kind === "signed-out";
      if (outbox.volatile.value || (isSending() && !mustSignIn)) event.preventDefault();
    },
    options,
  );
  addEventListener(
    "click",
    (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      if (!link || event.defaultPrevented || !isSending() || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      void leaveFor(review, link.href);
    },
    options,
  );
  addEventListener("pagehide", () => reviewer.stop(), options);
  // A page that the browser has kept for Back has stopped, and its cards are no longer its own.
  addEventListener(
    "pageshow",
    ({ persisted }) => {
      if (persisted) location.reload();
    },
    options,
  );
  const stops = [
    jobs.start(),
    effect(() => events.tell({ sequence: review.sequence.id, frame: reviewer.frame ?? review.clock.first })),
    events.listen((news) => [reviewer, jobs].forEach((store) => store.receive(news))),
  ];
  if (review.hasFrames) void reviewer.run();
  return () => {
    listening.abort();
    stops.forEach((stop) => stop());
    reviewer.stop();
  };
}
