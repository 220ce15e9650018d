import { api } from "../../api/client";
import { team } from "../../api/team";
import { Shell } from "../../ui/Shell";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { DeleteButton } from "../trash/DeleteButton";
import { Invitations } from "./Invitations";
import { LabellingForm } from "./LabellingForm";
import { Members } from "./Members";

export function ProjectPage({ id }: { id: number }) {
  const { value, error } = useRequest(() =>
    Promise.all([api.me(), api.project(id), api.labelling(id), team.presets(id)]),
  );
  if (!value) return <Waiting error={error} what="project" />;
  const [{ username }, project, labelling, presets] = value;
  return (
    <Shell title={project.name}>
      <a class="tile sequence" href={`/projects/${id}/appearance/`}>
        <div>
          <strong>Trained models</strong>
          <p class="muted">Appearance models with their maps, and the site detectors of this project's cameras.</p>
        </div>
      </a>
      <LabellingForm project={project} stored={labelling} presets={presets} />
      <Members project={project} self={username} />
      {project.can.includes("manage") && <Invitations project={id} />}
      {project.can.includes("manage") && (
        <div class="line">
          <DeleteButton kind="project" id={id} name={project.name} />
        </div>
      )}
    </Shell>
  );
}
