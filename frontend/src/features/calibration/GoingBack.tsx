/** Before going back to a version: what comes back, and what becomes of the work that was done since. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import type { Server, Slide, Version } from "../../api/calibrating";
import { statusOf } from "../../api/errors";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { count } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { centimetres } from "./SlideReport";
import { changesBetween } from "./stores/changes";

interface Props {
  server: Server;
  earlier: Version;
  onSaved: () => Promise<void>;
  onClose: () => void;
}

export function GoingBack({ server, earlier, onSaved, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const id = useMemo(() => uuid(), []);
  const [conflicts, setConflicts] = useState(0);
  const [labels, setLabels] = useState(true);
  const { busy, failure, run } = useAction();
  const { value, error } = useRequest(
    async () => ({ newest: (await server.versions()).at(-1), slide: await server.slideBack(earlier.version) }),
    { key: conflicts },
  );
  const { newest, slide } = value ?? {};
  const goBack = () =>
    run(async () => {
      try {
        await server.goBack({ id, version: earlier.version, base: newest?.version, labels });
        await onSaved();
      } catch (refusal) {
        if (statusOf(refusal) === 409) setConflicts(conflicts + 1);
        throw refusal;
      }
    });
  return (
    <dialog ref={dialog} aria-label={`Go back to version ${earlier.version}`} onCancel={onClose}>
      <h2>Go back to version {earlier.version}</h2>
      {newest && slide ? (
        <>
          <p>
            It changes {changesBetween(newest, earlier) || "nothing of the site"}. You can return to version{" "}
            {newest.version} at any time.
          </p>
          <Labels slide={slide} />
          {slide.keyframes > 0 && (
            <label class="check">
              <input type="checkbox" checked={labels} onChange={() => setLabels(!labels)} />
              Take the labels back too
            </label>
          )}
        </>
      ) : (
        !error && <p class="muted">Looking at the labels…</p>
      )}
      <Failure error={error ?? failure} />
      <div class="buttons">
        <Button disabled={busy} onClick={onClose}>
          Cancel
        </Button>
        <Button class="primary" disabled={!newest || busy} onClick={goBack}>
          {newest ? `Save as version ${newest.version + 1}` : "Save"}
        </Button>
      </div>
    </dialog>
  );
}

function Labels({ slide }: { slide: Slide }) {
  const { keyframes, exact, most_m } = slide;
  return (
    <>
      {keyframes === 0 && <p class="muted">No label moves.</p>}
      {exact > 0 && <p>{count(exact, "keyframe")} will be exactly as before.</p>}
      {keyframes > exact && (
        <p class="advice">
          {count(keyframes - exact, "keyframe")} placed or moved since will be kept, and refitted to that version.
        </p>
      )}
      {keyframes > 0 && <p class="muted">Labels move by up to {centimetres(most_m)}.</p>}
    </>
  );
}
