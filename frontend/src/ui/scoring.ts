/** What the Runs page and the leaderboard say alike: the errors of cuboids, and what a score leaves out. */

import type { Report } from "../api/review";
import { figure } from "./format";

/** The server's name for every class of people. */
export const PEOPLE = "person";

export const nameOfClass = (name: string) => (name === PEOPLE ? "people" : name);

/** Rounded down, so that only the whole reads as 100%. */
export const percentCovered = (percent: number) => `${Math.floor(percent)}%`;

export function classesInWords(classes: Report["classes"]): string {
  const listed = (title: string, scored: boolean) => {
    const names = classes
      .filter((each) => each.scored === scored)
      .map(({ name, labels, tracked }) =>
        scored ? name : `${name} (cuboids: ${figure(labels)} labelled, ${figure(tracked)} tracked)`,
      );
    return names.length > 0 ? [`${title}: ${names.join(", ")}.`] : [];
  };
  return [...listed("Classes scored", true), ...listed("Classes left out", false)].join(" ");
}

/** `better` is the sign of an improvement. */
export const CUBOID_FIGURES = [
  { key: "iou_3d", name: "3D IoU", decimals: 3, better: 1, meaning: "The mean overlap of the matched cuboids" },
  ...(["Length", "Width", "Height"] as const).map((size) => ({
    key: `${size.toLowerCase() as Lowercase<typeof size>}_error_percent` as const,
    name: `${size} error, %`,
    decimals: 1,
    better: -1,
    meaning: `The median, as a share of the true ${size.toLowerCase()}`,
  })),
  { key: "yaw_error_deg", name: "Yaw error, °", decimals: 1, better: -1, meaning: "The median, from 0 to 180" },
  {
    key: "reversed_percent",
    name: "Reversed, %",
    decimals: 1,
    better: -1,
    meaning: "The share of the matched cuboids whose yaw is over 90° off",
  },
] as const;

export function cuboidFigure<Key extends string>(
  metrics: Readonly<Record<Key | "matched", number | null>> | null | undefined,
  { key, decimals }: { key: Key; decimals: number },
): string {
  const value: number | null | undefined = metrics?.[key];
  return value?.toFixed(decimals) ?? (metrics?.matched ? "not given" : "–");
}
