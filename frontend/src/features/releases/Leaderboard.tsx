import { Trash2, Upload } from "lucide-preact";
import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { releases, type Entry, type ReleaseDetail } from "../../api/releases";
import type { Project } from "../../api/types";
import { useClassQuestion } from "../../ui/ClassQuestion";
import { Button, Form, IconButton } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { Select, TextField } from "../../ui/fields";
import { count, moment } from "../../ui/format";
import { classesInWords, nameOfClass, PEOPLE, percentCovered } from "../../ui/scoring";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useDraftField } from "../../ui/use-draft";
import { useRequest } from "../../ui/use-request";
import { Refusal, Swatch } from "./parts";
import { columnsOfAll, columnsOfCuboids, columnsOfTracking, metricsOf, ranked } from "./rankings";

/** Of a request, less its own lines. */
const MOST_BYTES = 10e6;
const ALL_CLASSES = "";
const VIEWS = { Tracking: columnsOfTracking, "Size and yaw": columnsOfCuboids };
type View = keyof typeof VIEWS;

interface Props {
  detail: ReleaseDetail;
  project: Project;
  username: string;
}

export function Leaderboard({ detail, project, username }: Props) {
  const { id, splits } = detail.release;
  const [split, setSplit] = useState((splits.find(({ name }) => name === "test") ?? splits.at(-1))?.name);
  const classes = detail.scorable_classes;
  const [scoredClass, setScoredClass] = useState(classes.length > 1 ? ALL_CLASSES : (classes[0] ?? PEOPLE));
  const [view, setView] = useState<View>("Tracking");
  const [orderTitle, setOrder] = useState<string>();
  const [added, setAdded] = useState<Entry | null>(null);
  const { value: all, error, reload } = useRequest(() => releases.entries(id));
  const { failure, run } = useAction(reload);
  const own = (entry: Entry) => (scoredClass === ALL_CLASSES ? entry.metrics : metricsOf(entry, scoredClass, classes));
  const columns = scoredClass === ALL_CLASSES ? columnsOfAll(classes) : VIEWS[view](own);
  const withCoverage = scoredClass !== ALL_CLASSES && view === "Tracking";
  const order = columns.find(({ title }) => title === orderTitle) ?? columns[0];
  const listed = all?.filter((entry) => entry.split === split && own(entry));
  const entries = listed && order && ranked(listed, order);
  const scores = project.can.includes("score");
  const done = splits.find(({ name }) => name === split)?.done_frames ?? 0;
  const remove = (entry: Entry) =>
    confirm(`Take ${entry.name} off the leaderboard?`) && run(() => releases.removeEntry(id, entry.id));
  const proposed = entries?.find(({ metrics }) => metrics.proposed_cuboids)?.metrics.proposed_cuboids;
  return (
    <section aria-label="Leaderboard">
      <header class="release-wrap">
        {splits.map(({ name }, index) => (
          <Button key={name} class="quiet" aria-pressed={name === split} onClick={() => setSplit(name)}>
            <Swatch split={index} /> {name}
          </Button>
        ))}
        {classes.length > 1 && (
          <Select
            style={{ width: "auto" }}
            aria-label="Class to show"
            options={[
              [ALL_CLASSES, "All classes"],
              ...classes.map((name) => [name, `Only ${nameOfClass(name)}`] as const),
            ]}
            value={scoredClass}
            onChange={setScoredClass}
          />
        )}
        {scoredClass !== ALL_CLASSES && (
          <div class="segmented">
            {(Object.keys(VIEWS) as View[]).map((each) => (
              <Button key={each} aria-pressed={each === view} onClick={() => setView(each)}>
                {each}
              </Button>
            ))}
          </div>
        )}
        <span class="spacer" />
        <span class="muted">
          Scores {nameOfClass(scoredClass) || "each class"} on the ground within 1 m, in the labelled region of{" "}
          <Terms>{count(done, "done frame")}</Terms>.
        </span>
      </header>
      <Refusal reason={failure} />
      {proposed && (
        <p class="caution" role="note">
          The done frames had <Terms>{count(proposed, "proposed cuboid")}</Terms> that nobody has reviewed. The release{" "}
          {detail.include_proposed ? "counts them as truth" : "leaves them out, so its truth may lack some tracks"}.
        </p>
      )}
      {!entries && <Pending error={error} />}
      {entries?.length === 0 && (
        <div class="empty">
          <p>No result has been scored on {split} yet.</p>
          {done === 0 && <p class="muted">None can be: no frame of it was marked done.</p>}
          {done > 0 && !scores && <p class="muted">A researcher, a curator or an admin can upload one.</p>}
        </div>
      )}
      {entries && entries.length > 0 && (
        <div class="tile release-board">
          <table class="figures">
            <thead>
              <tr>
                <th class="wide-column">Tracker</th>
                {withCoverage && (
                  <th
                    class="release-metric"
                    title="The share of the frames with labels in which the result has a track. The rest count as missed"
                  >
                    Coverage
                  </th>
                )}
                {columns.map((column) => (
                  <th key={column.title}>
                    <Button
                      class="quiet"
                      aria-pressed={column === order}
                      title={`${column.meaning ? `${column.meaning}. ` : ""}${column.better > 0 ? "Higher" : "Lower"} is better`}
                      onClick={() => setOrder(column.title)}
                    >
                      {column.title}
                    </Button>
                  </th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody>
              {entries.map((entry, rank) => (
                <Fragment key={entry.id}>
                  <tr class={entry.id === added?.id ? "release-new" : undefined}>
                    <td class="text">
                      <strong>
                        {rank + 1}. {entry.name}
                      </strong>
                      <p class="muted">
                        {entry.author} · {moment(entry.created)}
                      </p>
                    </td>
                    {withCoverage && <Coverage percent={own(entry)?.coverage ?? null} />}
                    {columns.map(({ title, text, note }) => (
                      <td key={title} class="release-metric">
                        {text(entry) ?? "–"}
                        {note && <p class="muted">{note(entry)}</p>}
                      </td>
                    ))}
                    <td>
                      {scores && (entry.author === username || project.can.includes("export")) && (
                        <IconButton
                          icon={Trash2}
                          class="danger"
                          label={`Remove ${entry.name}`}
                          onClick={() => remove(entry)}
                        />
                      )}
                    </td>
                  </tr>
                  <ClassNote metrics={entry.metrics} columns={columns.length + 2} />
                </Fragment>
              ))}
            </tbody>
          </table>
          {added && added.split === split && added.metrics.ignored > 0 && (
            <p class="muted" role="status">
              Of {added.name}, {count(added.metrics.ignored, "row")} in other frames or outside the region did not
              count.
            </p>
          )}
        </div>
      )}
      {scores && split && done > 0 && (
        <ResultForm
          detail={detail}
          split={split}
          onAdded={(entry) => {
            setAdded(entry);
            reload();
          }}
        />
      )}
    </section>
  );
}

function Coverage({ percent }: { percent: number | null }) {
  return (
    <td class={`release-metric${(percent ?? 100) < 100 ? " caution" : ""}`}>
      {percent === null ? "–" : percentCovered(percent)}
    </td>
  );
}

function ClassNote({ metrics, columns }: Pick<Entry, "metrics"> & { columns: number }) {
  const scored = new Set(
    [metrics, ...(metrics.by_class ?? [])].flatMap(({ classes = [] }) =>
      classes.filter((each) => each.scored).map(({ name }) => name),
    ),
  );
  const classes = (metrics.classes ?? []).map((each) => ({ ...each, scored: scored.has(each.name) }));
  if (metrics.scored_class !== null && classes.every((each) => each.scored)) return null;
  return (
    <tr>
      <td class="text muted" colSpan={columns}>
        {metrics.scored_class === null ? "All classes were scored as one." : classesInWords(classes)}
      </td>
    </tr>
  );
}

interface FormProps {
  detail: ReleaseDetail;
  split: string;
  onAdded: (entry: Entry) => void;
}

function ResultForm({ detail, split, onAdded }: FormProps) {
  const { busy, failure, submit, clearFailure } = useAction();
  const name = useDraftField(`result-name:${detail.release.id}`);
  const names = detail.sequences
    .filter(({ id }) => detail.parts.some((part) => part.split === split && part.sequence === id))
    .map((sequence) => sequence.name);
  const unknown = useClassQuestion();
  const send = submit(async (_, form) => {
    form.set("split", split);
    if (form.getAll("files").reduce((sum, file) => sum + (file as File).size, 0) > MOST_BYTES)
      throw new Error("An upload can have 10 MB. Put the result in a zip, or use the command score_release.");
    onAdded(await unknown.send(form, () => releases.addEntry(detail.release.id, form)));
    name.onInput("");
  });
  return (
    <Form class="tile" aria-label="Score a result" onInput={clearFailure} onSubmit={send}>
      <h2>Score a tracker's result on {split}</h2>
      <p class="muted">
        A CSV of <code>frame,id,x,y</code>, in metres and with the sequence's own frame numbers, zipped if it is large.
        {names.length > 1 &&
          ` Give one for each of ${names.join(", ")}, named after it, or a zip with the folders of an export.`}{" "}
        With <code>length,width,height,yaw</code>, its cuboids are scored too.
        {detail.scorable_classes.join() !== PEOPLE &&
          " Every class is scored. A track without a class column is a person."}
      </p>
      <div class="fields">
        <TextField
          label="Result"
          type="file"
          name="files"
          accept=".csv,.txt,.zip"
          multiple={names.length > 1}
          required
          onChange={unknown.forget}
        />
        <TextField label="Name of the tracker" name="name" maxLength={100} placeholder="The file's" {...name} />
        <Button class="primary" disabled={busy}>
          <Upload /> {busy ? "Scoring…" : "Score"}
        </Button>
      </div>
      {unknown.fields}
      <Refusal reason={failure} />
    </Form>
  );
}
