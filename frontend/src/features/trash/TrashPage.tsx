import { Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { trash, type Deletion } from "../../api/trash";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";

export function TrashPage() {
  const { value, error, reload } = useRequest(() => Promise.all([api.projects(), trash.list()]), { poll: true });
  const { busy, failure, run } = useAction(reload);
  const [news, setNews] = useState("");
  if (!value) return <Waiting error={error} />;
  const [projects, deletions] = value;
  const restore = ({ id, kind }: Deletion) =>
    run(() => trash.restore(id).then(({ name }) => setNews(`The ${kind} is back, as ${name}.`)));
  return (
    <Shell title="Trash">
      <section>
        <p class="muted" role="status">
          {news || "What is deleted stays here, whole, for 30 days. You see what your role lets you restore."}
        </p>
        <Failure error={failure} />
        {deletions.length === 0 && (
          <div class="empty">
            <p>The trash is empty.</p>
          </div>
        )}
        {deletions.map((deletion) => {
          const project = projects.find(({ id }) => id === deletion.project);
          return (
            <article key={deletion.id} class="tile sequence" aria-label={deletion.name}>
              <div>
                <p class="line">
                  <strong>{deletion.name}</strong>
                  <span class="badge">{deletion.kind}</span>
                  {project && <span class="muted">of {project.name}</span>}
                </p>
                <p class="muted">
                  Deleted {moment(deletion.created)} by {deletion.author}. Kept until {moment(deletion.until)}.
                </p>
              </div>
              <Button disabled={busy} onClick={() => restore(deletion)}>
                <Undo2 /> Restore
              </Button>
            </article>
          );
        })}
      </section>
    </Shell>
  );
}
