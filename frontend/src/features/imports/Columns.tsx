/** The user says what each column of a table of boxes holds. */

import { useState } from "preact/hooks";
import type { Question } from "../../api/imports";
import { Button, Form } from "../../ui/controls";
import { Select } from "../../ui/fields";

const ROLES: Record<string, string> = {
  frame: "frame number",
  file: "picture's file",
  cx: "centre x",
  cy: "centre y",
  id: "track id",
  image_width: "picture's width",
  image_height: "picture's height",
};

interface Props {
  question: Question;
  onAnswer: (answer: string) => void;
}

export function Columns({ question: { columns = [], roles = [] }, onAnswer }: Props) {
  const [chosen, setChosen] = useState<Record<string, string>>(() =>
    Object.fromEntries(columns.flatMap(({ name, role }) => (role ? [[role, name]] : []))),
  );
  const roleOf = (column: string) => roles.find((role) => chosen[role] === column) ?? "";
  const choose = (column: string, role: string) => setChosen({ ...chosen, [roleOf(column)]: "", [role]: column });
  // A role that was taken away is sent with no column, so that the server does not find it again by its name.
  const answer = roles.flatMap((role) => (role in chosen ? [`${role}=${chosen[role]}`] : [])).join(",");
  return (
    <Form onSubmit={() => onAnswer(answer)}>
      <div class="columns">
        {columns.map(({ name, first }) => (
          <Select
            key={name}
            label={`${name}: ${first || "empty"}`}
            options={[["", "not used"], ...roles.map((role) => [role, ROLES[role] ?? role] as const)]}
            value={roleOf(name)}
            onChange={(role) => choose(name, role)}
          />
        ))}
      </div>
      <Button class="primary">Use these columns</Button>
    </Form>
  );
}
