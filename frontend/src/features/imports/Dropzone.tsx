import { FolderUp, Upload } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ChosenFile } from "../../api/uploads";
import { Button } from "../../ui/controls";

const isShown = ({ path }: ChosenFile) => !/(^|\/)\./.test(path);

async function filesUnder(entry: FileSystemEntry): Promise<ChosenFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: ChosenFile[][] = [];
  // A reader gives a hundred entries at a time, and then none.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

async function dropped(transfer: DataTransfer): Promise<ChosenFile[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

interface Props {
  onFiles: (files: ChosenFile[]) => void;
  onError: (error: unknown) => void;
  small?: boolean;
  children: ComponentChildren;
}

export function Dropzone({ onFiles, onError, small, children }: Props) {
  const [over, setOver] = useState(false);
  const [files, folder] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const take = (chosen: ChosenFile[]) =>
    chosen.some(isShown) ? onFiles(chosen.filter(isShown)) : onError(new Error("There are no files in that."));
  const picked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    take([...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    input.value = "";
  };
  return (
    <div
      class={`dropzone ${small ? "small" : ""} ${over ? "over" : ""}`}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        if (event.dataTransfer) dropped(event.dataTransfer).then(take, onError);
      }}
    >
      {children}
      <div class="line">
        <Button onClick={() => files.current?.click()}>
          <Upload /> Choose files
        </Button>
        <Button onClick={() => folder.current?.click()}>
          <FolderUp /> Choose a folder
        </Button>
      </div>
      <input ref={files} type="file" aria-label="Files" multiple hidden onChange={picked} />
      <input ref={folder} type="file" aria-label="Folder" hidden onChange={picked} {...{ webkitdirectory: true }} />
    </div>
  );
}
