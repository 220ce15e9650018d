import { ChevronLeft, ChevronRight } from "lucide-preact";
import type { SheetPage as Page, SheetTrack } from "../../api/review";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { Button, IconButton } from "../../ui/controls";
import { count } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { leaveFor, openReview, type Review } from "./open-review";
import { ReviewScreen } from "./ReviewScreen";
import { editorAddress, SheetRow } from "./SheetRow";
import { Sheet } from "./stores/sheet";
import { useKeys } from "./use-keys";

interface Props {
  review: Review<Sheet>;
}

export function SheetPage({ id }: { id: number }) {
  const { value: review, error } = useRequest(() => openReview(id, "tracks", Sheet));
  if (!review) return <Waiting error={error} what="sequence" />;
  return (
    <ReviewScreen review={review}>
      <div class="sheet">
        <Heading review={review} />
        <Rows review={review} />
      </div>
    </ReviewScreen>
  );
}

function Heading({ review: { reviewer: sheet, limit } }: Props) {
  const [page, { offset, earlier }, next] = [sheet.page.value, sheet.place.value, sheet.nextPlace.value];
  const [shown, confident] = [sheet.rows.value.length, sheet.confident.value.length];
  const left = page ? page.count - page.tracks.length + shown : 0;
  return (
    <header class="line">
      <h2>{page ? `${count(left, "track")} to verify${limit ? ` in ${frameSpan(limit)}` : ""}` : "Contact sheet"}</h2>
      <span class="muted spacer">Is each row one real person or object, from start to end?</span>
      <Button
        title="They have no weak link, jump, close meeting or likely error, but nobody has checked them. Accepting keeps them through later runs and puts them in exports"
        aria-disabled={confident === 0}
        onClick={() => sheet.acceptConfident()}
      >
        <kbd aria-hidden>Shift+A</kbd> Accept {count(confident, "track")} with no error found
      </Button>
      {(earlier ?? next) && (
        <>
          <IconButton
            icon={ChevronLeft}
            repeats
            label="Previous page"
            disabled={!earlier}
            onClick={() => sheet.turnTo(earlier)}
          />
          <span class="muted">{shown > 0 && `${offset + 1}–${offset + shown}`}</span>
          <IconButton
            icon={ChevronRight}
            repeats
            label="Next page"
            disabled={!next}
            onClick={() => sheet.turnTo(next)}
          />
        </>
      )}
    </header>
  );
}

function Rows({ review }: Props) {
  const sheet = review.reviewer;
  const [rows, current] = [sheet.rows.value, sheet.current.value];
  const open = (row?: SheetTrack) => row && leaveFor(review, editorAddress(review, row));
  useKeys({
    Y: () => sheet.decide("Verify"),
    Delete: () => sheet.decide("Delete"),
    Backspace: () => sheet.decide("Delete"),
    S: () => sheet.skip(),
    ArrowDown: () => sheet.skip(),
    ArrowUp: () => sheet.back(),
    E: () => open(sheet.current.value),
    "Shift+A": () => sheet.acceptConfident(),
  });
  const refilling = !current && (sheet.nextPlace.value ?? sheet.outbox.pending.value[0]);
  if (!sheet.page.value || (rows.length === 0 && refilling))
    return (
      <p class="placeholder muted late">{sheet.trouble.value ? "Waiting for the server…" : "Loading the tracks…"}</p>
    );
  return (
    <div class="sheet-rows">
      {rows.map((row) => (
        // A track that grows is a new row, which has to be seen before it takes an answer.
        <SheetRow
          key={`${row.identity} ${row.first} ${row.last}`}
          review={review}
          row={row}
          current={row === current}
        />
      ))}
      {!current && !refilling && <End review={review} page={sheet.page.value} />}
    </div>
  );
}

function End({ review: { sequence, reviewer: sheet, limit }, page }: Props & { page: Page }) {
  const left = page.unverified_in_range;
  const editor = <a href={pageAddress(sequence.id, "editor", { frame: sheet.range.first })}>Open the editor</a>;
  const where = limit ? ` in ${frameSpan(limit)}` : "";
  return (
    <div class="empty" ref={(element) => element?.scrollIntoView({ block: "nearest" })}>
      {left > 0 ? (
        <>
          <h2>That was the last track{where}</h2>
          <p class="muted">
            {count(left, "track")} still to verify.{" "}
            <a href={pageAddress(sequence.id, "tracks", sheet.range)}>Go back to the first</a>
          </p>
        </>
      ) : page.tracks_in_range === 0 ? (
        <>
          <h2>There are no tracks{where || " yet"}</h2>
          <p class="muted">{editor} and press Propose.</p>
        </>
      ) : (
        <>
          <h2>{limit ? `No track is left to verify${where}` : <Terms>Every track is verified</Terms>}</h2>
          <p class="muted">
            {editor} to watch for anything that has no track, and to mark the frames <Terms>done.</Terms>
          </p>
        </>
      )}
      {page.unverified_elsewhere > 0 && (
        <p>
          In other frames: {count(page.unverified_elsewhere, "track")} still to verify.{" "}
          <a href={pageAddress(sequence.id, "tracks")}>Take all frames</a>
        </p>
      )}
    </div>
  );
}
