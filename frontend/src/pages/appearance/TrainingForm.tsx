import { useState } from "preact/hooks";
import { appearance, type AppearanceModel, type TrainingRequest } from "../../api/appearance";
import { messageOf } from "../../api/errors";
import type { SequenceSummary } from "../../api/types";
import type { Jobs } from "../../store/jobs";
import { Button, Form } from "../../ui/controls";

const WHOLE_PROJECT = "all";
const BACKBONES: Record<NonNullable<TrainingRequest["backbone"]>, string> = {
  resnet: "ResNet-18",
  densenet: "DenseNet-121 (slower)",
  swin: "Swin-T (slower)",
};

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
  sequences: SequenceSummary[];
  models: AppearanceModel[];
  jobs: Jobs;
}

export function TrainingForm({ sequences, models, jobs }: Props) {
  const [sequence, setSequence] = useState(String(sequences[0]?.id));
  const [refusal, setRefusal] = useState<string | null>(null);
  const whole = sequence === WHOLE_PROJECT;
  const submit = (form: HTMLFormElement) =>
    appearance.train(Number(whole ? sequences[0]?.id : sequence), requestOf(new FormData(form))).then(
      (job) => jobs.watch(job),
      (error: unknown) => setRefusal(messageOf(error)),
    );
  const number = (name: string, label: string, placeholder: string, disabled = false) => (
    <label>
      {label}
      <input type="number" min={0} name={name} placeholder={placeholder} disabled={disabled} />
    </label>
  );
  return (
    <section aria-label="Train a model">
      <h2>Train a model</h2>
      <Form
        class="tile"
        onInput={() => setRefusal(null)}
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <div class="fields">
          <label>
            Sequence
            <select name="sequence" value={sequence} onChange={(event) => setSequence(event.currentTarget.value)}>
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
            <select name="source">
              <option value="">Verified tracks, if enough</option>
              <option value="verified">Verified tracks</option>
              <option value="tracker">The tracker's tracks</option>
            </select>
          </label>
          <label>
            Start from
            <select name="start">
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
        <p class={refusal ? "error" : "muted"} role={refusal ? "alert" : undefined}>
          {refusal ?? "Leave some verified frames out of the range, and the model is also scored on those."}
        </p>
      </Form>
    </section>
  );
}
