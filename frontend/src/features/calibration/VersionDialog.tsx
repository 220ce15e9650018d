import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { statusOf } from "../../api/errors";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useAction } from "../../ui/use-action";
import type { Request } from "../../ui/use-request";

interface Props {
  title: string;
  /** The version that the new one follows. */
  base: number | undefined;
  /** Of what saving would do. It is read anew when somebody else has saved first. */
  preview: Request<unknown> & { restart: () => void };
  save: () => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

/** Asks before the calibration gets another version. */
export function VersionDialog({ title, base, preview, save, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const { busy, failure, run } = useAction();
  const attempt = () =>
    save().catch((refusal: unknown) => {
      if (statusOf(refusal) === 409) preview.restart();
      throw refusal;
    });
  return (
    <dialog ref={dialog} class="version-dialog" aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      {children}
      {!(preview.value ?? preview.error) && <p class="muted">Looking at the labels…</p>}
      <Failure error={preview.error ?? failure} />
      <div class="buttons">
        <Button disabled={busy} onClick={onClose}>
          Cancel
        </Button>
        <Button class="primary" disabled={!preview.value || busy} onClick={() => run(attempt)}>
          {base === undefined ? "Save" : `Save as version ${base + 1}`}
        </Button>
      </div>
    </dialog>
  );
}
