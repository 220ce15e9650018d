import { Download, Film, Package, Trash2 } from "lucide-preact";
import { fileAddress, releases, type ExportOptions, type FinishedExport, type ReleaseDetail } from "../../api/releases";
import type { Job, Project } from "../../api/types";
import { Button, Form, IconButton } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { Check, Select } from "../../ui/fields";
import { bytes, moment } from "../../ui/format";
import { DismissibleJobCard } from "../../ui/JobCards";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { doneKey, useJobs } from "../../ui/use-jobs";
import { useRequest } from "../../ui/use-request";
import { BlurChoice, BoxChoice, FormatChoice, formatOf, PictureChoices, sent, UndoneChoice } from "./ExportChoices";
import { Refusal } from "./parts";

interface FormProps {
  detail: ReleaseDetail;
  start: (request: Promise<Job>) => Promise<void>;
}

export function Exports({ detail, project }: { detail: ReleaseDetail; project: Project }) {
  const { id } = detail.release;
  const jobs = useJobs(() => releases.jobs(id));
  const { failure, run } = useAction();
  const { value: finished, error, reload } = useRequest(() => releases.exports(id), { refresh: doneKey(jobs) });
  const curates = project.can.includes("export");
  const shown = jobs.shown.value.filter(({ state }) => state !== "done");
  const start = (request: Promise<Job>) => run(async () => jobs.watch(await request));
  const remove = (each: FinishedExport) => run(() => releases.removeExport(id, each.id).then(reload));
  return (
    <section aria-label="Exports">
      {curates && (
        <div class="release-pair">
          <ArchiveForm detail={detail} start={start} />
          <VideoForm detail={detail} start={start} />
        </div>
      )}
      <Refusal reason={failure} />
      {!jobs.reachable.value && <Refusal reason="The server cannot be reached, so this list may be out of date." />}
      {shown.map((job) => (
        <DismissibleJobCard key={job.id} jobs={jobs} job={job} can={project.can} />
      ))}
      {!finished && <Pending error={error} />}
      {finished?.length === 0 && shown.length === 0 && (
        <div class="empty">
          <p>This release has not been exported yet.</p>
          <p class="muted">
            {curates
              ? "Whenever it is, the same choices give the same bytes."
              : "A curator or an admin can export and download it."}
          </p>
        </div>
      )}
      {finished?.map((each) => (
        <Finished key={each.id} release={id} finished={each} onRemove={curates ? () => remove(each) : undefined} />
      ))}
    </section>
  );
}

function ArchiveForm({ detail: { release, sequences, include_proposed }, start }: FormProps) {
  const formats = useRequest(releases.formats);
  const [options = { format: "native" }, setOptions] = useDraft<ExportOptions>(`release ${release.id} archive`);
  const withheld = release.splits.filter((split) => split.withheld).map(({ name }) => name);
  const choices = { formats, options, onChange: setOptions };
  return (
    <Form
      class="tile"
      aria-label="Archive"
      onSubmit={() => start(sent(options, formats.value).then((body) => releases.startExport(release.id, body)))}
    >
      <h2>Archive</h2>
      <FormatChoice {...choices} />
      {release.splits.some((split) => split.done_frames < split.frames) && (
        <UndoneChoice {...choices} proposals={include_proposed} />
      )}
      <BoxChoice
        {...choices}
        lacking={sequences.some((each) => each.detections) ? undefined : "no detections were frozen"}
      />
      {sequences.some((each) => each.has_pictures) && <PictureChoices {...choices} />}
      {formatOf(options, formats.value)?.holds_detections &&
        (["detections", "embeddings"] as const).map((extra) => {
          const from = [...new Set(sequences.map((each) => each[extra]).filter(Boolean))].join(", ");
          return (
            <Check
              key={extra}
              checked={options[extra]}
              disabled={!from}
              onChange={(on) => setOptions({ ...options, [extra]: on })}
            >
              Include {extra} <span class="muted">{from || "none were frozen"}</span>
            </Check>
          );
        })}
      {withheld.length > 0 && <p class="muted">The labels of {withheld.join(", ")} go into a second archive.</p>}
      <Button class="primary">
        <Package /> Export
      </Button>
    </Form>
  );
}

function VideoForm({ detail: { release, parts, sequences }, start }: FormProps) {
  const [video = { part: 0, blur_heads: false }, setVideo] = useDraft<{ part: number; blur_heads: boolean }>(
    `release ${release.id} video`,
  );
  const { part, blur_heads } = video;
  const sequenceOf = (index: number) => sequences.find(({ id }) => id === parts[index]?.sequence);
  return (
    <Form class="tile" aria-label="Video" onSubmit={() => start(releases.startVideo(release.id, video))}>
      <h2>Preview video</h2>
      <div class="release-stack">
        <Select
          label="Frames"
          options={parts.map(({ split }, index) => [index, `${split}, of ${sequenceOf(index)?.name}`])}
          value={part}
          onChange={(part) => setVideo({ ...video, part })}
        />
        <p class="muted">All views side by side, with the cuboids drawn.</p>
      </div>
      {sequenceOf(part)?.has_pictures && (
        <BlurChoice checked={blur_heads} onChange={(blur_heads) => setVideo({ ...video, blur_heads })} />
      )}
      <Button>
        <Film /> Make the video
      </Button>
    </Form>
  );
}

interface FinishedProps {
  release: number;
  finished: FinishedExport;
  /** Only those who may remove it may download it. */
  onRemove?: () => Promise<void>;
}

function Finished({ release, finished, onRemove }: FinishedProps) {
  const { id, title, notes, files, created } = finished;
  return (
    <article class="tile" aria-label={title}>
      <div class="line">
        <strong>{title}</strong>
        <span class="muted spacer">{moment(created)}</span>
        {onRemove && (
          <IconButton
            icon={Trash2}
            class="danger"
            label="Delete its files"
            title="Delete its files. They can be made again."
            onClick={onRemove}
          />
        )}
      </div>
      {notes && <p class="muted release-prose">{notes}</p>}
      {onRemove && files[0]?.name.endsWith(".mp4") && (
        <video class="release-video" controls muted preload="metadata" src={fileAddress(release, id, 0)} />
      )}
      {files.map(({ name, size, sha256, withheld }, index) => (
        <div key={name} class="line release-wrap">
          {onRemove ? (
            <a class={`button ${withheld ? "" : "primary"}`} href={fileAddress(release, id, index)} download>
              <Download /> {name}
            </a>
          ) : (
            name
          )}
          <span class="muted">{bytes(size)}</span>
          {withheld && <span class="badge unsaved">withheld labels: do not publish</span>}
          <span class="spacer" />
          <code class="release-digest" title={`SHA-256 ${sha256}`}>
            {sha256}
          </code>
        </div>
      ))}
    </article>
  );
}
