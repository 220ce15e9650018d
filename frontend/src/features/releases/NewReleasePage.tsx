import { Snowflake } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api/client";
import { releases, type DatasetCard, type PlanCounts, type ReleaseDetail } from "../../api/releases";
import type { Job, Project, SequenceSummary } from "../../api/types";
import { numbersInAddress } from "../../ui/address";
import { Button, Form } from "../../ui/controls";
import { Check } from "../../ui/fields";
import { JobCard } from "../../ui/JobCards";
import { Shell } from "../../ui/Shell";
import { useDraft } from "../../ui/use-draft";
import { useJob, useJobs } from "../../ui/use-jobs";
import { useListener } from "../../ui/use-listener";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { CardFields } from "./CardFields";
import { FindingsList } from "./FindingsList";
import { Refusal } from "./parts";
import { SplitEditor } from "./SplitEditor";
import { draftLike, firstDraft, obstacleIn, planOf, type Draft } from "./stores/draft";

const COUNT_AFTER_MS = 120;
const CHECK_AFTER_MS = 400;

export function NewReleasePage({ id }: { id: number }) {
  const [like] = numbersInAddress("like");
  const { value, error } = useRequest(() =>
    Promise.all([api.project(id), api.sequences(), api.progress(), like ? releases.detail(like) : undefined]),
  );
  if (!value) return <Waiting error={error} what="project" />;
  const [project, all, progress, earlier] = value;
  const sequences = all.filter((each) => each.project === id && each.calibrated && each.frame_count > 0);
  const [named] = numbersInAddress("sequence");
  const labelled = sequences.filter((each) => progress.some(({ sequence, people }) => sequence === each.id && people));
  const first = sequences.find((each) => each.id === named) ?? labelled[0] ?? sequences[0];
  return (
    <Shell title="New release">
      <a class="release-back" href={`/projects/${id}/releases/`}>
        Releases of {project.name}
      </a>
      {first && project.can.includes("export") ? (
        <Planner project={project} sequences={sequences} first={first.id} earlier={earlier} />
      ) : (
        <div class="empty">
          <p>{first ? "Only a curator or an admin can make a release." : "There is nothing to release yet."}</p>
          {!first && <p class="muted">A release is made of calibrated sequences with labels.</p>}
        </div>
      )}
    </Shell>
  );
}

/** Counts the times that the user has come back to this tab, perhaps from correcting something in the editor. */
function useReturns(): [number, () => void] {
  const [returns, setReturns] = useState(0);
  const again = () => setReturns((before) => before + 1);
  useListener("focus", again);
  return [returns, again];
}

interface Props {
  project: Project;
  sequences: SequenceSummary[];
  first: number;
  earlier?: ReleaseDetail;
}

interface Entered {
  draft: Draft;
  name: string;
  card: DatasetCard;
  /** The one that is freezing it. */
  job?: Job["id"];
}

