import { expect, test } from "vitest";
import { GLOSSARY } from "./glossary";

const [manual] = Object.values(
  import.meta.glob<string>("../../../docs/reference/glossary.md", { query: "?raw", import: "default", eager: true }),
);

test.each(Object.entries(GLOSSARY))("the pages define %s as the manual does", (word, meaning) => {
  expect(manual).toContain(`| ${word} | ${meaning} |`);
});
