/** Before going back to a version: what comes back, and what becomes of the work that was done since. */

import { useMemo, useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import type { Server, Slide, Version } from "../../api/calibrating";
import { Check } from "../../ui/fields";
import { count } from "../../ui/format";
import { useRequest } from "../../ui/use-request";
import { centimetres } from "./SlideReport";
import { changesBetween } from "./stores/changes";
import { VersionDialog } from "./VersionDialog";

interface Props {
  server: Server;
  earlier: Version;
  onSaved: () => Promise<void>;
  onClose: () => void;
}

export function GoingBack({ server, earlier, onSaved, onClose }: Props) {
  const id = useMemo(() => uuid(), []);
  const [labels, setLabels] = useState(true);
  const preview = useRequest(async () => ({
    newest: (await server.versions()).at(-1),
    slide: await server.slideBack(earlier.version),
  }));
  const { newest, slide } = preview.value ?? {};
  const [title, base] = [`Go back to version ${earlier.version}`, newest?.version];
  const save = () => server.goBack({ id, version: earlier.version, base, labels }).then(onSaved);
  return (
    <VersionDialog {...{ title, base, preview, save, onClose }}>
      {newest && slide && (
        <>
          <p>
            It changes {changesBetween(newest, earlier) || "nothing of the site"}. You can return to version{" "}
            {newest.version} at any time.
          </p>
          <Labels slide={slide} />
          {slide.keyframes > 0 && <Check label="Take the labels back too" checked={labels} onChange={setLabels} />}
        </>
      )}
    </VersionDialog>
  );
}

function Labels({ slide }: { slide: Slide }) {
  const { keyframes, exact, most_m } = slide;
  return (
    <>
      {keyframes === 0 && <p class="muted">No label moves.</p>}
      {exact > 0 && <p>{count(exact, "keyframe")} will be exactly as before.</p>}
      {keyframes > exact && (
        <p class="caution">
          {count(keyframes - exact, "keyframe")} placed or moved since will be kept, and refitted to that version.
        </p>
      )}
      {keyframes > 0 && <p class="muted">Labels move by up to {centimetres(most_m)}.</p>}
    </>
  );
}