function Planner({ project, sequences, first, earlier }: Props) {
  const [kept, keep] = useDraft<Entered>(`release/${project.id}/${location.search}`);
  const [restored, setRestored] = useState(kept !== undefined);
  const [blank] = useState<Entered>(() => ({
    draft: earlier ? draftLike(earlier) : firstDraft([first]),
    name: "",
    card: earlier?.card ?? {},
  }));
  const entered = kept ?? blank;
  const { name, card } = entered;
  // A sequence may have been deleted since.
  const present = entered.draft.sequences.filter((id) => sequences.some((each) => each.id === id));
  const draft = { ...entered.draft, sequences: present };
  const enter = (fields: Partial<Entered>) => keep({ draft, name, card, ...fields });
  const onChange = (draft: Draft) => enter({ draft });
  const include = (id: number, on: boolean) =>
    onChange({ ...draft, sequences: on ? [...present, id] : present.filter((each) => each !== id) });
  const startOver = () => {
    keep(undefined);
    setRestored(false);
  };
  const [failure, setFailure] = useState<unknown>(null);
  const [returns, checkAgain] = useReturns();
  const [plan, obstacle] = [planOf(draft), obstacleIn(draft)];
  const key = JSON.stringify([plan, returns]);
  const counted = useRequest(() => (obstacle ? null : releases.counts(project.id, plan)), {
    key,
    delayMs: COUNT_AFTER_MS,
  });
  const checked = useRequest(() => (obstacle ? null : releases.check(project.id, plan)), {
    key,
    delayMs: CHECK_AFTER_MS,
  });
  const latest = useRef<PlanCounts | undefined>(undefined);
  latest.current = counted.value ?? latest.current;
  const problem = obstacle ?? counted.error ?? counted.value?.problem;

  // The check on screen stays while it is repeated, and is what Freeze answers for.
  const seen = useRef<{ plan: string; base?: number } | undefined>(undefined);
  if (checked.value) seen.current = { plan: JSON.stringify(plan), base: checked.value[0]?.version };
  const base = seen.current?.plan === JSON.stringify(plan) ? seen.current.base : undefined;

  const jobs = useJobs(api.allJobs);
  const work = useJob(jobs);
  const frozen = work.job?.state === "done";
  useEffect(() => {
    if (!frozen) return;
    releases.list(project.id).then((listed) => {
      const made = listed.find((each) => each.name === name.trim());
      keep(undefined);
      location.replace(made ? `/releases/${made.id}/` : `/projects/${project.id}/releases/`);
    }, setFailure);
  }, [frozen]);
  useEffect(() => {
    if (work.job) enter({ job: work.job.id });
  }, [work.job?.id]);
  const frozenSinceLeaving = !work.job && jobs.all.value.some(({ id, state }) => id === kept?.job && state === "done");
  useEffect(() => {
    if (frozenSinceLeaving) startOver();
  }, [frozenSinceLeaving]);
  // The labels may have changed, and then the curator has to see how.
  useEffect(() => {
    if (work.failure) checkAgain();
  }, [work.failure]);

  return (
    <Form
      class="release-form"
      onKeyDown={(event) => {
        // Enter after typing a number would freeze, which cannot be taken back.
        if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
      }}
      onSubmit={() => work.start(releases.freeze(project.id, { ...plan, name, card, base }))}
    >
      <fieldset disabled={work.busy || frozen}>
        {restored && (
          <p class="line">
            <span class="muted spacer">This is the release that you had begun to plan.</span>
            <Button type="button" class="quiet" onClick={startOver}>
              Start over
            </Button>
          </p>
        )}
        <section aria-label="Sequences">
          <h2>Sequences</h2>
          <div class="tile release-choices">
            {sequences.map(({ id, name }) => (
              <Check key={id} label={name} checked={present.includes(id)} onChange={(on) => include(id, on)} />
            ))}
          </div>
        </section>
        <SplitEditor
          {...{ draft, onChange, sequences, problem, returns }}
          counts={latest.current}
          current={counted.value !== undefined}
        />
        <FindingsList
          {...{ draft, onChange, sequences, checked, checkAgain }}
          blocked={Boolean(obstacle ?? counted.error)}
        />
        <CardFields name={name} onName={(name) => enter({ name })} card={card} onCard={(card) => enter({ card })} />
      </fieldset>
      <section aria-label="Freezing">
        {work.job && work.busy && <JobCard jobs={jobs} job={work.job} can={project.can} />}
        <Refusal reason={work.failure ?? failure} />
        <header>
          <span class="muted spacer">
            {problem ? "It cannot be frozen yet: see Splits." : "Once frozen, nothing about a release can be changed."}
          </span>
          <Button class="primary" disabled={Boolean(problem) || base === undefined || work.busy || frozen}>
            <Snowflake /> Freeze
          </Button>
        </header>
      </section>
    </Form>
  );
}
