import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { imports, type Import } from "../../api/imports";
import type { ChosenFile } from "../../api/uploads";
import { Failure } from "../../ui/Failure";
import { bytes, count, moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { Dropzone } from "./Dropzone";
import { ImportPage } from "./ImportPage";
import { ServerFolders } from "./ServerFolders";

/** With `?sequence=`, the files are added to that sequence. */
export function StartPage({ projectId }: { projectId: number }) {
  const { value, error } = useRequest(() => Promise.all([api.sequences(), imports.unfinished(projectId)]));
  const [begun, setBegun] = useState<{ id: number; files: ChosenFile[] } | null>(null);
  const [failure, setFailure] = useState<unknown>(null);
  if (begun) return <ImportPage {...begun} />;
  if (!value) return <Waiting error={error} what="project" />;
  const [sequences, unfinished] = value;
  const into = sequences.find(({ id }) => String(id) === new URLSearchParams(location.search).get("sequence"));
  const own = unfinished.filter((each) => each.sequence === (into?.id ?? null));
  const begin = (files: ChosenFile[], server_folder?: string) =>
    imports.begin(projectId, { sequence: into?.id, server_folder }).then(({ id }) => {
      // The page goes on in place, since a new one could not read the chosen files.
      history.replaceState(null, "", `/imports/${id}/`);
      setBegun({ id, files });
    }, setFailure);
  return (
    <Shell title={into ? "Add to" : "Import a sequence"} sequence={into}>
      <section class="importing">
        <Dropzone onFiles={(files) => void begin(files)} onError={setFailure}>
          <strong>
            Drop {into ? "a calibration, labels, boxes or a repaired recording" : "recordings and their calibration"}{" "}
            here
          </strong>
          <p class="muted">
            {into
              ? "As files, a folder or a zip. You see what was recognised before anything changes."
              : "Videos or folders of pictures, as files, a folder or a zip. You see a ground grid over every view before anything is stored."}
          </p>
        </Dropzone>
        <Failure error={failure} />
        <dl class="formats">
          <dt>Calibrations</dt>
          <dd>
            cameras.json, Wildtrack, MultiviewX, Tsai XML, COLMAP, OpenSfM, Invision, multicam-gt, SCOUT, AI City,
            OpenCV, Kalibr, ROS, Anipose, Pose2Sim, Caliscope, EasyMocap, OpenLABEL, any camera matrices in JSON, YAML,
            TOML, XML or NumPy's files{into ? "" : ", or none yet"}
          </dd>
          <dt>Labels</dt>
          <dd>a tracks CSV, Wildtrack, MultiviewX, PETS, OpenLABEL, boxes with ids</dd>
          <dt>Boxes</dt>
          <dd>a CSV, MOT, COCO, YOLO, CVAT</dd>
        </dl>
      </section>
      <div class="importing">
        <ServerFolders project={projectId} onPick={(folder) => begin([], folder)} />
      </div>
      {own.length > 0 && (
        <section>
          <h2>Unfinished imports</h2>
          {own.map((each) => (
            <Unfinished key={each.id} draft={each} />
          ))}
          <p class="muted">Each is deleted a week after it was last touched.</p>
        </section>
      )}
    </Shell>
  );
}

function Unfinished({ draft }: { draft: Import }) {
  return (
    <a class="tile sequence" href={`/imports/${draft.id}/`}>
      <div>
        <p class="line">
          <strong>{draft.server_folder || `${count(draft.file_count, "file")}, ${bytes(draft.size)}`}</strong>
          {draft.uploading && <span class="badge proposed">upload not complete</span>}
        </p>
        <p class="muted">
          {draft.author} · {moment(draft.touched)}
        </p>
      </div>
      <span class="button">Go on</span>
    </a>
  );
}
