/** What the files leave open: asked beside the views, and kept as a field once it is answered. */

import type { Answers, Inspection, Question } from "../../api/imports";
import { Button, Form } from "../../ui/controls";
import { optionsOf, Select, TextField } from "../../ui/fields";
import { Columns } from "./Columns";
import type { ImportSession } from "./stores/session";

const ASKS: Record<string, { label: string; prompt: string }> = {
  units: { label: "Unit", prompt: "In which unit is the calibration?" },
  lens: { label: "Lens model", prompt: "Which kind of lens is it?" },
  quaternion: { label: "Quaternions", prompt: "In which order are a quaternion's numbers?" },
  keys: { label: "Keys", prompt: "Which key of the calibration holds what?" },
  image_size: { label: "Calibrated at", prompt: "At which picture size was it calibrated?" },
  fit: { label: "The pictures were", prompt: "What happened to the pictures since the calibration?" },
  orientation: { label: "Calibrated on pictures", prompt: "Which way up were the pictures that it was calibrated on?" },
  calibration: { label: "Calibration", prompt: "Which calibration is the right one?" },
  camera: { label: "The boxes are from", prompt: "Which camera are these boxes from?" },
  identity: { label: "Use the boxes as", prompt: "Which boxes show the same object?" },
  columns: { label: "The table's columns", prompt: "What do the table's columns hold?" },
  box_size: { label: "The boxes were drawn at", prompt: "On pictures of which size were the boxes drawn?" },
  first_frame: { label: "The boxes' frames count from", prompt: "Which number does the first picture have?" },
  fps: { label: "Frame numbers a second", prompt: "How many frame numbers make a second?" },
  pattern: { label: "Pattern of the files' names", prompt: "What do the files' names mean?" },
  pair: { label: "Camera", prompt: "Which camera is which?" },
  ground_units: { label: "The ground's unit", prompt: "In which unit is the ground's mesh?" },
  ground_up: { label: "Up in the ground's mesh", prompt: "Which way is up in the ground's mesh?" },
  ground_below: { label: "The ground ends at z", prompt: "Above which height should the mesh be left out?" },
};
/** By option, since a camera may be called anything. */
const WORDS: Record<string, Record<string, string>> = {
  units: { m: "metres", cm: "centimetres", mm: "millimetres", unknown: "unknown: keep only the lenses" },
  lens: { opencv: "ordinary (k1, k2, p1, p2)", fisheye: "fisheye (k1 to k4)" },
  quaternion: { wxyz: "w, x, y, z", xyzw: "x, y, z, w" },
  fit: {
    stretched: "stretched",
    cropped: "cropped to the middle",
    "turned-left": "turned counter-clockwise",
    "turned-right": "turned clockwise",
  },
  orientation: { "as-stored": "as the camera stores them", "as-shown": "as a player shows them" },
  identity: {
    "": "detections, to propose tracks from",
    id: "labels: one id is one object",
    category: "labels: one category is one object",
    position: "labels: match the cameras by position",
  },
  ground_units: { m: "metres", cm: "centimetres", mm: "millimetres" },
  ground_up: { z: "z", y: "y" },
};
/** Of the answers that are typed. */
const EXAMPLES: Record<string, string> = {
  columns: "left=x,top=y",
  box_size: "1920x1080",
  fps: "25",
  pattern: "{camera}_{frame}",
  image_size: "1920x1080",
  ground_below: "2.5",
};
const HINTS: Record<string, string> = {
  fps: "Pictures numbered 0, 5, 10 and taken twice a second run at 10.",
  pattern: "In a pattern, {camera}, {frame} and {seconds} stand for those parts of a name, and * for anything.",
  keys: "Choose the keys on the left. The grid then shows whether they are right.",
  pair: "Choose a camera for each one that is marked on the left. The grid then shows whether they are right.",
};

export const UNITS: Pick<Question, "option" | "choices"> = { option: "units", choices: Object.keys(WORDS.units ?? {}) };

export const IDENTITY: typeof UNITS = { option: "identity", choices: ["id", "category", "position"] };
export const FIRST_FRAME: typeof UNITS = { option: "first_frame", choices: ["0", "1"] };

export const promptFor = (option: string) => ASKS[option]?.prompt;
export const wordFor = (option: string, choice: string) =>
  option === "columns"
    ? /(^|,)cy=[^,]*$/.test(choice)
      ? "the centre"
      : "the top left corner"
    : (WORDS[option]?.[choice] ?? choice);
const answerTo = (session: ImportSession, option: string) =>
  session.answers.value[option as keyof Answers] as string | number | undefined;

const ABOUT_RECORDINGS: Answers = { pair: undefined, leave_out: undefined, offset: undefined, reference: undefined };

