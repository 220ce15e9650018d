import { Snowflake } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { api } from "../../api/client";
import { releases, type DatasetCard, type PlanCounts, type ReleaseDetail } from "../../api/releases";
import type { Project, SequenceSummary } from "../../api/types";
import { Jobs } from "../../store/jobs";
import { Button, Form } from "../../ui/controls";
import { useRequest } from "../../views/use-request";
import { numbersInAddress } from "../address";
import { useJob } from "../appearance/use-job";
import { JobCard } from "../JobCards";
import { Shell } from "../Shell";
import { Waiting } from "../Waiting";
import { CardFields } from "./CardFields";
import { Check } from "./Check";
import { draftLike, firstDraft, obstacleIn, planOf } from "./draft";
import { FindingsList } from "./FindingsList";
import { Refusal } from "./parts";
import { SplitEditor } from "./SplitEditor";

const COUNT_AFTER_MS = 120;
const CHECK_AFTER_MS = 400;

export function NewReleasePage({ id }: { id: number }) {
  const [like] = numbersInAddress("like");
  const { value, error } = useRequest(() =>
    Promise.all([api.me(), api.projects(), api.sequences(), api.progress(), like ? releases.detail(like) : undefined]),
  );
  const project = value?.[1].find((each) => each.id === id);
  if (!value || !project) return <Waiting error={error} what="project" />;
  const [{ username }, , all, progress, earlier] = value;
  const sequences = all.filter((each) => each.project === id && each.calibrated && each.frame_count > 0);
  const [named] = numbersInAddress("sequence");
  const labelled = sequences.filter((each) => progress.some(({ sequence, people }) => sequence === each.id && people));
  const first = sequences.find((each) => each.id === named) ?? labelled[0] ?? sequences[0];
  return (
    <Shell username={username} title="New release">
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

/** Counts the times that the user has come back to this tab, perhaps from mending something in the editor. */
function useReturns(): [number, () => void] {
  const [returns, setReturns] = useState(0);
  const again = () => setReturns((before) => before + 1);
  useEffect(() => {
    window.addEventListener("focus", again);
    return () => window.removeEventListener("focus", again);
  }, []);
  return [returns, again];
}

interface Props {
  project: Project;
  sequences: SequenceSummary[];
  first: number;
  earlier?: ReleaseDetail;
}

function Planner({ project, sequences, first, earlier }: Props) {
  const [draft, setDraft] = useState(() => (earlier ? draftLike(earlier) : firstDraft([first])));
  const [name, setName] = useState("");
  const [card, setCard] = useState<DatasetCard>(earlier?.card ?? {});
  const [failure, setFailure] = useState<unknown>(null);
  const [returns, checkAgain] = useReturns();
  const [plan, obstacle] = [planOf(draft), obstacleIn(draft)];
  const key = JSON.stringify([plan, returns]);
  const counted = useRequest(() => (obstacle ? null : releases.counts(project.id, plan)), key, COUNT_AFTER_MS);
  const checked = useRequest(() => (obstacle ? null : releases.check(project.id, plan)), key, CHECK_AFTER_MS);
  const latest = useRef<PlanCounts | undefined>(undefined);
  latest.current = counted.value ?? latest.current;
  const problem = obstacle ?? counted.error ?? counted.value?.problem;

  const jobs = useMemo(() => new Jobs(api.allJobs), []);
  useEffect(() => jobs.start(), [jobs]);
  const work = useJob(jobs);
  const frozen = work.job?.state === "done";
  useEffect(() => {
    if (!frozen) return;
    releases.list(project.id).then((listed) => {
      const made = listed.find((each) => each.name === name.trim());
      location.assign(made ? `/releases/${made.id}/` : `/projects/${project.id}/releases/`);
    }, setFailure);
  }, [frozen]);

  return (
    <Form
      class="release-form"
      onKeyDown={(event) => {
        // Enter after typing a number would freeze, which cannot be taken back.
        if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        return work.start(releases.freeze(project.id, { ...plan, name, card }));
      }}
    >
      <fieldset disabled={work.busy || frozen}>
        <section aria-label="Sequences">
          <h2>Sequences</h2>
          <div class="tile release-choices">
            {sequences.map(({ id, name }) => (
              <Check
                key={id}
                checked={draft.sequences.includes(id)}
                onChange={(on) =>
                  setDraft({
                    ...draft,
                    sequences: on ? [...draft.sequences, id] : draft.sequences.filter((each) => each !== id),
                  })
                }
              >
                {name}
              </Check>
            ))}
          </div>
        </section>
        <SplitEditor
          draft={draft}
          onChange={setDraft}
          sequences={sequences}
          counts={latest.current}
          current={counted.value !== undefined}
          problem={problem}
          returns={returns}
        />
        <FindingsList
          draft={draft}
          onChange={setDraft}
          sequences={sequences}
          checked={checked}
          blocked={Boolean(obstacle ?? counted.error)}
          checkAgain={checkAgain}
        />
        <CardFields name={name} onName={setName} card={card} onCard={setCard} />
      </fieldset>
      <section aria-label="Freezing">
        {work.job && work.busy && (
          <JobCard jobs={jobs} job={work.job} can={project.can} onError={setFailure}>
            {null}
          </JobCard>
        )}
        <Refusal reason={work.failure ?? failure} />
        <header>
          <span class="muted spacer">
            {problem ? "It cannot be frozen yet: see Splits." : "Once frozen, nothing about a release can be changed."}
          </span>
          <Button class="primary" disabled={Boolean(problem) || work.busy || frozen}>
            <Snowflake /> Freeze
          </Button>
        </header>
      </section>
    </Form>
  );
}
