import { Download, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { appearance, weightsAddress, type AppearanceModel } from "../../api/appearance";
import type { Project } from "../../api/types";
import type { Jobs } from "../../sync/jobs";
import { Button } from "../../ui/controls";
import { count, moment } from "../../ui/format";
import { Curves } from "./Curves";

const SOURCES = { verified: "verified tracks", tracker: "the tracker's tracks" };

interface Props {
  project: Project;
  model: AppearanceModel;
  /** The version of the project's choice that the page shows. */
  base: number;
  sequences: { id: number; name: string; model: number | null }[];
  jobs: Jobs;
  act: (request: Promise<unknown>) => Promise<void>;
}

export function ModelCard({ project, model, base, sequences, jobs, act }: Props) {
  const { id, recipe } = model;
  const [deleting, setDeleting] = useState(false);
  const inUse = sequences.some((sequence) => sequence.model === id);
  const score = (list: HTMLSelectElement) => {
    void act(appearance.score(Number(list.value), id).then((job) => jobs.watch(job)));
    list.value = "";
  };
  return (
    <article class={inUse ? "tile model in-use" : "tile model"} aria-label={`Model ${id}`}>
      <header class="line">
        <strong>
          {id} · {model.name}
        </strong>
        {model.chosen ? (
          <span class="badge verified">chosen</span>
        ) : (
          inUse && <span class="badge accepted">in use</span>
        )}
        <span class="spacer" />
        <span class="muted">
          {model.origin === "upload" && "uploaded "}
          {moment(model.created)}
        </span>
      </header>
      <div class="muted">
        <p>
          {model.backbone}
          {recipe &&
            ` · ${count(recipe.steps, "step")} · seed ${recipe.seed}${recipe.circle_loss ? "" : " · no circle loss"}${recipe.erasing ? "" : " · no erasing"}`}
        </p>
        {model.lessons.map(({ sequence, first, last, source, tracks, crops }, index) => (
          <p key={index}>
            Learned from {sequence}, frames {first}–{last}: {count(crops, "crop")} of {tracks.toLocaleString("en")}{" "}
            {source === "verified" ? "verified tracks" : "of the tracker's tracks"}
          </p>
        ))}
      </div>
      {model.withheld_by && (
        <p class="release-caution">
          It was trained on labels withheld by {model.withheld_by}, so its results there are too good.{" "}
          {model.chosen
            ? "Runs start from it, because it is chosen."
            : "Runs do not start from it unless it is chosen."}
        </p>
      )}
      {model.curve.length > 1 && <Curves curve={model.curve} />}
      <Scores scores={model.scores} />
      {project.can.includes("propose") && (
        <footer class="line">
          <Button onClick={() => act(appearance.choose(project.id, model.chosen ? null : id, base))}>
            {model.chosen ? "Go back to the newest" : "Always use this"}
          </Button>
          <select aria-label="Score on a sequence" value="" onChange={(event) => score(event.currentTarget)}>
            <option value="" hidden>
              Score on…
            </option>
            {sequences.map((sequence) => (
              <option key={sequence.id} value={String(sequence.id)}>
                {sequence.name}
              </option>
            ))}
          </select>
          <a class="button" href={weightsAddress(id)} download>
            <Download /> Download
          </a>
          <span class="spacer" />
          {deleting ? (
            <>
              <Button onClick={() => setDeleting(false)}>Keep it</Button>
              <Button class="error" onClick={() => act(appearance.remove(id, base))}>
                Delete for good
              </Button>
            </>
          ) : (
            <Button class="icon danger" aria-label="Delete" title="Delete" onClick={() => setDeleting(true)}>
              <Trash2 />
            </Button>
          )}
        </footer>
      )}
    </article>
  );
}

function Scores({ scores }: Pick<AppearanceModel, "scores">) {
  if (scores.length === 0) return <p class="muted">It has no score yet. That takes a sequence with verified tracks.</p>;
  return (
    <table>
      <thead>
        <tr>
          {["Scored on", "Queries", "Rank-1", "Rank-5", "mAP"].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {scores.map(({ sequence, against, on_training_frames, ranking }, index) => (
          <tr key={index}>
            <td>
              {sequence}, against {SOURCES[against]}{" "}
              {on_training_frames ? (
                <span class="badge proposed" title="It has seen these, so it will do worse on other frames">
                  frames it was trained on
                </span>
              ) : (
                <span class="badge verified">unseen frames</span>
              )}
            </td>
            <td>{ranking.queries}</td>
            {[ranking.rank1, ranking.rank5, ranking.mean_ap].map((share, column) => (
              <td key={column}>{share.toFixed(2)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
