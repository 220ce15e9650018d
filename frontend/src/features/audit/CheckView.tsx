import { useComputed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { AuditAnswer, AuditCheck } from "../../api/audits";
import { pictureSource } from "../../api/pictures";
import { ROLE_COLOURS } from "../../editor/canvas/colours";
import { frameSpan } from "../../geometry/clock";
import { outlineOn, sidesOf } from "../../geometry/polygon";
import { pictureWidth } from "../../sync/pictures";
import { Button } from "../../ui/controls";
import { Clip, usePlayback } from "../review/Clip";
import { Crops, useCropLoads, useShown } from "../review/Crops";
import { FrameReader } from "../review/stores/frame-reader";
import { useKeys } from "../review/use-keys";
import { anyOf, nobody, PERSON } from "../review/words";
import type { OpenAudit } from "./open-audit";
import { keyOf } from "./stores/auditor";

const PATCH_PX = 1920;

type Choice = [key: string, judgement: AuditAnswer["judgement"], name: string, meaning: string];
const UNSURE: Choice = ["U", "unsure", "Cannot tell", "Counts as wrong"];

function wordingOf({ unit, classes }: AuditCheck): { question: string; hint: string; choices: Choice[] } {
  const noun = anyOf(classes);
  if (unit === "stretch")
    return {
      question: `Is this one real ${noun} throughout?`,
      hint: `Look at the orange cuboid, and at the ${noun} in the middle of each crop. A loose fit is no error.`,
      choices: [
        ["Y", "right", "Yes", ""],
        ["N", "false", `${nobody(noun)}, or a duplicate`, "In the checked frame"],
        ["C", "identity", `Changes ${noun}`, ""],
        UNSURE,
      ],
    };
  return {
    question: `Does ${noun === PERSON ? "everyone" : `every ${noun}`} in the orange outline have a cuboid?`,
    hint: "Count those that you can see, and whose middle is inside the outline. If there are none, the answer is yes.",
    choices: [["Y", "right", "Yes", "None is missing"], ["N", "missed", "No", "One has no cuboid"], UNSURE],
  };
}

interface Props {
  open: OpenAudit;
  check: AuditCheck;
}

/** Like a review card, the check that waits is loaded and painted behind the `active` one. */
export function CheckView({ open, check, active }: Props & { active: boolean }) {
  const card = useMemo(
    () => ({ ...check, boxes: [], outline: outlineOn(open.site.ground, check.outline.flatMap(sidesOf)) }),
    [],
  );
  const reader = useMemo(() => new FrameReader(pictureSource(open.sequence.id), check.frames, check.cameras), []);
  useEffect(() => {
    const stop = reader.start();
    // An unlabelled person may be small, and a patch has only one picture of each camera.
    for (const [view, camera] of check.unit === "patch" ? check.cameras.entries() : [])
      void reader.sharpen(view, pictureWidth(PATCH_PX, open.site.cameras[camera]?.width ?? PATCH_PX));
    return stop;
  }, [reader]);
  const playback = usePlayback(card);
  const loads = useCropLoads(
    open,
    check.subjects.flatMap(({ crops }) => crops),
  );
  const begun = useComputed(() => reader.pictures.value.size > 0).value;
  useShown(open, keyOf(check), active && begun && loads.settled);
  const { question, hint } = wordingOf(check);
  return (
    <article class={`question audit-${check.unit}`} aria-label="Check" aria-hidden={!active} data-check={keyOf(check)}>
      <header>
        <h2>{question}</h2>
        <p class="muted">{hint}</p>
      </header>
      <div class="subjects">
        {check.subjects.map((subject) => (
          <section
            key={subject.title}
            aria-label={subject.title}
            style={{ "--role": ROLE_COLOURS[subject.first === check.frame ? "a" : "other"] }}
          >
            <p class="line">
              <strong>{subject.title}</strong>
              <span class="muted">{frameSpan(subject)}</span>
            </p>
            <Crops review={open} crops={subject.crops} loads={loads} onPick={playback.goTo} />
          </section>
        ))}
      </div>
      <Clip review={open} card={card} reader={reader} playback={playback} active={active} />
      <footer>{active && <Answers open={open} check={check} />}</footer>
    </article>
  );
}

function Answers({ open: { reviewer }, check }: Props) {
  const { choices } = wordingOf(check);
  useKeys(Object.fromEntries(choices.map(([key, judgement]) => [key, () => reviewer.answer(judgement)])));
  return (
    <>
      {choices.map(([key, judgement, name, meaning]) => (
        <Button key={key} aria-disabled={!reviewer.answerable.value} onClick={() => reviewer.answer(judgement)}>
          <kbd aria-hidden>{key}</kbd> <strong>{name}</strong> <span class="muted">{meaning}</span>
        </Button>
      ))}
    </>
  );
}
