import type { ComponentChildren } from "preact";

interface Props {
  /** A title, perhaps with a class for the column's cells. */
  columns: readonly (string | readonly [title: ComponentChildren, kind: string])[];
  rows: readonly ComponentChildren[][];
  caption?: string;
  class?: string;
}

/** Figures, with their names in the first column. */
export function Table({ columns, rows, caption, class: kind = "" }: Props) {
  const headings = columns.map<readonly [ComponentChildren, string?]>((column) =>
    typeof column === "string" ? [column] : column,
  );
  return (
    <table class={`figures ${kind}`}>
      {caption && <caption>{caption}</caption>}
      <thead>
        <tr>{headings.map(([title, kind]) => (title ? <th class={kind}>{title}</th> : <td class={kind} />))}</tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell, column) => (
              <td class={headings[column]?.[1]}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
