/** What a score leaves out: frames, and classes. The Runs page and the leaderboard say it alike. */

import type { Report } from "../api/review";
import { Select } from "./fields";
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

interface Props {
  classes: readonly string[];
  chosen: string;
  onChoose: (name: string) => void;
}

export function ClassChoice({ classes, chosen, onChoose }: Props) {
  if (classes.length < 2) return null;
  const options = classes.map((name) => [name, `Score ${nameOfClass(name)}`] as const);
  return (
    <Select
      style={{ width: "auto" }}
      aria-label="Class to score"
      options={options}
      value={chosen}
      onChange={onChoose}
    />
  );
}
