import ts from "typescript";
import { expect, test } from "vitest";

const SOURCES = import.meta.glob<string>("./**/*.{ts,tsx}", { query: "?raw", import: "default", eager: true });

/** Imports of types count too, since a reader must follow them all the same. */
function importsOf(file: string, source: string): string[] {
  return ts.preProcessFile(source).importedFiles.flatMap(({ fileName }) => {
    if (!fileName.startsWith(".")) return [];
    const path = `.${new URL(fileName, new URL(file, "file:///")).pathname}`;
    return [`${path}.ts`, `${path}.tsx`];
  });
}

function cyclesIn(sources: Record<string, string>): string[][] {
  const [seen, cycles] = [new Set<string>(), [] as string[][]];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push(path.slice(path.indexOf(file)));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file, sources[file] ?? "")) visit(next, [...path, file]);
  };
  for (const file of Object.keys(sources)) visit(file, []);
  return cycles;
}

test("a cycle through an import of a type is found", () => {
  const sources = { "./a/one.ts": 'import type { B } from "../two";', "./two.tsx": 'import { a } from "./a/one";' };
  expect(cyclesIn(sources)).toEqual([["./a/one.ts", "./two.tsx"]]);
});

test("no module imports itself, however indirectly", () => {
  expect(SOURCES).toHaveProperty(["./main.tsx"]);
  expect(cyclesIn(SOURCES)).toEqual([]);
});
