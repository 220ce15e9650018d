import type { Report } from "../../api/review";
import { count } from "../../ui/format";
import { colourOfRun, nameOfRun } from "./run-names";

const SIDE = 200;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const across = (share: number) => SIDE * share;
const up = (share: number) => SIDE * (1 - share);
const percent = (share: number) => `${Math.round(100 * share)}%`;

/** Each band of a run's probabilities, against how often an object of the class was really there. */
export function Reliability({ reports }: { reports: readonly Report[] }) {
  const largest = Math.max(...reports.flatMap(({ reliability }) => reliability.map((band) => band.count)));
  const without = reports.filter(({ reliability }) => reliability.length === 0).map(({ run }) => nameOfRun(run));
  return (
    <section class="tile reliability" aria-label="Reliability">
      <h2>Reliability</h2>
      {without.length < reports.length && (
        <svg viewBox={`-52 -12 ${SIDE + 72} ${SIDE + 48}`} role="img" aria-label="Share that was right, by probability">
          {TICKS.map((tick) => (
            <g key={tick}>
              <path d={`M0 ${up(tick)}H${SIDE}M${across(tick)} 0V${SIDE}`} />
              <text x={-6} y={up(tick) + 3} text-anchor="end">
                {percent(tick)}
              </text>
              <text x={across(tick)} y={SIDE + 15}>
                {percent(tick)}
              </text>
            </g>
          ))}
          <path class="ideal" d={`M0 ${SIDE}L${SIDE} 0`} />
          <text x={SIDE / 2} y={SIDE + 31}>
            The run's probability
          </text>
          <text transform={`translate(-41 ${SIDE / 2}) rotate(-90)`}>Share that was right</text>
          {reports.map(({ run, reliability }, index) => (
            <g key={run.id} style={{ color: colourOfRun(index) }}>
              <polyline
                points={reliability.map((band) => `${across(band.predicted)},${up(band.observed)}`).join(" ")}
              />
              {reliability.map(({ predicted, observed, count: rows }) => (
                <circle key={predicted} cx={across(predicted)} cy={up(observed)} r={2 + 5 * Math.sqrt(rows / largest)}>
                  <title>{`${count(rows, "cuboid")} at ${percent(predicted)}: ${percent(observed)} were right`}</title>
                </circle>
              ))}
            </g>
          ))}
        </svg>
      )}
      <small class="muted">
        {without.length < reports.length && "Below the diagonal, a run is too sure. A larger dot has more cuboids. "}
        {without.length > 0 && `There are no probabilities from ${without.join(" or ")}.`}
      </small>
    </section>
  );
}
