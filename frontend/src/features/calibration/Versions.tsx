/** The tab with the way back: older versions, and the refit of labels with its undo. */

import { useState } from "preact/hooks";
import type { Server, Version } from "../../api/calibrating";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { count } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { GoingBack } from "./GoingBack";
import { needsRefit, SlideReport } from "./SlideReport";
import { changesBetween } from "./stores/changes";

interface RefittingProps {
  server: Server;
  version: number;
  /** A refit that moves the region or the ground adds a version, and so does undoing it. */
  onChanged: () => Promise<void>;
}

export function Refitting({ server, version, onChanged }: RefittingProps) {
  const { value, error, restart } = useRequest(server.refitState, { key: version });
  const { busy, failure, run } = useAction(restart);
  const act = (request: Promise<unknown>) => run(() => request.finally(onChanged));
  const last = value?.last;
  return (
    <section class="tile" aria-label="Labels">
      <h2>Labels</h2>
      {value ? <SlideReport slide={value.slide} /> : !error && <p class="muted">Looking at the labels…</p>}
      <Failure error={error ?? failure} />
      <div class="line">
        {value && needsRefit(value.slide) && (
          <Button key="refit" class="primary" disabled={busy} onClick={() => act(server.refit(version))}>
            Refit the labels
          </Button>
        )}
        {last && (
          <Button key="undo" disabled={busy} onClick={() => act(server.undoRefit(last.id, version))}>
            Undo the refit
          </Button>
        )}
      </div>
      {last && (
        <p class="muted">
          Undoing the refit to version {last.calibration} keeps the cameras, and whatever has been edited since.
        </p>
      )}
    </section>
  );
}

function summaryOf(version: Version, before: Version | undefined): string {
  if (!before) return "As imported";
  if (version.restores) return `Went back to version ${version.restores}`;
  const changes = changesBetween(before, version);
  return changes ? `${version.refit ? "A refit moved" : "Changed"} ${changes}` : "The same site";
}

interface Props extends Omit<RefittingProps, "version"> {
  versions: readonly Version[];
  current: Version;
}

export function Versions({ server, versions, current, onChanged }: Props) {
  const [earlier, setEarlier] = useState<Version | null>(null);
  const onClose = () => setEarlier(null);
  const rows = versions.map((each, index) => {
    const { version, cameras, created } = each;
    const unplaced = cameras.filter(({ R }) => !R).length;
    return (
      <div key={version} class="line">
        <strong>Version {version}</strong>
        <span class="muted spacer" title={new Date(created).toLocaleString()}>
          {summaryOf(each, versions[index - 1])}
          {unplaced > 0 && `; ${count(unplaced, "camera")} without a pose`}
        </span>
        {version === current.version ? (
          <span class="badge verified">in use</span>
        ) : (
          unplaced < cameras.length && <Button onClick={() => setEarlier(each)}>Go back to version {version}</Button>
        )}
      </div>
    );
  });
  return (
    <div class="column">
      <Refitting version={current.version} {...{ server, onChanged }} />
      <section class="tile versions" aria-label="Versions">
        {rows.reverse()}
      </section>
      {earlier && <GoingBack onSaved={() => onChanged().then(onClose)} {...{ server, earlier, onClose }} />}
    </div>
  );
}
