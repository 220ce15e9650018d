/** The tab with the way back: older versions, and the refit of labels with its undo. */

import { useState } from "preact/hooks";
import type { AnyCamera, Server, Version } from "../../api/calibrating";
import { Button } from "../../ui/controls";
import { count } from "../../views/format";
import { useRequest } from "../../views/use-request";
import { Failure } from "../imports/Failure";
import { SlideReport } from "./Adoption";

interface Props {
  server: Server;
  versions: readonly Version[];
  current: Version;
  onReview: (cameras: AnyCamera[]) => void;
}

export function Refitting({ server, version }: { server: Server; version: number }) {
  const [{ deeds, busy, failure }, setState] = useState({ deeds: 0, busy: false, failure: null as unknown });
  const { value, error } = useRequest(server.refitState, String(deeds));
  const act = (deed: Promise<unknown>) => {
    const done = (refusal: unknown) => setState({ deeds: deeds + 1, busy: false, failure: refusal });
    setState({ deeds, busy: true, failure: null });
    deed.then(() => done(null), done);
  };
  return (
    <section class="tile" aria-label="Labels">
      <h2>Labels</h2>
      {value?.slide.keyframes ? (
        <SlideReport slide={value.slide} />
      ) : (
        <p class="muted">{value ? "No accepted or verified label needs a refit." : "Looking at the labels…"}</p>
      )}
      <Failure error={error ?? failure} />
      <div class="line">
        {Boolean(value?.slide.keyframes) && (
          <Button class="primary" disabled={busy} onClick={() => act(server.refit(version))}>
            Refit the labels
          </Button>
        )}
        {value && value.undoable.length > 0 && (
          <Button disabled={busy} onClick={() => act(server.undo(value.undoable, value.revision))}>
            Undo the refit
          </Button>
        )}
      </div>
    </section>
  );
}

export function Versions({ server, versions, current, onReview }: Props) {
  return (
    <div class="column">
      <Refitting server={server} version={current.version} />
      <section class="tile" aria-label="Versions">
        {[...versions].reverse().map(({ version, cameras }) => {
          const unplaced = cameras.filter(({ R }) => !R).length;
          return (
            <div key={version} class="line">
              <strong class="spacer">Version {version}</strong>
              {unplaced > 0 && <span class="muted">{count(unplaced, "camera")} without a pose</span>}
              {version === current.version ? (
                <span class="badge verified">in use</span>
              ) : (
                unplaced === 0 && <Button onClick={() => onReview(cameras)}>Go back to version {version}</Button>
              )}
            </div>
          );
        })}
      </section>
    </div>
  );
}
