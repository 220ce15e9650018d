import { api } from "../../api/client";
import { messageOf } from "../../api/errors";
import type { RunEstimate, RunOptions } from "../../api/types";
import { Dialog } from "../../editor/dialogs/Dialog";
import { Button } from "../../ui/controls";
import { Failure, Pending } from "../../ui/Failure";
import { Check, NumberInput, Select } from "../../ui/fields";
import { count, duration, moment } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { useRequest } from "../../ui/use-request";
import { rangeProblem } from "../releases/stores/splits";
import { JobForm } from "./JobForm";
import type { Session } from "./open-editor";

const DETECT = "detect";
const [SHIPPED, CAN] = ["shipped", "can"];
const TYPING_MS = 200;

export function ProposeDialog({ session }: { session: Session }) {
  const { workspace } = session;
  const { value: options, error } = useRequest(() => api.runOptions(workspace.editor.sequence.id));
  return (
    <Dialog workspace={workspace} title="Propose tracks">
      <p class="muted">
        The tracker follows people across the cameras. It replaces earlier proposals in these frames, and never changes
        accepted or verified work.
      </p>
      {options ? <ProposeForm session={session} options={options} /> : <Pending error={error} />}
    </Dialog>
  );
}

function describe({ instants, pictures_to_detect, seconds }: RunEstimate): string {
  const detecting = pictures_to_detect > 0 ? `, with ${count(pictures_to_detect, "picture")} to detect people in` : "";
  return `About ${duration(Math.max(seconds, 1))} for ${count(instants, "frame")}${detecting}.`;
}

/** The fields that the user has changed. */
interface Entered {
  first?: number;
  last?: number;
  /** The stretch that was marked when the frames were entered. */
  marked?: string;
  rate?: number;
  source?: string;
  model?: string;
  appearance?: boolean;
  adapt?: boolean;
}

type Choice = [value: string, words: string];

/** What was chosen may have been deleted since. The first on offer is the default. */
const offered = (chosen: string | undefined, choices: Choice[]) =>
  (choices.find(([value]) => value === chosen) ?? choices[0])?.[0];

function fineTuned({ id, trained_on, withheld_by, created }: RunOptions["tracker_models"][number]): Choice {
  const sequences = trained_on.map(({ sequence }) => sequence).join(", ");
  const caution = withheld_by ? `, with labels withheld by ${withheld_by}` : "";
  return [String(id), `Fine-tuned ${moment(created)} on ${sequences}${caution}`];
}

function ProposeForm({ session, options }: { session: Session; options: RunOptions }) {
  const { clock, sequence } = session.workspace.editor;
  const stretch = session.workspace.stretch.value;
  const [draft, setDraft] = useDraft<Entered>(`propose/${sequence.id}`);
  const marked = stretch ? `${stretch.first}-${stretch.last}` : draft?.marked;
  // A stretch that was marked since is the newer wish.
  const entered = { ...draft, ...(marked !== draft?.marked && stretch), marked };
  const enter = (fields: Entered) => setDraft({ ...entered, ...fields });
  const [first, last] = [entered.first ?? clock.first, entered.last ?? clock.last];
  const rate = entered.rate ?? options.default_rate;
  const { appearance = sequence.has_pictures, adapt = true } = entered;
  const sets = options.detection_sets.toSorted((a, b) => b.id - a.id);
  const sources: Choice[] = [
    ...sets.map(({ id, name, box_count }): Choice => [String(id), `${name} (${count(box_count, "box", "boxes")})`]),
    [DETECT, `Detect people with ${options.detector}`],
  ];
  const models: Choice[] = [[SHIPPED, "As shipped"], ...options.tracker_models.map(fineTuned)];
  if (sequence.has_pictures) models.push([CAN, "The CAN paper's method, for comparison"]);
  const [source, model] = [offered(entered.source, sources), offered(entered.model, models)];
  const { failure, run } = useAction();
  const fineTune = () =>
    run(async () => {
      session.jobs.watch(await api.startFineTuning(sequence.id));
      session.workspace.dialog.value = null;
    });

  const request = {
    first,
    last,
    rate,
    appearance,
    adapt,
    method: model === CAN ? ("can" as const) : ("graph" as const),
    tracker_model: model === SHIPPED || model === CAN ? null : Number(model),
    ...(source === DETECT ? { detect: true } : { detection_set: Number(source) }),
  };
  const invalid =
    source === DETECT && !sequence.has_pictures
      ? "There are no pictures to detect people in. Import boxes with “annotator import_detections”."
      : (rangeProblem({ first, last }, clock) ?? (rate > 0 ? null : "The rate must be above 0."));
  const estimate = useRequest(() => (invalid ? null : api.estimateRun(sequence.id, request)), {
    key: JSON.stringify(request),
    delayMs: TYPING_MS,
  });
  const start = async () => {
    const job = await api.startRun(sequence.id, request);
    setDraft(undefined);
    return job;
  };

  return (
    <JobForm session={session} action="Start" obstacle={invalid} start={start}>
      <div class="fields">
        <NumberInput label="First frame" value={first} onInput={(first) => enter({ first })} />
        <NumberInput label="Last frame" value={last} onInput={(last) => enter({ last })} />
        <NumberInput label="Frames a second" value={rate} step="any" onInput={(rate) => enter({ rate })} />
      </div>
      <Select label="Boxes" options={sources} value={source} onChange={(source) => enter({ source })} />
      <Select label="Tracker" options={models} value={model} onChange={(model) => enter({ model })} />
      <div class="presets">
        <Button type="button" onClick={fineTune}>
          Fine-tune on this project's done frames
        </Button>
      </div>
      <Failure error={failure} />
      {sequence.has_pictures && (
        <Check label="Use what people look like" checked={appearance} onChange={(appearance) => enter({ appearance })}>
          {" "}
          <span class="muted">slower; knows who returns</span>
        </Check>
      )}
      {appearance && options.appearance_model && (
        <Check checked={adapt} onChange={(adapt) => enter({ adapt })}>
          <span>
            First train{" "}
            <a href={`/projects/${sequence.project}/appearance/`} title={options.appearance_model.name}>
              appearance model {options.appearance_model.id}
            </a>{" "}
            further on these frames
          </span>
        </Check>
      )}
      {!invalid && (
        <p class={estimate.error ? "error" : "estimate"} role="status">
          {estimate.value ? describe(estimate.value) : estimate.error ? messageOf(estimate.error) : "Estimating…"}
        </p>
      )}
    </JobForm>
  );
}
