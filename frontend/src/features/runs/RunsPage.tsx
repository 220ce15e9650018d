import { api } from "../../api/client";
import { messageOf } from "../../api/errors";
import { runsApi, type PastRun, type Report } from "../../api/review";
import type { Sequence } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { numbersInAddress, pageAddress } from "../../ui/address";
import { Select } from "../../ui/fields";
import { moment } from "../../ui/format";
import { nameOfClass, percentCovered } from "../../ui/scoring";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { SequenceBar } from "../review/SequenceBar";
import { ByClass } from "./ByClass";
import { ImportRun } from "./ImportRun";
import { Reports } from "./Reports";
import { nameOfRun } from "./run-names";

const RADII_M = [1, 2, 4];

export function RunsPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => Promise.all([api.sequence(id), runsApi.list(id)]));
  if (!value) return <Waiting error={error} what="sequence" />;
  const [sequence, runs] = value;
  const named = (name: string) => runs.find((run) => run.id === numbersInAddress(name)[0]);
  const chosen = named("run") ?? runs[0];
  const against = named("against") === chosen ? undefined : named("against");
  return (
    <>
      <SequenceBar sequence={sequence} page="runs" />
      <main class="page runs">
        <div>
          <nav aria-label="Runs">
            {runs.map((run) => (
              <a
                key={run.id}
                class="tile"
                href={pageAddress(id, "runs", { run: run.id })}
                aria-current={run === chosen}
              >
                <strong>{nameOfRun(run)}</strong>
                <small class="muted">
                  {frameSpan(run)} · {moment(run.created)}
                </small>
                {run.frames < run.sequence_frames && (
                  <small class="caution">
                    Spans {percentCovered((100 * run.frames) / run.sequence_frames)} of the sequence
                  </small>
                )}
              </a>
            ))}
          </nav>
          {sequence.can.includes("propose") && <ImportRun sequence={sequence} />}
        </div>
        {chosen ? (
          <Chosen sequence={sequence} runs={runs} run={chosen} against={against} />
        ) : (
          <div class="empty">
            <h2>Nothing has been tracked yet</h2>
            <p class="muted">
              Press Propose in <a href={pageAddress(id, "editor")}>the editor</a>, or import an outside tracker's CSV.
              <Terms>Each run is kept unchanged, and scored here against the verified labels.</Terms>
            </p>
          </div>
        )}
      </main>
    </>
  );
}

interface Props {
  sequence: Sequence;
  runs: readonly PastRun[];
  run: PastRun;
  against: PastRun | undefined;
}

function Chosen({ sequence, runs, run, against }: Props) {
  const wanted = new URLSearchParams(location.search).get("class") ?? undefined;
  const radius_m = RADII_M.find((each) => each === numbersInAddress("radius")[0]) ?? 1;
  const reportsOf = (scored_class?: string) => {
    const report = (own: PastRun, other?: PastRun) =>
      runsApi.report(sequence.id, own.id, { within: other?.id, scored_class, radius_m });
    return Promise.all(against ? [report(run, against), report(against, run)] : [report(run)]);
  };
  const { value: reports, error } = useRequest(() => reportsOf(wanted));
  const addressWith = (name: string, value: string) => {
    const query = new URLSearchParams(location.search);
    query.set("run", String(run.id));
    if (value) query.set(name, value);
    else query.delete(name);
    return `?${query.toString()}`;
  };
  const show = (name: string, value: string) => (location.search = addressWith(name, value));
  return (
    <div>
      <header class="line">
        <h1 class="spacer">{nameOfRun(run)}</h1>
        <a class="button" href={pageAddress(sequence.id, "editor", { frame: run.first, run: run.id })}>
          Overlay in the editor
        </a>
        <Select
          aria-label="Radius of a match"
          options={RADII_M.map((each) => [String(each), `Match within ${each} m`] as const)}
          value={radius_m}
          onChange={(radius) => show("radius", radius)}
        />
        {runs.length > 1 && (
          <Select
            aria-label="Compare with"
            options={[
              ["", against ? "No comparison" : "Compare with…"],
              ...runs.map((other) => other !== run && ([String(other.id), nameOfRun(other)] as const)),
            ]}
            value={against?.id ?? ""}
            onChange={(other) => show("against", other)}
          />
        )}
      </header>
      {reports?.[0] && reports[0].scorable_classes.length > 1 && (
        <>
          <AllClasses shown={reports} reportsOf={reportsOf} addressOf={(name) => addressWith("class", name)} />
          <h2>Details for {nameOfClass(reports[0].scored_class)}</h2>
        </>
      )}
      {reports ? <Reports sequence={sequence} reports={reports} /> : <Scoring error={error} />}
    </div>
  );
}

function Scoring({ error }: { error: unknown }) {
  return (
    <p class={error ? "error" : "muted late"}>{error ? `${messageOf(error)} Reload to try again.` : "Scoring…"}</p>
  );
}

interface AllClassesProps {
  shown: Report[];
  reportsOf: (name?: string) => Promise<Report[]>;
  addressOf: (name: string) => string;
}

/** The first class goes unnamed, as when the page is opened, so that the server scores it only once. */
function AllClasses({ shown, reportsOf, addressOf }: AllClassesProps) {
  const { scorable_classes: names = [], scored_class: chosen = "" } = shown[0] ?? {};
  const named = (name: string) => (name === names[0] ? undefined : name);
  const { value, error } = useRequest(() =>
    Promise.all(names.map((name) => (name === chosen ? Promise.resolve(shown) : reportsOf(named(name))))),
  );
  if (!value) return <Scoring error={error} />;
  return <ByClass classes={value} chosen={chosen} addressOf={(name) => addressOf(named(name) ?? "")} />;
}
