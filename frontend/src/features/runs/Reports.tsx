/** One run against the verified labels, or two side by side on the frames that both cover. */

import type { ComponentChildren } from "preact";
import type { Report } from "../../api/review";
import type { Sequence } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { count, figure } from "../../ui/format";
import { classesInWords, CUBOID_FIGURES, cuboidFigure, percentCovered } from "../../ui/scoring";
import { Terms } from "../../ui/Terms";
import { Mistakes } from "./Mistakes";
import { Reliability } from "./Reliability";
import { colourOfRun } from "./run-names";

/** Above this, the truth is largely a tracker's own work. */
const MOSTLY_MODELS = 0.5;

/** `better` is the sign of an improvement. */
const METRICS = [
  { key: "MOTA", name: "MOTA", decimals: 1, better: 1 },
  { key: "IDF1", name: "IDF1", decimals: 1, better: 1 },
  { key: "HOTA", name: "HOTA", decimals: 1, better: 1 },
  { key: "IDP", name: "Identity precision", decimals: 1, better: 1 },
  { key: "IDR", name: "Identity recall", decimals: 1, better: 1 },
  { key: "mean_error_m", name: "Mean error, m", decimals: 3, better: -1 },
  { key: "missed", name: "Missed cuboids", decimals: 0, better: -1 },
  { key: "false", name: "False cuboids", decimals: 0, better: -1 },
  { key: "switches", name: "Switches", decimals: 0, better: -1 },
] as const;

const IN_METRES = (["Length", "Width", "Height"] as const).map((size) => ({
  key: `${size.toLowerCase() as Lowercase<typeof size>}_error_m` as const,
  name: `${size} error, m`,
  decimals: 2,
  better: -1,
}));
const CUBOIDS = [CUBOID_FIGURES[0], ...IN_METRES, ...CUBOID_FIGURES.slice(1)];

interface Props {
  sequence: Sequence;
  reports: readonly Report[];
}

export function Reports({ sequence, reports }: Props) {
  const scored = reports.every(({ metrics }) => metrics);
  return (
    <>
      <Basis sequence={sequence} reports={reports} />
      {scored && (
        <div class="side-by-side">
          <Metrics reports={reports} />
          <Cuboids reports={reports} />
        </div>
      )}
      <div class="side-by-side">
        <Settings reports={reports} />
        {scored && <Reliability reports={reports} />}
      </div>
      {scored && (
        <div class="side-by-side">
          {reports.map((report) => (
            <Mistakes key={report.run.id} sequence={sequence} report={report} />
          ))}
        </div>
      )}
    </>
  );
}

/** What the scores rest on. It is the same for two runs. */
function Basis({ sequence, reports }: Props) {
  const [report, other] = reports;
  if (!report) return null;
  const { metrics, frames, frames_left_out, frames_with_truth, share_from_models, classes, radius_m } = report;
  const range = {
    first: Math.max(...reports.map(({ run }) => run.first)),
    last: Math.min(...reports.map(({ run }) => run.last)),
  };
  if (range.first > range.last) return <p class="empty">These two runs have no frame in common.</p>;
  const leftOut =
    frames_left_out > 0 && ` Left out: ${count(frames_left_out, "done frame")} with labels that are not verified.`;
  // The other classes of the truth have their own rows above.
  const unlisted = classes.filter(({ scored, labels }) => scored || labels === 0);
  if (!metrics)
    return (
      <div class="empty">
        <h2>There is no truth to score against {frames_with_truth > frames ? `in ${frameSpan(range)}` : "yet"}</h2>
        <p class="muted">
          <Terms>A run is scored on the frames that are marked done, against their verified tracks.</Terms> Verify
          tracks on <a href={pageAddress(sequence.id, "tracks", range)}>the contact sheet</a> and mark their frames done
          in <a href={pageAddress(sequence.id, "editor", { frame: range.first })}>the editor</a>, or import labels.
          {leftOut}
        </p>
      </div>
    );
  return (
    <section aria-label="What was scored">
      <p class="muted">
        Scored on <Terms>{count(frames, "done frame")}</Terms> within {frameSpan(range)}
        {other && ", which both runs cover"}: <Terms>{count(metrics.labels, "verified cuboid")}</Terms> of{" "}
        {count(metrics.people, "track")}, matched within {radius_m} m on the ground.{leftOut} {classesInWords(unlisted)}
      </p>
      {frames < frames_with_truth && (
        <p class="caution">
          {other ? "The comparison covers" : "This run covers"} only {figure(frames)} of the{" "}
          {count(frames_with_truth, "frame")} with verified truth. The scores say nothing about the other frames.
        </p>
      )}
      {share_from_models > MOSTLY_MODELS && (
        <p class="caution" role="note">
          A model placed {Math.round(100 * share_from_models)}% of the verified keyframes. The scores flatter the run
          that they came from, and any tracker like it.
        </p>
      )}
    </section>
  );
}

