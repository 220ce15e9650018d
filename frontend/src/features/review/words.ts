/** What a sentence says of people, or in its place of another class. Mirrors `Words` in data/class_groups.py. */

import { capitalised } from "../../ui/format";

export const PERSON = "person";

export const questionWho = (noun: string) => (noun === PERSON ? "Who is this?" : `Which ${noun} is this?`);

export const somebodyElse = (noun: string) => (noun === PERSON ? "Somebody else" : `Another ${noun}`);

export const nobody = (noun: string) => (noun === PERSON ? "Nobody" : `No ${noun}`);

export const titleOf = ({ label, number }: { label: string; number: number }) => `${capitalised(label)} ${number}`;

/** Such as "person, car or bus". */
export const anyOf = (nouns: readonly string[]) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(nouns);
