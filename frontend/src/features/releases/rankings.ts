/** The columns of a leaderboard: those of one class, or one for each class. */

import type { Entry } from "../../api/releases";
import { figure } from "../../ui/format";
import { CUBOID_FIGURES, cuboidFigure, nameOfClass } from "../../ui/scoring";

export type Metrics = NonNullable<Entry["metrics"]["by_class"]>[number];

export interface Column {
  title: string;
  meaning?: string;
  /** The sign of an improvement. */
  better: number;
  value: (entry: Entry) => number | null | undefined;
  text: (entry: Entry) => string | undefined;
  note?: (entry: Entry) => string | undefined;
}

/** An entry that scored all classes as one stands with the first class. */
export const metricsOf = ({ metrics }: Entry, name: string, classes: readonly string[]): Metrics | undefined =>
  [metrics, ...(metrics.by_class ?? [])].find((each) => (each.scored_class ?? classes[0]) === name);

function plain(title: string, better: number, value: Column["value"], decimals?: number): Column {
  const text = (entry: Entry) => (decimals ? value(entry)?.toFixed(decimals) : figure(value(entry) ?? 0));
  return { title, better, value, text };
}

export function columnsOfTracking(own: (entry: Entry) => Metrics | undefined): Column[] {
  return [
    ...(["HOTA", "MOTA", "IDF1", "MT"] as const).map((key) => plain(key, 1, (entry) => own(entry)?.[key], 1)),
    plain("ML", -1, (entry) => own(entry)?.ML, 1),
    plain("Error, m", -1, (entry) => own(entry)?.mean_error_m, 3),
    plain("Switches", -1, (entry) => own(entry)?.switches),
    plain("False", -1, (entry) => own(entry)?.false),
    plain("Missed", -1, (entry) => own(entry)?.missed),
  ];
}

export function columnsOfCuboids(own: (entry: Entry) => Metrics | undefined): Column[] {
  return [
    plain("HOTA", 1, (entry) => own(entry)?.HOTA, 1),
    ...CUBOID_FIGURES.map((each) => ({
      title: each.name,
      meaning: each.meaning,
      better: each.better,
      value: (entry: Entry) => own(entry)?.[each.key],
      text: (entry: Entry) => cuboidFigure(own(entry), each),
    })),
  ];
}

function meanHota({ metrics: { by_class = [] } }: Entry) {
  return by_class.length > 0 ? by_class.reduce((sum, { HOTA }) => sum + HOTA, 0) / by_class.length : null;
}

export function columnsOfAll(classes: readonly string[]): Column[] {
  return [
    plain("Mean HOTA", 1, meanHota, 1),
    ...classes.map((name) => ({
      ...plain(`HOTA, ${nameOfClass(name)}`, 1, (entry) => metricsOf(entry, name, classes)?.HOTA, 1),
      note: (entry: Entry) => {
        const metrics = metricsOf(entry, name, classes);
        return metrics?.matched ? `3D IoU ${cuboidFigure(metrics, CUBOID_FIGURES[0])}` : undefined;
      },
    })),
  ];
}

/** The best first, and those without the figure last. */
export function ranked(entries: readonly Entry[], { value, better }: Column): Entry[] {
  const loss = (entry: Entry) => -better * (value(entry) ?? -better * Number.MAX_VALUE);
  return [...entries].sort((a, b) => loss(a) - loss(b));
}
