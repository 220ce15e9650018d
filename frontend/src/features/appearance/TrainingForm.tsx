import { appearance, type AppearanceModel, type TrainingRequest } from "../../api/appearance";
import { messageOf } from "../../api/errors";
import type { SequenceSummary } from "../../api/types";
import type { Jobs } from "../../sync/jobs";
import { Button, Form } from "../../ui/controls";
import { useAction } from "../../ui/use-action";
import { useDraft, writeDraft } from "../../ui/use-draft";

const WHOLE_PROJECT = "all";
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
  const field = (name: string, choices?: string[]) => ({
    name,
    value: !choices || choices.includes(entered[name] ?? "") ? (entered[name] ?? "") : choices[0],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setEntered({ ...entered, [name]: currentTarget.value }),
  });
  const sequenceField = field("sequence", [...sequences.map(({ id }) => String(id)), WHOLE_PROJECT]);
  const sequence = sequenceField.value;
  const { failure, run, clearFailure } = useAction();
  const whole = sequence === WHOLE_PROJECT;
  const submit = (form: HTMLFormElement) =>
    run(async () => {
      jobs.watch(await appearance.train(Number(whole ? sequences[0]?.id : sequence), requestOf(new FormData(form))));
      // The fields stay filled in until the page is left, for another seed or backbone.
      writeDraft(draftName, undefined);
    });
  const number = (name: string, label: string, placeholder: string, disabled = false) => (
    <label>
      {label}
      <input type="number" min={0} {...field(name)} placeholder={placeholder} disabled={disabled} />
    </label>
  );
  return (
    <section aria-label="Train a model">
      <h2>Train a model</h2>
      <Form
        class="tile"
        onInput={clearFailure}
        onSubmit={(event) => {
          event.preventDefault();
          return submit(event.currentTarget);
        }}
      >
        <div class="fields">
          <label>
            Sequence
            <select {...sequenceField}>
              {sequences.map(({ id, name }) => (
                <option key={id} value={String(id)}>
                  {name}
                </option>
              ))}
              {sequences.length > 1 && <option value={WHOLE_PROJECT}>All of them</option>}
            </select>
          </label>
          <label>
            Learn from
            <select {...field("source")}>
              <option value="">Verified tracks, if enough</option>
              <option value="verified">Verified tracks</option>
              <option value="tracker">The tracker's tracks</option>
            </select>
          </label>
          <label>
            Start from
            <select {...field("start", ["", ...Object.keys(BACKBONES), ...models.map(({ id }) => String(id))])}>
              <option value="">The server's default backbone</option>
              {Object.entries(BACKBONES).map(([backbone, name]) => (
                <option key={backbone} value={backbone}>
                  {name}
                </option>
              ))}
              {models.map(({ id, name }) => (
                <option key={id} value={String(id)}>
                  Model {id}, {name}
                </option>
              ))}
            </select>
          </label>
        </div>
        <div class="fields">
          {number("first", "First frame", "the start", whole)}
          {number("last", "Last frame", "the end", whole)}
          {number("steps", "Steps", "a few minutes' worth")}
          {number("seed", "Seed", "0")}
          <Button class="primary">Train</Button>
        </div>
        <p class={failure ? "error" : "muted"} role={failure ? "alert" : undefined}>
          {failure
            ? messageOf(failure)
            : "Leave some verified frames out of the range, and the model is also scored on those."}
        </p>
      </Form>
    </section>
  );
}
