/** What becomes of each class of a file that the project lacks. */

import { useState } from "preact/hooks";
import { ApiError } from "../api/errors";
import type { Question } from "../api/imports";
import { Button } from "./controls";
import { Select } from "./fields";

type Answers = Readonly<Record<string, string>>;
const [ADD, LEAVE_OUT] = ["add", "leave-out"];

interface Props {
  question: Question;
  answers: Answers;
  onChange: (answers: Answers) => void;
}

export function ClassQuestion({ question: { choices, classes = [] }, answers, onChange }: Props) {
  const open = classes.filter(({ name }) => !Object.hasOwn(answers, name));
  const own = choices.filter((choice) => choice !== ADD && choice !== LEAVE_OUT);
  const canAdd = choices.includes(ADD);
  const added = classes.flatMap(({ name }) => (answers[name] === ADD && !own.includes(name) ? name : []));
  const answerOpen = (answer: string) =>
    onChange({ ...answers, ...Object.fromEntries(open.map(({ name }) => [name, answer])) });
  const which = open.length === classes.length ? "all" : "the rest";
  return (
    <section class={`tile unknown-classes${open.length > 0 ? " open" : ""}`} aria-label="Unknown classes">
      <h2>What should happen to {classes.length > 1 ? "these unknown classes" : "this unknown class"}?</h2>
      {classes.map(({ name, amount, preset }) => (
        <Select
          key={name}
          aria-label={`Class ${name}`}
          label={
            <span>
              <strong>{name}</strong> <span class="muted">{amount}</span>
            </span>
          }
          options={[
            !Object.hasOwn(answers, name) && ["", "Choose…"],
            canAdd && [ADD, `Add it to the project${preset ? `, from the preset ${preset}` : ""}`],
            ...[...own, ...added.filter((each) => each !== name)].map((each) => [each, `Treat it as ${each}`] as const),
            [LEAVE_OUT, "Leave it out"],
          ]}
          value={Object.hasOwn(answers, name) ? answers[name] : ""}
          onChange={(answer) => answer && onChange({ ...answers, [name]: answer })}
        />
      ))}
      {classes.length > 1 && open.length > 0 && (
        <div class="line">
          {canAdd && (
            <Button type="button" onClick={() => answerOpen(ADD)}>
              Add {which}
            </Button>
          )}
          <Button type="button" onClick={() => answerOpen(LEAVE_OUT)}>
            Leave {which} out
          </Button>
        </div>
      )}
    </section>
  );
}

/** For a form that uploads files. The server's refusal becomes the question, and the next upload has the answers. */
export function useClassQuestion() {
  const [question, setQuestion] = useState<Question>();
  const [answers, setAnswers] = useState<Answers>({});
  const forget = () => {
    setQuestion(undefined);
    setAnswers({});
  };
  const send = async <T,>(form: FormData, upload: () => Promise<T>) => {
    for (const [name, answer] of Object.entries(answers)) form.set(`classes.${name}`, answer);
    try {
      const result = await upload();
      forget();
      return result;
    } catch (error) {
      if (!(error instanceof ApiError && error.question?.classes)) throw error;
      // Each of several files may raise its own question.
      const { classes, text } = error.question;
      const earlier = question?.classes?.filter(({ name }) => !classes.some((each) => each.name === name)) ?? [];
      setQuestion({ ...error.question, classes: [...earlier, ...classes] });
      throw new Error(`${text.charAt(0).toUpperCase()}${text.slice(1)}. Choose what happens, and try again.`, {
        cause: error,
      });
    }
  };
  return { send, forget, fields: question && <ClassQuestion {...{ question, answers }} onChange={setAnswers} /> };
}
