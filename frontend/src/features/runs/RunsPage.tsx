import { api } from "../../api/client";
import { messageOf } from "../../api/errors";
import { runsApi, type PastRun } from "../../api/review";
import type { Sequence } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { numbersInAddress, pageAddress } from "../../ui/address";
import { Select } from "../../ui/fields";
import { moment } from "../../ui/format";
import { ClassChoice, percentCovered } from "../../ui/Scoring";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { SequenceBar } from "../review/SequenceBar";
import { ImportRun } from "./ImportRun";
import { Reports } from "./Reports";
import { nameOfRun } from "./run-names";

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
  const scored_class = new URLSearchParams(location.search).get("class") ?? undefined;
  const { value: reports, error } = useRequest(() => {
    const report = (own: PastRun, other?: PastRun) =>
      runsApi.report(sequence.id, own.id, { within: other?.id, scored_class });
    return Promise.all(against ? [report(run, against), report(against, run)] : [report(run)]);
  });
  const show = (name: string, value: string) => {
    const query = new URLSearchParams(location.search);
    query.set("run", String(run.id));
    if (value) query.set(name, value);
    else query.delete(name);
    location.search = query.toString();
  };
  return (
    <div>
      <header class="line">
        <h1 class="spacer">{nameOfRun(run)}</h1>
        <a class="button" href={pageAddress(sequence.id, "editor", { frame: run.first, run: run.id })}>
          Overlay in the editor
        </a>
        {reports?.[0] && (
          <ClassChoice
            classes={reports[0].scorable_classes}
            chosen={reports[0].scored_class}
            onChoose={(name) => show("class", name)}
          />
        )}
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
      {reports ? (
        <Reports sequence={sequence} reports={reports} />
      ) : (
        <p class={error ? "error" : "muted late"}>{error ? `${messageOf(error)} Reload to try again.` : "Scoring…"}</p>
      )}
    </div>
  );
}
