import { api } from "../../api/client";
import { detectors } from "../../api/detectors";
import { messageOf } from "../../api/errors";
import type { Job, RunEstimate, RunOptions } from "../../api/types";
import { Dialog } from "../../editor/dialogs/Dialog";
import { Button } from "../../ui/controls";
import { Failure, Pending } from "../../ui/Failure";
import { Check, NumberInput, Select, TextField } from "../../ui/fields";
import { count, duration, moment } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { useRequest } from "../../ui/use-request";
import { rangeProblem } from "../releases/stores/splits";
import { DetectingChoices, type Detecting } from "./DetectingChoices";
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
        <Terms>
          The tracker follows objects across the cameras. It replaces the proposed tracks in these frames, and never
          changes accepted or verified work.
        </Terms>
      </p>
      {options ? <ProposeForm session={session} options={options} /> : <Pending error={error} />}
    </Dialog>
  );
}

function describe({ instants, pictures_to_detect, seconds, ...detectors }: RunEstimate, searchOnly: boolean): string {
  const time = `About ${duration(Math.max(seconds, 1))} for ${count(instants, "frame")}`;
  if (pictures_to_detect === 0) return searchOnly ? "No picture is left to search in these frames." : `${time}.`;
  const site = detectors.trains_site_detector
    ? " A site detector is trained first."
    : detectors.site_detector === null
      ? ""
      : ` Site detector ${detectors.site_detector} is used.`;
  return `${time}, with ${count(pictures_to_detect, "picture")} to detect objects in.${site}`;
}

/** The fields that the user has changed. */
interface Entered extends Partial<Detecting> {
  first?: number;
  last?: number;
  /** The stretch that was marked when the frames were entered. */
  marked?: string;
  rate?: number;
  people?: number;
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
  const { failure, run, clearFailure } = useAction();
  const enter = (fields: Entered) => {
    clearFailure();
    setDraft({ ...entered, ...fields });
  };
  const [first, last] = [entered.first ?? clock.first, entered.last ?? clock.last];
  const { rate, people } = entered;
  const { appearance = sequence.has_pictures, adapt = true } = entered;
  const sets = options.detection_sets.toSorted((a, b) => b.id - a.id);
  const sources: Choice[] = [
    ...sets.map(({ id, name, box_count }): Choice => [String(id), `${name} (${count(box_count, "box", "boxes")})`]),
    [DETECT, `Detect objects with ${options.detector}`],
  ];
  const models: Choice[] = [[SHIPPED, "As shipped"], ...options.tracker_models.map(fineTuned)];
  if (sequence.has_pictures) models.push([CAN, "The CAN paper's method, for comparison"]);
  const [source, model] = [offered(entered.source, sources), offered(entered.model, models)];
  const train = (job: Promise<Job>) =>
    run(async () => {
      session.jobs.watch(await job);
      session.workspace.dialog.value = null;
    });

  const detects = source === DETECT && sequence.has_pictures;
  const { site_detector = true, whole_pictures = false } = entered;
  const searchOnly = detects && entered.searchOnly === true;
  const frames = { first, last, rate };
  const search = { ...frames, site_detector, whole_pictures };
  const request = {
    ...(detects ? search : frames),
    appearance,
    adapt,
    people,
    method: model === CAN ? ("can" as const) : ("graph" as const),
    tracker_model: model === SHIPPED || model === CAN ? null : Number(model),
    ...(source === DETECT ? { detect: true } : { detection_set: Number(source) }),
  };
  const invalid =
    source === DETECT && !sequence.has_pictures
      ? "There are no pictures to detect objects in. Import boxes with “annotator import_detections”."
      : (rangeProblem({ first, last }, clock) ?? (rate === undefined || rate > 0 ? null : "The rate must be above 0."));
  const ask = () =>
    searchOnly ? detectors.estimateSearch(sequence.id, search) : api.estimateRun(sequence.id, request);
  const estimate = useRequest(() => (invalid ? null : ask()), {
    key: JSON.stringify([request, searchOnly]),
    delayMs: TYPING_MS,
  });
  const start = async () => {
    const job = await (searchOnly ? detectors.startSearch(sequence.id, search) : api.startRun(sequence.id, request));
    setDraft(undefined);
    return job;
  };

  return (
    <JobForm session={session} action={searchOnly ? "Find objects" : "Start"} obstacle={invalid} start={start}>
      <div class="fields">
        <NumberInput label="First frame" value={first} onInput={(first) => enter({ first })} />
        <NumberInput label="Last frame" value={last} onInput={(last) => enter({ last })} />
        <TextField
          label="Frames a second"
          type="number"
          step="any"
          defaultValue={String(rate ?? "")}
          placeholder={source === DETECT ? String(options.default_rate) : "As the boxes"}
          onInput={(text) => enter({ rate: text === "" ? undefined : Number(text) })}
        />
      </div>
      <Select label="Boxes" options={sources} value={source} onChange={(source) => enter({ source })} />
      {detects && (
        <>
          <DetectingChoices
            project={sequence.project}
            value={{ site_detector, whole_pictures, searchOnly }}
            onChange={enter}
          />
          <div class="presets">
            <Button
              type="button"
              disabled={invalid !== null}
              onClick={() => train(detectors.startTraining(sequence.id, frames))}
            >
              Train a site detector on these frames
            </Button>
          </div>
        </>
      )}
      {!searchOnly && (
        <>
          <Select label="Tracker" options={models} value={model} onChange={(model) => enter({ model })} />
          <TextField
            label="Number of people, if only they enter the region"
            type="number"
            min={1}
            defaultValue={String(people ?? "")}
            placeholder="Not known"
            onInput={(text) => enter({ people: text === "" ? undefined : Number(text) })}
          />
          <div class="presets">
            <Button type="button" onClick={() => train(api.startFineTuning(sequence.id))}>
              Fine-tune on this project's done frames
            </Button>
          </div>
        </>
      )}
      <Failure error={failure} />
      {sequence.has_pictures && !searchOnly && (
        <Check label="Use what people look like" checked={appearance} onChange={(appearance) => enter({ appearance })}>
          {" "}
          <span class="muted">slower; knows who returns</span>
        </Check>
      )}
      {appearance && !searchOnly && options.appearance_model && (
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
          {estimate.value
            ? describe(estimate.value, searchOnly)
            : estimate.error
              ? messageOf(estimate.error)
              : "Estimating…"}
        </p>
      )}
    </JobForm>
  );
}
