import { Map as MapIcon } from "lucide-preact";
import { appearance } from "../../api/appearance";
import { api } from "../../api/client";
import { overviewAddress } from "../../ui/address";
import { Failure } from "../../ui/Failure";
import { FileButton } from "../../ui/FileButton";
import { JobCard } from "../../ui/JobCards";
import { Shell } from "../../ui/Shell";
import { useAction } from "../../ui/use-action";
import { doneKey, useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { SiteDetectors } from "../detections/SiteDetectors";
import { ModelCard } from "./ModelCard";
import { TrainingForm } from "./TrainingForm";

export function ModelsPage({ id }: { id: number }) {
  const jobs = useJobs(api.allJobs);
  const { value, error, reload } = useRequest(
    () => Promise.all([api.project(id), api.sequences(), appearance.models(id)]),
    { refresh: doneKey(jobs) },
  );
  // After a refusal too, since a colleague's choice may be its cause.
  const { failure, run } = useAction(reload);
  if (!value) return <Waiting error={error} what="project" />;
  const [project, sequences, listing] = value;

  const act = (request: Promise<unknown>) => run(() => request);
  const filmed = listing.in_use.flatMap(({ sequence, model }) => {
    const found = sequences.find(({ id }) => id === sequence);
    return found ? { ...found, model } : [];
  });
  const ours = jobs.shown.value.filter(
    ({ kind, sequence }) => (kind === "train_reid" || kind === "embed") && filmed.some(({ id }) => id === sequence),
  );
  const researches = project.can.includes("propose");

  return (
    <Shell title={`Trained models in ${project.name}`}>
      <p class="muted">
        An appearance model tells people apart. Each run of Propose fine-tunes the model in use, and adds the result
        here. Unless a model is chosen, a sequence uses the newest one that was trained on it.
      </p>
      {filmed.length > 0 && (
        <section aria-label="Sequences">
          <h2>Sequences</h2>
          <div class="tile">
            {filmed.map(({ id, name, model }) => (
              <div key={id} class="line">
                <a href={overviewAddress(id)}>{name}</a>
                <span class="muted spacer">{model === null ? "has no model yet" : `uses model ${model}`}</span>
                <a class="button" href={`/sequences/${id}/appearance/`}>
                  <MapIcon /> Map of embeddings
                </a>
              </div>
            ))}
          </div>
        </section>
      )}
      {researches && filmed.length > 0 && (
        <TrainingForm project={project.id} sequences={filmed} models={listing.models} jobs={jobs} />
      )}
      <section aria-label="Appearance models">
        <header>
          <h2>Appearance models</h2>
          <span class="spacer" />
          {researches && (
            <FileButton
              label="Upload a model"
              accept=".safetensors"
              send={(file, onProgress) => act(appearance.upload(id, file, onProgress))}
            />
          )}
        </header>
        <Failure error={failure} />
        {ours.map((job) => (
          <JobCard key={job.id} jobs={jobs} job={job} can={project.can}>
            <span class="muted">{filmed.find(({ id }) => id === job.sequence)?.name}</span>
          </JobCard>
        ))}
        {listing.models.length === 0 && (
          <div class="empty">
            <p>There is no appearance model yet.</p>
            <p class="muted">
              {filmed.length === 0
                ? "Import a sequence with pictures first."
                : researches
                  ? "Open a sequence and press Propose, which trains one as it goes. Or train one above."
                  : "A researcher or an admin makes one by proposing tracks, or by training here."}
            </p>
          </div>
        )}
        {listing.models.map((model) => (
          <ModelCard
            key={model.id}
            project={project}
            model={model}
            base={listing.version}
            sequences={filmed}
            jobs={jobs}
            act={act}
          />
        ))}
      </section>
      <SiteDetectors project={project} sequences={filmed} jobs={jobs} />
    </Shell>
  );
}
