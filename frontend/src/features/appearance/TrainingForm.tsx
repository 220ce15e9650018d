import { appearance, type AppearanceModel, type TrainingRequest } from "../../api/appearance";
import { messageOf } from "../../api/errors";
import type { SequenceSummary } from "../../api/types";
import type { Jobs } from "../../sync/jobs";
import { Button, Form } from "../../ui/controls";
import { optionsOf, Select, TextField } from "../../ui/fields";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useDraft, writeDraft } from "../../ui/use-draft";

type Options = [value: string, words: string][];

const WHOLE_PROJECT = "all";
const SOURCES = optionsOf({
  "": "Verified tracks, if enough",
  verified: "Verified tracks",
  tracker: "The tracker's tracks",
});
const BACKBONES: Record<NonNullable<TrainingRequest["backbone"]>, string> = {
  resnet: "ResNet-18",
  densenet: "DenseNet-121 (slower)",
  swin: "Swin-T (slower)",
};

/** By the fields' names. */
type Entered = Partial<Record<string, string>>;

function requestOf(form: FormData): TrainingRequest {
  const text = (name: string) => (form.get(name) as string | null) ?? "";
  const number = (name: string) => (text(name) ? Number(text(name)) : undefined);
  const start = text("start");
  return {
    whole_project: text("sequence") === WHOLE_PROJECT,
    source: (text("source") || undefined) as TrainingRequest["source"],
    ...(start in BACKBONES ? { backbone: start as keyof typeof BACKBONES } : { start_from: number("start") }),
    first: number("first"),
    last: number("last"),
    steps: number("steps"),
    seed: number("seed"),
  };
}

interface Props {
  project: number;
  sequences: SequenceSummary[];
  models: AppearanceModel[];
  jobs: Jobs;
}

export function TrainingForm({ project, sequences, models, jobs }: Props) {
  const draftName = `train-appearance/${project}`;
  const [entered = {}, setEntered] = useDraft<Entered>(draftName);
  const enter = (name: string) => (text: string) => setEntered({ ...entered, [name]: text });
  // What was chosen may have been deleted since.
  const chosen = (name: string, options: Options) =>
    (options.find(([value]) => value === entered[name]) ?? options[0])?.[0];
  const sequenceOptions: Options = sequences.map(({ id, name }) => [String(id), name]);
  if (sequences.length > 1) sequenceOptions.push([WHOLE_PROJECT, "All of them"]);
  const sequence = chosen("sequence", sequenceOptions);
  const { failure, run, clearFailure } = useAction();
  const whole = sequence === WHOLE_PROJECT;
  const submit = (form: HTMLFormElement) =>
    run(async () => {
      jobs.watch(await appearance.train(Number(whole ? sequences[0]?.id : sequence), requestOf(new FormData(form))));
      // The fields stay filled in until the page is left, for another seed or backbone.
      writeDraft(draftName, undefined);
    });
  const number = (name: string, label: string, placeholder: string, disabled = false) => (
    <TextField
      type="number"
      min={0}
      {...{ name, label, placeholder, disabled }}
      value={entered[name] ?? ""}
      onInput={enter(name)}
    />
  );
  const select = (name: string, label: string, options: Options) => (
    <Select {...{ name, label, options }} value={chosen(name, options)} onChange={enter(name)} />
  );
  return (
    <section aria-label="Train a model">
      <h2>Train a model</h2>
      <Form class="tile" onInput={clearFailure} onSubmit={(event) => submit(event.currentTarget)}>
        <div class="fields">
          {select("sequence", "Sequence", sequenceOptions)}
          {select("source", "Learn from", SOURCES)}
          {select("start", "Start from", [
            ["", "The server's default backbone"],
            ...optionsOf(BACKBONES),
            ...models.map(({ id, name }): Options[number] => [String(id), `Model ${id}, ${name}`]),
          ])}
        </div>
        <div class="fields">
          {number("first", "First frame", "the start", whole)}
          {number("last", "Last frame", "the end", whole)}
          {number("steps", "Steps", "a few minutes' worth")}
          {number("seed", "Seed", "0")}
          <Button class="primary">Train</Button>
        </div>
        <p class={failure ? "error" : "muted"} role={failure ? "alert" : undefined}>
          {failure ? (
            messageOf(failure)
          ) : (
            <Terms>
              Leave some frames with verified tracks out of the range, and the model is also scored on those.
            </Terms>
          )}
        </p>
      </Form>
    </section>
  );
}
