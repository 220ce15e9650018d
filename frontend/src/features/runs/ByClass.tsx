import type { Report } from "../../api/review";
import { count } from "../../ui/format";
import { CUBOID_FIGURES, cuboidFigure, nameOfClass } from "../../ui/scoring";
import { colourOfRun } from "./run-names";

const SHARES = ["HOTA", "MOTA", "IDF1"] as const;

interface Props {
  /** For each class, the report of each run. */
  classes: readonly (readonly Report[])[];
  chosen: string;
  addressOf: (name: string) => string;
}

export function ByClass({ classes, chosen, addressOf }: Props) {
  const comparing = classes.some((reports) => reports.length > 1);
  return (
    <table class="tile by-class" aria-label="Classes">
      <thead>
        <tr>
          <th>Classes</th>
          {comparing && <td />}
          {SHARES.map((name) => (
            <th key={name}>{name}</th>
          ))}
          {CUBOID_FIGURES.map(({ key, name, meaning }) => (
            <th key={key} title={meaning}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {classes.flatMap((reports) =>
          reports.map(({ run, scored_class, metrics }, index) => (
            <tr key={`${scored_class} ${run.id}`}>
              {index === 0 && (
                <th scope="row" rowSpan={reports.length}>
                  <a href={addressOf(scored_class)} aria-current={scored_class === chosen}>
                    {nameOfClass(scored_class)}
                  </a>{" "}
                  {metrics && <small>{count(metrics.people, "track")}</small>}
                </th>
              )}
              {comparing && <td style={{ color: colourOfRun(index) }}>Run {run.id}</td>}
              {metrics ? (
                <>
                  {SHARES.map((name) => (
                    <td key={name}>{metrics[name]?.toFixed(1) ?? "–"}</td>
                  ))}
                  {CUBOID_FIGURES.map((each) => (
                    <td key={each.key}>{cuboidFigure(metrics, each)}</td>
                  ))}
                </>
              ) : (
                <td class="muted" colSpan={SHARES.length + CUBOID_FIGURES.length}>
                  No truth to score against
                </td>
              )}
            </tr>
          )),
        )}
      </tbody>
    </table>
  );
}