function give(session: ImportSession, option: string, text: string): void {
  if (option === "calibration") session.chooseCalibration({ calibration: text });
  else if (option === "identity" && text) session.answer({ [option as string]: text, labels: undefined });
  // Other names are other recordings.
  else if (option === "pattern") session.answer({ ...ABOUT_RECORDINGS, pattern: text || undefined });
  else session.answer({ [option]: text || undefined });
}

interface TypedProps {
  session: ImportSession;
  option: string;
  label?: string;
  placeholder?: string;
  /** The answer that the text stands for. The server says so if it is no good. */
  parse?: (text: string) => unknown;
}

export const decimal = (text: string) => text.replace(",", ".");

export function TypedAnswer({ session, option, label = ASKS[option]?.label, placeholder, parse = String }: TypedProps) {
  const shown = String(answerTo(session, option) ?? "");
  return (
    <TextField
      label={label}
      key={shown}
      defaultValue={shown}
      placeholder={placeholder}
      autocomplete="off"
      onChange={(value) =>
        option === "pattern"
          ? give(session, option, value.trim())
          : session.answer({ [option]: value.trim() ? parse(value.trim()) : undefined })
      }
    />
  );
}

export function AnswerField({ session, question }: { session: ImportSession; question: typeof UNITS }) {
  const { option, choices } = question;
  if (option in EXAMPLES) return <TypedAnswer session={session} option={option} placeholder={EXAMPLES[option]} />;
  return (
    <Select
      label={ASKS[option]?.label}
      options={[
        ["", WORDS[option]?.[""] ?? "as the files say"],
        ...choices.map((choice) => [choice, wordFor(option, choice)] as const),
      ]}
      value={answerTo(session, option) ?? ""}
      onChange={(choice) => give(session, option, choice)}
    />
  );
}

interface Props {
  session: ImportSession;
  inspection: Inspection;
  question: Question;
}

export function OpenQuestion({ session, inspection, question }: Props) {
  const { option, text, choices } = question;
  const typed = option in EXAMPLES && !question.columns;
  const sizes = new Set(inspection.views.flatMap(({ clock }) => (clock ? `${clock.width}x${clock.height}` : [])));
  return (
    <section class="tile question" aria-label="Question">
      <h2>{promptFor(option)}</h2>
      <p class="muted">
        {text.charAt(0).toUpperCase() + text.slice(1)}. {HINTS[option]}
      </p>
      {question.examples?.map((example, index) => (
        <div key={choices[index]} class="reading">
          <p class="path">{example}</p>
          <Button onClick={() => give(session, option, choices[index] ?? "")}>Choose</Button>
        </div>
      ))}
      {typed && (
        <Form
          key={option}
          class="line"
          onSubmit={(event) => {
            const answer = new FormData(event.currentTarget).get("answer") as string;
            give(session, option, option === "pattern" ? answer : decimal(answer));
          }}
        >
          <input name="answer" aria-label="Answer" required autocomplete="off" placeholder={EXAMPLES[option]} />
          <Button class="primary">Use this</Button>
          {option === "image_size" && sizes.size > 0 && (
            <Button type="button" onClick={() => give(session, option, "recorded")}>
              As recorded: {[...sizes].join(", ")}
            </Button>
          )}
        </Form>
      )}
      {question.columns && choices.length === 0 && (
        <Columns
          key={text}
          question={question}
          onAnswer={(answer) => give(session, option, [answerTo(session, option), answer].filter(Boolean).join(","))}
        />
      )}
      {!typed && option !== "pair" && option !== "keys" && (
        <div class="line">
          {choices.map((choice) => (
            <Button key={choice} onClick={() => give(session, option, choice)}>
              {wordFor(option, choice)}
            </Button>
          ))}
        </div>
      )}
    </section>
  );
}

/** Asked of labels whose file does not say which frames are done. It holds nothing up, since "no" is safe. */
export function DoneQuestion({ session, inspection: { summary } }: Omit<Props, "question">) {
  const { labels, identity, complete = false } = session.answers.value;
  if (!(labels ?? identity) || !(complete || summary?.unstated_frames)) return null;
  return (
    <Select
      class="tile choice"
      label={
        <span class="spacer">
          Is every object labelled in the frames that {labels && labels !== "." ? `${labels} has` : "the files have"}?
        </span>
      }
      options={optionsOf({ false: "No, or not sure: mark no frame done", true: "Yes: mark those frames done" })}
      value={String(complete)}
      onChange={(answer) => session.answer({ complete: answer === "true" })}
    />
  );
}

/** A file that has a class for each player looks like one with many unknown classes. */
export function NamesOffer({ session, inspection: { question } }: Omit<Props, "question">) {
  const { identity, detections = [] } = session.answers.value;
  if (identity || detections.length === 0 || (question?.classes?.length ?? 0) < 2) return null;
  return (
    <p class="tile choice">
      <span class="spacer">Is each class below the name of one object, such as a player?</span>
      <span>
        {" "}
        <Button onClick={() => give(session, "identity", "category")}>Yes: import the boxes as labels</Button>
      </span>
    </p>
  );
}
