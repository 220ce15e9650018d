/** Edits of the marks. Each returns new marks, so that undo is a list of old ones. */

import type { Line, Marks, Point, Setting } from "../../../api/calibrating";

export type Mark = Point | Line;
export type Kind = Point["kind"] | "line";
export type Pixel = number[];
/** One click of a mark: a point, a person's head, or the n-th of a line. */
export type Part = "pixels" | "heads" | number;

export const KINDS: Record<Kind, string> = {
  floor: "Floor point",
  raised: "Raised point",
  person: "Person",
  line: "Line",
};

export const isLine = (mark: Mark): mark is Line => "direction" in mark;
export const kindOf = (mark: Mark): Kind => (isLine(mark) ? "line" : mark.kind);
export const nameOf = (mark: Mark) => `${KINDS[kindOf(mark)]} ${mark.id}`;
export const allOf = ({ points, lines }: Marks): Mark[] => [...points, ...lines].sort((a, b) => a.id - b.id);

export const isBlank = (mark: Mark) =>
  Object.keys(mark.pixels).length === 0 && (isLine(mark) || !(mark.world ?? mark.plan ?? mark.cloud));

/** A person stood on their spot at one moment only. */
export const isThere = (mark: Mark, time: number) => isLine(mark) || mark.time === null || mark.time === time;

export function blank(marks: Marks, kind: Kind): Mark {
  const id = (allOf(marks).at(-1)?.id ?? 0) + 1;
  if (kind === "line") return { id, camera: "", direction: marks.lines.at(-1)?.direction ?? "any", pixels: [] };
  return { id, kind, pixels: {}, heads: {}, world: null, plan: null, cloud: null, height: null, time: null };
}

export function withMark(marks: Marks, mark: Mark): Marks {
  const put = <T extends Mark>(list: T[], one: T) =>
    [...list.filter(({ id }) => id !== one.id), one].sort((a, b) => a.id - b.id);
  if (isBlank(mark)) return without(marks, mark.id);
  return isLine(mark) ? { ...marks, lines: put(marks.lines, mark) } : { ...marks, points: put(marks.points, mark) };
}

export const without = (marks: Marks, gone: number): Marks => ({
  ...marks,
  points: marks.points.filter(({ id }) => id !== gone),
  lines: marks.lines.filter(({ id }) => id !== gone),
  lengths: marks.lengths.filter(({ start, end }) => start !== gone && end !== gone),
});

/** The part that a click in this view would place, or null if the mark wants no more there. */
export function awaited(mark: Mark, camera: string): Part | null {
  if (isLine(mark)) return mark.camera === camera || isBlank(mark) ? mark.pixels.length : null;
  if (!Object.hasOwn(mark.pixels, camera)) return "pixels";
  return mark.kind === "person" && !Object.hasOwn(mark.heads, camera) ? "heads" : null;
}

/** A null pixel takes the click back. */
export function placed(mark: Mark, camera: string, part: Part, pixel: Pixel | null): Mark {
  if (isLine(mark)) {
    const [before, after] = [mark.pixels.slice(0, Number(part)), mark.pixels.slice(Number(part) + 1)];
    return { ...mark, camera, pixels: [...before, ...(pixel ? [pixel] : []), ...after] };
  }
  const others = (clicks: Point["pixels"]) =>
    Object.fromEntries(Object.entries(clicks).filter(([name]) => name !== camera));
  const field = part === "heads" ? "heads" : "pixels";
  if (pixel) return { ...mark, [field]: { ...mark[field], [camera]: pixel } };
  return { ...mark, heads: others(mark.heads), [field]: others(mark[field]) };
}

/** A null length takes it back. */
export function withLength(marks: Marks, start: number, end: number, metres: number | null): Marks {
  const others = marks.lengths.filter((each) => ![each.start, each.end].every((id) => id === start || id === end));
  return { ...marks, lengths: metres === null ? others : [...others, { start, end, metres }] };
}

/** Those who shared this camera's lens follow it to the one that it now shares. */
export function withSetting(marks: Marks, camera: string, change: Partial<Setting>): Marks {
  const changed = Object.entries(marks.settings).map(([name, setting]): [string, Setting] => {
    if (name === camera) return [name, { ...setting, ...change }];
    return [name, change.like && setting.like === camera ? { ...setting, like: change.like } : setting];
  });
  return { ...marks, settings: Object.fromEntries(changed) };
}
