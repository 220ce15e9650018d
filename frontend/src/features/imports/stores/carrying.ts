/** An import's answers, carried over to files that may have changed: some were added, or the page was opened again. */

import type { Answers, Inspection } from "../../../api/imports";

/** The paths that the user has had a say on. */
export interface Seen {
  readonly calibrations: readonly string[];
  readonly labels: readonly string[];
  readonly detections: readonly string[];
}

export const NOTHING_SEEN: Seen = { calibrations: [], labels: [], detections: [] };

const paths = (files: Inspection["labels"]) => files.map(({ path }) => path);

const seenIn = ({ calibrations, labels, detections }: Inspection, isCalibrated: boolean): Seen => ({
  calibrations: paths(calibrations),
  labels: isCalibrated || calibrations.length > 0 ? paths(labels) : [],
  detections: paths(detections),
});

/** A file that is added beside an uploaded folder puts that folder's name before every path in it. */
function now(path: string | undefined, listed: readonly string[]): string | undefined {
  if (path === undefined || listed.includes(path)) return path;
  const longer = listed.filter((each) => each.endsWith(`/${path}`));
  return longer.length === 1 ? longer[0] : undefined;
}

/** What was said of one calibration does not hold for another. */
export function withoutCalibration(answers: Answers): Answers {
  const { fps, stride, region, offset, reference, labels, complete, detections, camera, classes, replace } = answers;
  const { pattern, columns, box_size, first_frame, identity } = answers;
  return {
    pattern,
    columns,
    box_size,
    first_frame,
    identity,
    fps,
    stride,
    region,
    offset,
    reference,
    labels,
    complete,
    detections,
    camera,
    classes,
    replace,
  };
}

/** Keeps every answer that still means something. Labels and boxes that are new are ticked, where it is clear which. */
export function carriedOver(answers: Answers, before: Seen, found: Inspection, isCalibrated: boolean) {
  const seen = seenIn(found, isCalibrated);
  const fresh = (kind: keyof Seen) =>
    seen[kind].filter((path) => !before[kind].some((old) => now(old, seen[kind]) === path));
  const isView = (name: string) => found.views.some((view) => view.name.toLowerCase() === name.toLowerCase());
  const ofViews = <T>(byName?: Readonly<Record<string, T>>) =>
    byName && Object.fromEntries(Object.entries(byName).filter(([name]) => isView(name)));

  const sameCalibrations =
    fresh("calibrations").length === 0 && seen.calibrations.length === before.calibrations.length;
  const kept = sameCalibrations
    ? { ...answers, calibration: now(answers.calibration, seen.calibrations), pair: ofViews(answers.pair) }
    : {
        ...withoutCalibration(answers),
        leave_out: answers.leave_out?.filter(isView),
        // Some labels can be read only beside their own calibration, which is no wish to replace the sequence's.
        uncalibrated: isCalibrated && found.labels.length + found.detections.length > 0,
      };
  const chosen = now(answers.labels, seen.labels);
  const canLabel = isCalibrated || !kept.uncalibrated;
  const carried: Answers = {
    ...kept,
    offset: ofViews(answers.offset),
    reference: answers.reference !== undefined && isView(answers.reference) ? answers.reference : undefined,
    labels: chosen ?? (canLabel && !answers.identity && seen.labels.length === 1 ? fresh("labels")[0] : undefined),
    complete: chosen || answers.identity ? answers.complete : undefined,
    detections: [
      ...(answers.detections ?? []).flatMap((path) => now(path, seen.detections) ?? []),
      ...fresh("detections").filter((path) => !found.detections.some((each) => each.path === path && each.unsure)),
    ],
  };
  return { answers: carried, seen, sameCalibrations };
}
