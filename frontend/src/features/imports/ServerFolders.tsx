import { CornerLeftUp, Folder } from "lucide-preact";
import { useState } from "preact/hooks";
import { imports } from "../../api/imports";
import { Button, IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useRequest } from "../../ui/use-request";

export function ServerFolders({ project, onPick }: { project: number; onPick: (path: string) => Promise<void> }) {
  const [path, setPath] = useState("");
  const { value, error } = useRequest(() => imports.serverFolders(project, path || undefined), { key: path });
  if (!path && value?.folders.length === 0)
    return (
      <p class="muted">
        Recordings that are on the server need no upload, once its admin lists their folders in{" "}
        <code>ANNOTATOR_IMPORT_ROOTS</code>.
      </p>
    );
  return (
    <section aria-label="Folders on the server">
      <h2>Or pick a folder on the server</h2>
      <div class="tile">
        {path && (
          <div class="line">
            <IconButton
              icon={CornerLeftUp}
              repeats
              label="Up"
              onClick={() => (value ?? error) && setPath(value?.above ?? "")}
            />
            <strong class="spacer path">{path}</strong>
            <Button class="primary" onClick={() => onPick(path)}>
              Use this folder
            </Button>
          </div>
        )}
        <div class="folders">
          {value?.folders.map((folder) => (
            <Button key={folder} class="quiet" onClick={() => setPath(folder)}>
              <Folder /> {folder.slice(path.length).replace(path ? /^[/\\]/ : "", "")}
            </Button>
          ))}
          {value?.folders.length === 0 && <p class="muted">There are no more folders in this one.</p>}
        </div>
        <Failure error={error} />
      </div>
      <p class="muted">Its recordings are read where they lie, and must stay there.</p>
    </section>
  );
}
