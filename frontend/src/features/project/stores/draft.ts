/** A project's settings as the form holds them, and how they join what a colleague has saved meanwhile. */

import type { ClassUsage, StoredLabelling } from "../../../api/team";
import type { Attribute, LabelClass, Labelling } from "../../../api/types";

/** A row has a key of its own, since its name is what is being typed. One that is stored has its `saved_as`. */
interface Row {
  key: string;
  name: string;
  saved_as?: string;
}

const OPTIONS = ["minimum", "maximum", "mutable", "required", "unique", "in_tag"] as const;
type Options = Pick<Attribute, (typeof OPTIONS)[number]>;

/** Always with every key, in one order, so that two rows can be compared as JSON. */
const optionsFrom = (read: (key: keyof Options) => unknown): Options =>
  Object.fromEntries(OPTIONS.map((key) => [key, read(key)]));

export interface AttributeRow extends Row, Options {
  kind: Attribute["kind"];
  /** As typed, with commas between. */
  choices: string;
  /** As stored. A program may have put a comma into one. */
  stored: string[];
}

export interface ClassRow extends Row {
  /** Until it is chosen for a new class, the server goes by the name. */
  person?: boolean;
  size: LabelClass["size"];
  spread?: number;
  moves?: LabelClass["moves"];
  /** As typed, with commas between. */
  labels?: string;
  attributes: AttributeRow[];
}

/** The fields that a preset sets. */
export function trackingOf({
  person,
  size: { length, width, height },
  spread,
  moves,
  detector_labels = [],
}: LabelClass) {
  return { person, size: { length, width, height }, spread, moves, labels: detector_labels.join(", ") };
}

const itemsOf = (text: string) => text.split(",").flatMap((item) => item.trim() || []);

export interface Draft {
  base: StoredLabelling;
  guidelines: string;
  classes: ClassRow[];
}

export function draftOf(base: StoredLabelling): Draft {
  const row = (name: string) => ({ key: name, name, saved_as: name });
  const classes = base.classes.map((each) => ({
    ...row(each.name),
    ...trackingOf(each),
    attributes: each.attributes.map(({ name, kind, choices = [], ...options }) => ({
      ...row(name),
      ...optionsFrom((key) => options[key]),
      kind,
      choices: choices.join(", "),
      stored: choices,
    })),
  }));
  return { base, guidelines: base.guidelines, classes };
}

function choicesOf({ kind, choices, stored }: AttributeRow): string[] {
  if (kind !== "choice") return [];
  return choices === stored.join(", ") ? stored : itemsOf(choices);
}

/** Something that tracks have and the draft lacks. They keep it, unless it is a choice that is replaced. */
export interface Removal {
  what: string;
  tracks: number;
  choice?: { of: AttributeRow; value: string; others: string[]; replacement: string };
}

export function requestOf({ base, guidelines, classes }: Draft, removals: readonly Removal[] = []): Labelling {
  const replaced = removals.flatMap(({ choice }) => (choice?.replacement ? choice : []));
  const attribute = (row: AttributeRow) => ({
    name: row.name,
    saved_as: row.saved_as,
    kind: row.kind,
    choices: choicesOf(row),
    ...optionsFrom((key) => row[key]),
    required: row.kind === "checkbox" ? undefined : row.required,
    renamed_choices: Object.fromEntries(
      replaced.filter(({ of }) => of === row).map(({ value, replacement }) => [value, replacement]),
    ),
  });
  return {
    base: base.version,
    guidelines,
    classes: classes.map(({ name, saved_as, person, size, spread, moves, labels, attributes }) => ({
      ...{ name, saved_as, person, size, spread, moves },
      // A draft that an earlier version has left in the browser has none.
      detector_labels: labels === undefined ? undefined : itemsOf(labels),
      attributes: attributes.map(attribute),
    })),
  };
}

const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

export const isChanged = (draft: Draft) => !same(draft, draftOf(draft.base));

const heirOf = <T extends Row>(rows: T[], name: string) =>
  rows.find((row) => row.saved_as === name) ?? rows.find((row) => !row.saved_as && row.name === name);

