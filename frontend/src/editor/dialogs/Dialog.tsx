import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../../ui/controls";
import type { Workspace } from "../stores/workspace";

interface Props {
  workspace: Workspace;
  title: string;
  kind?: "wide" | "palette";
  children: ComponentChildren;
}

export function Dialog({ workspace, title, kind, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => (workspace.dialog.value = null);
  return (
    <dialog ref={element} class={kind} aria-label={title} onCancel={close}>
      <h2>{title}</h2>
      {children}
      <IconButton icon={X} label="Close" class="close" onClick={close} />
    </dialog>
  );
}
