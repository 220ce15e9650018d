import { Download } from "lucide-preact";
import { appearance, weightsAddress, type AppearanceModel } from "../../api/appearance";
import type { Project } from "../../api/types";
import type { Jobs } from "../../sync/jobs";
import { Button } from "../../ui/controls";
import { DeleteForGood } from "../../ui/DeleteForGood";
import { Select } from "../../ui/fields";
import { count, figure, moment } from "../../ui/format";
import { Table } from "../../ui/Table";
import { Terms } from "../../ui/Terms";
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
  const inUse = sequences.some((sequence) => sequence.model === id);
  const score = (sequence: number) => act(appearance.score(sequence, id).then((job) => jobs.watch(job)));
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
            Learned from {sequence}, frames {first}–{last}: {count(crops, "crop")} of {figure(tracks)}{" "}
            {source === "verified" ? <Terms>verified tracks</Terms> : "of the tracker's tracks"}
          </p>
        ))}
      </div>
      {model.withheld_by && (
        <p class="caution">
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
          <Select
            aria-label="Score on a sequence"
            prompt="Score on…"
            options={sequences.map(({ id, name }) => [id, name])}
            onChange={score}
          />
          <a class="button" href={weightsAddress(id)} download>
            <Download /> Download
          </a>
          <span class="spacer" />
          <DeleteForGood remove={() => act(appearance.remove(id, base))} />
        </footer>
      )}
    </article>
  );
}

function Scores({ scores }: Pick<AppearanceModel, "scores">) {
  if (scores.length === 0)
    return (
      <p class="muted">
        <Terms>It has no score yet. That takes a sequence with verified tracks.</Terms>
      </p>
    );
  return (
    <Table
      class="ruled"
      columns={[["Scored on", "text wide-column"], "Queries", "Rank-1", "Rank-5", "mAP"]}
      rows={scores.map(({ sequence, against, on_training_frames, ranking }) => [
        <>
          {sequence}, against {SOURCES[against]}{" "}
          {on_training_frames ? (
            <span class="badge proposed" title="It has seen these, so it will do worse on other frames">
              frames it was trained on
            </span>
          ) : (
            <span class="badge verified">unseen frames</span>
          )}
        </>,
        ranking.queries,
        ...[ranking.rank1, ranking.rank5, ranking.mean_ap].map((share) => share.toFixed(2)),
      ])}
    />
  );
}
