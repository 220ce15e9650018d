import { appearance } from "../../api/appearance";
import { api } from "../../api/client";
import type { Sequence } from "../../api/types";
import { Button } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { count } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { doneKey, useJob, useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Scatter } from "./Scatter";
import { Working } from "./Working";

export function MapPage({ id }: { id: number }) {
  const { value: sequence, error } = useRequest(() => api.sequence(id));
  if (!sequence) return <Waiting error={error} what="sequence" />;
  return (
    <Shell title="Embeddings of" sequence={sequence}>
      <EmbeddingMap sequence={sequence} />
    </Shell>
  );
}

function EmbeddingMap({ sequence }: { sequence: Sequence }) {
  const jobs = useJobs(() => api.jobs(sequence.id));
  const work = useJob(jobs);
  const { value: map, error } = useRequest(() => appearance.map(sequence.id), { refresh: doneKey(jobs) });
  if (!map) return <Pending error={error} />;
  const models = `/projects/${sequence.project}/appearance/`;
  if (!map.model)
    return (
      <div class="empty">
        <p>The project has no appearance model yet.</p>
        <p class="muted">
          Propose tracks with appearance, or <a href={models}>train a model</a>.
        </p>
      </div>
    );
  const drawn = map.points.length > 0;
  const draw = sequence.can.includes("propose") && (
    <Button
      class={drawn ? undefined : "primary"}
      disabled={work.busy}
      onClick={() => work.start(appearance.drawMap(sequence.id))}
    >
      {drawn ? "Draw it again" : "Draw the map"}
    </Button>
  );
  return (
    <section>
      <header>
        <p class="muted spacer">
          {drawn && `${count(map.points.length, "crop")}, as seen by `}
          <a href={models}>
            model {map.model.id} ({map.model.name})
          </a>
          {drawn && ". Crops that look alike lie together: two numbers in one cluster may be one person."}
        </p>
        {drawn && draw}
      </header>
      <Working work={work} />
      {drawn ? (
        <Scatter sequence={sequence} points={map.points} />
      ) : (
        <div class="empty">
          <p>This model has no map of the sequence yet.</p>
          {draw || <p class="muted">A researcher or an admin can draw it.</p>}
        </div>
      )}
    </section>
  );
}
