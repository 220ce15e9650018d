/** A release as it is being planned. */

import { v4 as uuid } from "uuid";
import type { Part, Plan, ReleaseDetail } from "../../../api/releases";
import type { FrameRange } from "../../../geometry/clock";
import type { Ranges } from "./splits";

export type Mode = "ratio" | "frames" | "sequence";

export interface DraftSplit {
  readonly key: string;
  readonly name: string;
  readonly withheld: boolean;
  /** In percent. */
  readonly share: number;
  /** By sequence. */
  readonly ranges: Readonly<Record<number, FrameRange | undefined>>;
}

/** Each mode reads its own fields, so that trying another loses nothing. */
export interface Draft {
  readonly mode: Mode;
  readonly sequences: readonly number[];
  readonly splits: readonly DraftSplit[];
  /** The key of each sequence's split. */
  readonly assigned: Readonly<Record<number, string | undefined>>;
  readonly gap_s: number;
  readonly include_proposed: boolean;
  readonly include_undone: boolean;
}

export const newSplit = (name: string, share: number): DraftSplit => ({
  key: uuid(),
  name,
  share,
  withheld: false,
  ranges: {},
});

export const PRESETS = {
  "90 / 10, as Wildtrack": { train: 90, test: 10 },
  "70 / 15 / 15": { train: 70, val: 15, test: 15 },
  "One split": { all: 100 },
};

/** A split that keeps its name stays withheld. */
export function withPreset(draft: Draft, shares: Record<string, number>): Draft {
  const splits = Object.entries(shares).map(([name, share]) => ({
    ...(draft.splits.find((split) => split.name === name) ?? newSplit(name, share)),
    share,
  }));
  return { ...draft, mode: "ratio", splits };
}

export function firstDraft(sequences: number[]): Draft {
  const empty = { sequences, splits: [], assigned: {}, gap_s: 0, include_proposed: false, include_undone: false };
  return withPreset({ ...empty, mode: "ratio" }, PRESETS["90 / 10, as Wildtrack"]);
}

/** With the same frames, so that results on the two can be compared. */
export function draftLike(detail: ReleaseDetail): Draft {
  const { release, parts, sequences, gap_s, include_proposed, include_undone } = detail;
  const frames = release.splits.reduce((sum, split) => sum + split.frames, 0);
  const splits = release.splits.map((split) => ({
    ...newSplit(split.name, Math.round((100 * split.frames) / frames)),
    withheld: split.withheld,
  }));
  const ids = sequences.map(({ id }) => id);
  return byFrames(
    { mode: "frames", sequences: ids, splits, assigned: {}, gap_s, include_proposed, include_undone },
    parts,
  );
}

/** Takes over the ranges that the server made of another mode. */
export function byFrames(draft: Draft, parts: readonly Part[]): Draft {
  const rangesOf = (name: string) =>
    parts
      .filter(({ split }) => split === name)
      .map(({ sequence, first, last }) => [sequence, { first, last }] as const);
  const splits = draft.splits.map((split) => ({ ...split, ranges: Object.fromEntries(rangesOf(split.name.trim())) }));
  return { ...draft, mode: "frames", splits };
}

export const rangesIn = (draft: Draft, sequence: number): Ranges => draft.splits.map(({ ranges }) => ranges[sequence]);

export const withRanges = (draft: Draft, sequence: number, ranges: Ranges): Draft => ({
  ...draft,
  splits: draft.splits.map((split, index) => ({ ...split, ranges: { ...split.ranges, [sequence]: ranges[index] } })),
});

/** Until they are placed, the last sequences go to the last splits, one each, and the rest to the first. */
export function splitOf({ splits, sequences, assigned }: Draft, sequence: number): DraftSplit | undefined {
  const usual = sequences.indexOf(sequence) - Math.max(sequences.length - splits.length, 0);
  return splits.find(({ key }) => key === assigned[sequence]) ?? splits[Math.max(usual, 0)];
}

export function planOf(draft: Draft): Plan {
  const { mode, sequences, gap_s, include_proposed, include_undone } = draft;
  const splits = draft.splits.map((split) => {
    const { name, withheld, share } = split;
    if (mode === "ratio") return { name, withheld, share };
    const ranges = sequences.flatMap((sequence) => {
      const range = mode === "frames" ? split.ranges[sequence] : splitOf(draft, sequence) === split && {};
      return range ? { sequence, ...range } : [];
    });
    return { name, withheld, ranges };
  });
  return { sequences: [...sequences], splits, gap_s, include_proposed, include_undone };
}

/** What needs no server to be seen. */
export function obstacleIn({ mode, sequences, splits }: Draft): string | null {
  if (sequences.length === 0) return "Choose at least one sequence.";
  if (splits.some(({ name }) => !name.trim())) return "Every split needs a name.";
  const total = splits.reduce((sum, { share }) => sum + share, 0);
  return mode === "ratio" && Math.abs(total - 100) > 0.5
    ? `The shares add up to ${+total.toFixed(2)}%, not 100%.`
    : null;
}