export function removalsIn({ base, classes }: Draft, usage: readonly ClassUsage[]): Removal[] {
  return base.classes.flatMap(({ name: label, attributes }) => {
    const [row, used] = [heirOf(classes, label), usage.find((each) => each.name === label)];
    if (!used) return [];
    if (!row) return { what: `the class ${label}`, tracks: used.tracks };
    return attributes.flatMap(({ name, kind, choices = [] }): Removal[] => {
      const [of, values] = [heirOf(row.attributes, name), used.attributes.find((each) => each.name === name)];
      if (!values) return [];
      if (of?.kind !== kind)
        return [{ what: `the attribute ${name} of ${label}${of ? ", as its old kind" : ""}`, tracks: values.tracks }];
      const others = choicesOf(of);
      return Object.entries(values.choices).flatMap(([value, tracks]) => {
        if (others.includes(value)) return [];
        // A new choice that stands in its place was most likely typed over it.
        const inItsPlace = (others.length === choices.length && others[choices.indexOf(value)]) || "";
        const replacement = choices.includes(inItsPlace) ? "" : inItsPlace;
        return { what: `the choice ${value} of ${name}`, tracks, choice: { of, value, others, replacement } };
      });
    });
  });
}

/** Theirs, without the items that I have removed, and with each that I have added after the one that it follows. */
function joinedItems(base: string[], mine: string[], theirs: string[]): string[] {
  if (same(base, theirs)) return mine;
  const joined = theirs.filter((item) => mine.includes(item) || !base.includes(item));
  let place = 0;
  for (const item of mine) {
    if (joined.includes(item, place)) place = joined.indexOf(item, place) + 1;
    else if (!base.includes(item) && !joined.includes(item)) joined.splice(place++, 0, item);
  }
  return joined;
}

const field = <T, K extends keyof T>(key: K, base: T, mine: T, theirs: T) =>
  same(base[key], mine[key]) ? theirs[key] : mine[key];

/** A row that one side has removed stays if the other has changed it. */
function joinedRows<T extends Row>(base: T[], mine: T[], theirs: T[], join: (base: T, mine: T, theirs: T) => T): T[] {
  const joined = theirs.flatMap((row) => {
    const [was, own] = [heirOf(base, row.name), heirOf(mine, row.name)];
    if (own) return { ...join(was ?? row, own, row), name: own.name };
    return same(was, row) ? [] : row;
  });
  const onlyMine = mine.filter((row) => !theirs.some(({ name }) => heirOf(mine, name) === row));
  const changed = onlyMine.filter((row) => !base.some((was) => same(was, row)));
  return [...joined, ...changed.map((row) => ({ ...row, saved_as: undefined }))];
}

/** The newest settings with only what this draft has changed. Where both have changed a field, the draft's is taken. */
export function rebased(draft: Draft, newest: StoredLabelling): Draft {
  const [base, theirs] = [draftOf(draft.base), draftOf(newest)];
  const lines = ({ guidelines }: Draft) => (guidelines ? guidelines.split("\n") : []);
  const attribute = (was: AttributeRow, own: AttributeRow, row: AttributeRow) => ({
    ...row,
    ...optionsFrom((key) => field(key, was, own, row)),
    kind: field("kind", was, own, row),
    choices: joinedItems(choicesOf(was), choicesOf(own), choicesOf(row)).join(", "),
  });
  const labelClass = (was: ClassRow, own: ClassRow, row: ClassRow) => {
    const extent = (key: keyof ClassRow["size"]) => field(key, was.size, own.size, row.size);
    return {
      ...row,
      person: field("person", was, own, row),
      size: { length: extent("length"), width: extent("width"), height: extent("height") },
      spread: field("spread", was, own, row),
      moves: field("moves", was, own, row),
      labels: field("labels", was, own, row),
      attributes: joinedRows(was === row ? [] : was.attributes, own.attributes, row.attributes, attribute),
    };
  };
  return {
    base: newest,
    guidelines: joinedItems(lines(base), lines(draft), lines(theirs)).join("\n"),
    classes: joinedRows(base.classes, draft.classes, theirs.classes, labelClass),
  };
}
