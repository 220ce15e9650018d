import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SheetTrack } from "../../api/review";
import { paintBackdrop } from "../../editor/canvas/backdrop";
import { keepPainted } from "../../editor/canvas/canvas";
import { colourOf, INK } from "../../editor/canvas/colours";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { Button, ListItem } from "../../ui/controls";
import { count, duration } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useSize } from "../../ui/use-size";
import { Crops, useCropLoads, useShown } from "./Crops";
import { mapAround, paintPath } from "./evidence";
import { leaveFor, type Review } from "./open-review";
import type { Sheet } from "./stores/sheet";

interface Props {
  review: Review<Sheet>;
  row: SheetTrack;
}

export const editorAddress = ({ sequence }: Review, { first, number }: SheetTrack, frame = first) =>
  pageAddress(sequence.id, "editor", { frame, select: number });

export function SheetRow({ review, row, current }: Props & { current: boolean }) {
  const { sequence, clock, reviewer: sheet } = review;
  const about = useRef<HTMLDivElement>(null);
  const near = useNearScreen(about);
  const loads = useCropLoads(review, row.crops);
  useShown(review, row.identity, current && loads.settled);
  useLayoutEffect(() => {
    if (current) about.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <ListItem
      role="article"
      aria-label={`Track ${row.number}`}
      aria-current={current}
      onClick={({ target }) => {
        if (!(target as Element).closest("button")) sheet.cursor.value = row.number;
      }}
    >
      <div class="about" ref={about}>
        <p class="line">
          <span class="identity" style={{ background: colourOf(row) }}>
            {row.number}
          </span>
          <span class={`badge ${row.state}`}>
            <Terms>{row.state}</Terms>
          </span>
        </p>
        {!row.is_person && <strong>{row.label}</strong>}
        <p class="muted">
          {frameSpan(row)}, {duration(clock.timeOf(row.last) - clock.timeOf(row.first))}
        </p>
        {row.gaps > 0 && <p>{count(row.gaps, "gap")}</p>}
        {row.is_part && <p>Part of a longer track</p>}
        {row.confident && <p class="muted">No error found, not checked</p>}
        {row.questions > 0 && (
          <a href={pageAddress(sequence.id, "review", { first: row.first, last: row.last })}>
            {count(row.questions, "open question")}
          </a>
        )}
      </div>
      <div class="evidence">
        {near &&
          (sequence.has_pictures && !loads.blank ? (
            <Crops
              review={review}
              crops={row.crops}
              loads={loads}
              onPick={(frame) => leaveFor(review, editorAddress(review, row, frame))}
            />
          ) : (
            <PathMap review={review} row={row} />
          ))}
      </div>
      {current && (
        <div class="choices">
          <Button aria-disabled={!sheet.decidable.value} onClick={() => sheet.decide("Verify")}>
            <kbd aria-hidden>Y</kbd> Verify
          </Button>
          <Button class="danger" aria-disabled={!sheet.decidable.value} onClick={() => sheet.decide("Delete")}>
            <kbd aria-hidden>Del</kbd> Delete
          </Button>
          <Button onClick={() => sheet.skip()}>
            <kbd aria-hidden>S</kbd> Skip
          </Button>
          <a class="button" href={editorAddress(review, row)}>
            <kbd aria-hidden>E</kbd> Editor
          </a>
        </div>
      )}
    </ListItem>
  );
}

/** A page has hundreds of crops, which would hold up the saving if they were all asked for at once. */
function useNearScreen(element: { current: HTMLElement | null }): boolean {
  const [near, setNear] = useState(false);
  useEffect(() => {
    if (!element.current || near) return;
    const options = { root: element.current.closest(".sheet-rows"), rootMargin: "300px" };
    const observer = new IntersectionObserver(
      (entries) => setNear(entries.some((each) => each.isIntersecting)),
      options,
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [near]);
  return near;
}

function PathMap({ review: { site }, row }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas).value;
  useLayoutEffect(() => {
    if (!canvas.current || !size) return;
    // A row is wide and low, so the site's long side lies along it.
    const { x0, y0, x1, y1 } = site.extent;
    const viewport = mapAround(row.path, size, y1 - y0 > x1 - x0);
    return keepPainted(
      canvas.current,
      () => viewport,
      (pen) => {
        paintBackdrop(pen, site, viewport);
        paintPath(pen, viewport, row.path, colourOf(row));
      },
      INK.pane,
    );
  }, [size, row]);
  return <canvas ref={canvas} role="img" aria-label={`Path of ${row.number}`} />;
}
