/** What a refit would move, and how far off the labels are drawn without one. */

import type { Slide } from "../../api/calibrating";
import { count } from "../../ui/format";

export const centimetres = (metres: number) => `${(100 * metres).toFixed(metres < 0.1 ? 1 : 0)} cm`;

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
          <table>
            <thead>
              <tr>
                <th>Camera</th>
                <th>Median</th>
                <th>At most</th>
              </tr>
            </thead>
            <tbody>
              {slide.cameras.map(({ name, median_px, most_px }) => (
                <tr key={name}>
                  <td>{name}</td>
                  <td>{median_px.toFixed(1)} px</td>
                  <td>{most_px.toFixed(1)} px</td>
                </tr>
              ))}
            </tbody>
          </table>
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