function Table({
  title,
  reports,
  last,
  children,
}: Pick<Props, "reports"> & { title: string; last?: string; children: ComponentChildren }) {
  return (
    <table class="tile" aria-label={title}>
      <thead>
        <tr>
          <th>{title}</th>
          {reports.map(({ run }, index) => (
            <th key={run.id} style={{ color: colourOfRun(index) }}>
              Run {run.id}
            </th>
          ))}
          {last && <th>{last}</th>}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Metrics({ reports }: Pick<Props, "reports">) {
  return (
    <Table title="Metrics" reports={reports} last={reports.length > 1 ? "Difference" : undefined}>
      <tr>
        <th scope="row">Coverage of the truth</th>
        {reports.map(({ run, coverage }) => (
          <td key={run.id} class={(coverage ?? 100) < 100 ? "caution" : undefined}>
            {percentCovered(coverage ?? 0)}
          </td>
        ))}
      </tr>
      {METRICS.map((each) => (
        <Row key={each.key} reports={reports} metric={each} />
      ))}
    </Table>
  );
}

function Cuboids({ reports }: Pick<Props, "reports">) {
  return (
    <Table title="Matched cuboids" reports={reports} last={reports.length > 1 ? "Difference" : undefined}>
      {CUBOIDS.map((each) => (
        <Row key={each.key} reports={reports} metric={each} />
      ))}
      <tr>
        <td class="muted" colSpan={4}>
          <small>The 3D IoU is a mean, and the errors are medians. Reversed is over 90° off.</small>
        </td>
      </tr>
    </Table>
  );
}

function Row({ reports, metric }: Pick<Props, "reports"> & { metric: (typeof METRICS | typeof CUBOIDS)[number] }) {
  const { key, name, decimals, better } = metric;
  const [own, other] = reports.map(({ metrics }) => metrics?.[key] ?? null);
  const change = typeof own === "number" && typeof other === "number" ? Number((own - other).toFixed(decimals)) : 0;
  return (
    <tr>
      <th scope="row">{name}</th>
      {reports.map(({ run, metrics }) => (
        <td key={run.id}>{cuboidFigure(metrics, { key, decimals })}</td>
      ))}
      {other !== undefined && (
        <td class={change * better > 0 ? "better" : change === 0 ? "muted" : "error"}>
          {change === 0 ? "–" : `${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(decimals)}`}
        </td>
      )}
    </tr>
  );
}

function Settings({ reports }: Pick<Props, "reports">) {
  const columns = reports.map(({ run }): Record<string, string> => ({
    ...run.about,
    Frames: `${run.first}–${run.last}`,
  }));
  return (
    <Table title="Models and settings" reports={reports}>
      {[...new Set(columns.flatMap(Object.keys))].map((name) => (
        <tr key={name}>
          <th scope="row">{name}</th>
          {columns.map((column, index) => (
            <td key={index}>{column[name] ?? "–"}</td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
