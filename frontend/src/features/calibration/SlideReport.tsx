/** What a refit would move, and how far off the labels are drawn without one. */

import type { Slide } from "../../api/calibrating";
import { count } from "../../ui/format";
import { Table } from "../../ui/Table";

export const centimetres = (metres: number) => `${(100 * metres).toFixed(metres < 0.1 ? 1 : 0)} cm`;

const pixels = (amount: number) => `${amount.toFixed(1)} px`;

export const needsRefit = (slide: Slide) =>
  slide.keyframes + slide.deleted > 0 || slide.region_moves || slide.ground_moves;

export function SlideReport({ slide }: { slide: Slide }) {
  const others = [
    slide.region_moves && "the region",
    slide.ground_moves && "the ground",
    slide.deleted > 0 && "deleted tracks",
  ];
  const along = new Intl.ListFormat("en-GB").format(others.filter((each) => each !== false));
  return (
    <>
      {slide.keyframes > 0 && (
        <>
          <p>
            {count(slide.keyframes, "keyframe")} would move by {centimetres(slide.median_m)} in a refit, and at most{" "}
            {centimetres(slide.most_m)}. Without one they stay where they are in the world, and slide in the pictures:
          </p>
          <Table
            class="ruled"
            columns={["Camera", "Median", "At most"]}
            rows={slide.cameras.map(({ name, median_px, most_px }) => [name, pixels(median_px), pixels(most_px)])}
          />
        </>
      )}
      {along && (
        <p>
          A refit {slide.keyframes > 0 && "also "}moves {along}.
        </p>
      )}
      {!needsRefit(slide) && <p class="muted">No label needs a refit.</p>}
    </>
  );
}
