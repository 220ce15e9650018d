import { placesToFix } from "../../api/review";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { figure } from "../../ui/format";
import { useRequest } from "../../ui/use-request";
import type { Review } from "./open-review";
import { titleOf } from "./words";

/** The open comments of the range, whether a card, the audit or the editor left them. */
export function PlacesToFix({ review: { sequence, reviewer } }: { review: Review }) {
  const refresh = reviewer.summary.value?.revision;
  const { value } = useRequest(() => (refresh === undefined ? null : placesToFix(sequence.id, reviewer.range)), {
    refresh,
  });
  if (!value?.count) return null;
  return (
    <section class="panel places-to-fix" aria-label="Places to fix">
      <h3>
        Places to fix <span class="badge proposed">{figure(value.count)}</span>
      </h3>
      {value.places.map((place) => {
        const { id, label, number, frame, text, author } = place;
        return (
          <article key={id} class="entry">
            <header>
              <a
                href={pageAddress(sequence.id, "editor", { frame, select: number ?? undefined, comments: 1 })}
                title="Open in the editor"
              >
                {number === null || label === null ? "Not labelled" : titleOf({ label, number })}, frame {frame}
              </a>
              <Button title="It is fixed, or needs no fixing" onClick={() => reviewer.resolve(place)}>
                Resolve
              </Button>
            </header>
            <p class="text">{text}</p>
            <small class="muted">{author}</small>
          </article>
        );
      })}
      {value.count > value.places.length && <p class="muted">More will show as these are resolved.</p>}
    </section>
  );
}
