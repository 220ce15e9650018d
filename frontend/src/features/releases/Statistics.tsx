import { chartAddress, releases, type ReleaseDetail } from "../../api/releases";
import { Pending } from "../../ui/Failure";
import { count, figure } from "../../ui/format";
import { Table } from "../../ui/Table";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";

const percent = (share: number) => (share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);

export function Statistics({ detail: { release } }: { detail: ReleaseDetail }) {
  const { value: all, error } = useRequest(() => releases.statistics(release.id));
  if (!all) return <Pending error={error} />;
  const totals = {
    people: all.people,
    ...(all.objects > 0 && { "of other classes": all.objects }),
    positions: all.cuboids,
    boxes: all.boxes,
    frames: all.frames,
    "people a frame": all.mean_people,
    "at most": all.most_people,
    "in several splits": all.shared_people,
  };
  const shares = (counts: Record<string, number>) =>
    Object.entries(counts)
      .map(([name, amount]) => `${name} ${figure(amount)} (${percent(amount / all.cuboids)})`)
      .join(" · ");
  const chart = (name: string, alt: string) => (
    <img class="release-chart" src={chartAddress(release.id, name)} alt={alt} />
  );
  return (
    <>
      <section aria-label="Statistics">
        <div class="tile">
          <dl class="release-totals">
            {Object.entries(totals).map(([name, amount]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{figure(amount)}</dd>
              </div>
            ))}
          </dl>
          <p class="muted release-ruled">
            Origin: {shares(all.origins)}
            <br />
            Review: <Terms>{shares(all.states)}</Terms>
          </p>
          {all.done_frames < all.frames && (
            <p class="caution">
              <Terms>Frames that were not marked done</Terms>: {figure(all.frames - all.done_frames)} of{" "}
              {figure(all.frames)}. Objects may be missing from them, so these counts may be too low.
            </p>
          )}
          {release.splits.some(({ withheld }) => withheld) && (
            <p class="caution">This page counts the withheld labels too. The public archive's statistics do not.</p>
          )}
        </div>
        <div class="tile">
          <h2>Dataset card</h2>
          <dl class="release-card">
            {all.row.map(({ name, value }) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </div>
        <div class="tile">
          <h2>
            Track lengths <span class="muted">· the median is {count(all.median_track_length, "frame")}</span>
          </h2>
          {chart("track-lengths", "How many people are in how many frames")}
        </div>
      </section>
      {all.sequences.map(({ name, cameras, coverage }, index) => {
        const most = Math.max(...cameras.map(({ boxes }) => boxes), 1);
        return (
          <section key={index} aria-label={name}>
            <h2>{name}</h2>
            <div class="tile">
              <h3>People per frame</h3>
              {chart(`people-per-frame-${index + 1}`, `The number of people in each frame of ${name}`)}
            </div>
            <div class="tile">
              <Table
                columns={["Camera", ["", "wide-column"], "Boxes", "Per frame"]}
                rows={cameras.map(({ name, boxes, per_frame }) => [
                  name,
                  <progress value={boxes / most} aria-hidden="true" />,
                  figure(boxes),
                  per_frame.toFixed(2),
                ])}
              />
            </div>
            <div class="tile">
              <h3>Fields of view</h3>
              {chart(`fields-of-view-${index + 1}`, `A map of what the cameras of ${name} see`)}
              <p class="muted">
                On {figure(Math.round(coverage.area_m2))} m², a place is seen by{" "}
                {count(coverage.mean_cameras, "camera")} on average:{" "}
                {coverage.shares
                  .flatMap((share, by) => (share > 0 ? `${percent(share)} by ${by || "none"}` : []))
                  .join(", ")}
                . Walls are not known.
              </p>
            </div>
          </section>
        );
      })}
    </>
  );
}
