import { expect, test } from "vitest";
import type { ClassUsage, StoredLabelling } from "../../../api/team";
import type { Attribute } from "../../../api/types";
import { draftOf, isChanged, rebased, removalsIn, requestOf, type Draft } from "./draft";

const size = { length: 1, width: 1, height: 1 };
const coat = (...choices: string[]): Attribute => ({ name: "coat", kind: "choice", choices });
const hat: Attribute = { name: "hat", kind: "checkbox", choices: [] };

function stored(version: number, classes: Record<string, Attribute[]>, guidelines = ""): StoredLabelling {
  const listed = Object.entries(classes).map(([name, attributes]) => ({ name, person: false, size, attributes }));
  return { version, guidelines, classes: listed };
}

/** The draft of somebody who has changed `base` into `wanted`, without renaming anything. */
const edited = (base: StoredLabelling, wanted: StoredLabelling): Draft => ({ ...draftOf(wanted), base });

const outline = (draft: Draft) =>
  requestOf(draft).classes.map(({ name, attributes }) => [name, ...attributes.map((each) => each.choices)]);

test("a draft that is added to a colleague's save holds the changes of both", () => {
  const base = stored(1, { person: [coat("red", "blue")], bag: [], pram: [], dog: [] }, "One.\nTwo.");
  const mine = stored(1, { person: [coat("red", "green")], dog: [hat], cart: [] }, "One!\nTwo.");
  const theirs = stored(2, { person: [coat("red", "blue", "grey"), hat], bag: [], pram: [hat] }, "One?\nTwo.\nThree.");
  const joined = rebased(edited(base, mine), theirs);
  expect(outline(joined)).toEqual([["person", ["red", "green", "grey"], []], ["pram", []], ["dog", []], ["cart"]]);
  expect(joined.guidelines).toBe("One!\nOne?\nTwo.\nThree.");
  expect(requestOf(joined).base).toBe(2);
});

test("a draft without changes becomes the colleague's settings", () => {
  const theirs = stored(2, { shopper: [coat("red, dark")] }, "A\n\nB\n\nC");
  const joined = rebased(draftOf(stored(1, { person: [hat] }, "A\n\nB")), theirs);
  expect([isChanged(joined), outline(joined)]).toEqual([false, [["shopper", ["red, dark"]]]]);
});

test("only what tracks have is asked about, and a choice that was typed over is offered as the replacement", () => {
  const base = stored(1, { person: [coat("red", "blue", "grey"), hat], bag: [], dog: [] });
  const draft = edited(base, stored(1, { person: [coat("crimson", "grey", "black")] }));
  const attributes: ClassUsage["attributes"] = [
    { name: "coat", tracks: 3, choices: { red: 2, blue: 1 } },
    { name: "hat", tracks: 1, choices: {} },
  ];
  const removals = removalsIn(draft, [
    { name: "person", tracks: 5, attributes },
    { name: "bag", tracks: 4, attributes: [] },
  ]);
  expect(removals.map(({ what, tracks }) => `${tracks} ${what}`)).toEqual([
    "2 the choice red of coat",
    "1 the choice blue of coat",
    "1 the attribute hat of person",
    "4 the class bag",
  ]);
  expect(requestOf(draft, removals).classes[0]?.attributes[0]?.renamed_choices).toEqual({ red: "crimson" });
});
