/** The page on which a curator says what people stand on, where they are labelled, and what each camera ignores. */

import { EyeOff, Pentagon, Trash2, Undo2 } from "lucide-preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { calibrating, type Server } from "../../api/calibrating";
import { api, groundOf } from "../../api/client";
import { statusOf } from "../../api/errors";
import { setup } from "../../api/imports";
import type { Terrain } from "../../api/types";
import { rectangle } from "../../geometry/points";
import { Button, IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Check } from "../../ui/fields";
import { count } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { useAction } from "../../ui/use-action";
import { readDraft, writeDraft } from "../../ui/use-draft";
import { useListener } from "../../ui/use-listener";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { centimetres } from "../calibration/SlideReport";
import { Refitting } from "../calibration/Versions";
import { Scrubber } from "../imports/View";
import { GroundTile, type Trial } from "./GroundTile";
import { Pictures } from "./Pictures";
import { Drawing, nameOf, type Sketch } from "./stores/drawing";

const HINTS = {
  region: "Click its corners on the map or on the ground in any view. Enter, or a click on the first, closes it.",
  ignored: "Click round a mirror, a poster or a window in one view. Enter, or a click on the first corner, closes it.",
  idle: "Drag a corner to move it, or the middle of a side to add one. Right-click removes a corner. Scroll to zoom.",
};

/** What has been entered and not saved, and the version that it was begun on. */
interface Draft {
  readonly base: number;
  readonly sketch?: Sketch;
  readonly terrain?: Terrain;
  readonly trial?: Trial;
}

const draftName = (sequence: number) => `site ${sequence}`;

async function opened(id: number, server: Server) {
  const [sequence, { preview }, site] = await Promise.all([api.sequence(id), setup.get(id), server.site()]);
  const draft = readDraft(draftName(id)) as Draft | undefined;
  const [stored, terrain] = [{ terrain: site.ground, ground: sequence.surface }, draft?.terrain];
  // The server clears away a mesh that was never saved.
  const shown = terrain
    ? await groundOf(id, terrain).then(
        (ground) => ({ terrain, ground }),
        () => stored,
      )
    : stored;
  return { sequence, site, draft, shown, clocks: preview.views.map(({ clock }) => clock) };
}

type Opened = Awaited<ReturnType<typeof opened>>;

export function SitePage({ id }: { id: number }) {
  const server = useMemo(() => calibrating(id), [id]);
  const [{ loads, saved }, setLoads] = useState({ loads: 0, saved: false });
  const { value, error } = useRequest(() => opened(id, server), { key: loads });
  if (!value) return <Waiting error={error} what="sequence" />;
  const reload = (afterSaving: boolean) => setLoads({ loads: loads + 1, saved: afterSaving });
  return (
    <Shell title="Ground and region of" sequence={value.sequence}>
      <SiteEditor key={loads} {...value} {...{ server, saved, reload }} />
    </Shell>
  );
}

interface Props extends Opened {
  server: Server;
  saved: boolean;
  reload: (afterSaving: boolean) => void;
}

function useKeys(drawing: Drawing): void {
  useListener("keydown", (event) => {
    if (event.target instanceof Element && event.target.matches("input:not([type=range]), select")) return;
    if (event.key === "Enter" && drawing.open.value) drawing.finish();
    else if (event.key === "Escape") drawing.open.value = null;
    else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) drawing.undo();
    else return;
    event.preventDefault();
  });
}

function SiteEditor({ sequence, server, site, clocks, draft, shown, saved, reload }: Props) {
  const drawing = useMemo(() => new Drawing(site, draft?.sketch), [site]);
  const [{ terrain, ground }, setShown] = useState(shown);
  const [trial, onTrial] = useState(draft?.trial);
  const { times } = sequence.frames;
  const [first, last] = [times[0] ?? 0, times.at(-1) ?? 0];
  const [time, setTime] = useState(first);
  const [gridShown, setGridShown] = useState(true);
  const [refusal, setRefusal] = useState<{ why: string; open: unknown } | null>(null);
  const { busy, failure, run } = useAction();
  const [open, crossed, regrounded] = [drawing.open.value, drawing.crossed.value, terrain.key !== site.ground.key];
  const unsaved = regrounded || drawing.changed.value;
  useKeys(drawing);
  const [sketch, base] = [drawing.sketch, draft?.base ?? site.calibration];
  const entered = Boolean(sketch ?? (regrounded || trial?.question));
  const kept: Draft | undefined = entered ? { base, sketch, trial, ...(regrounded && { terrain }) } : undefined;
  useLayoutEffect(() => writeDraft(draftName(sequence.id), kept), [JSON.stringify(kept)]);
  const startAfresh = (afterSaving: boolean) => {
    writeDraft(draftName(sequence.id), undefined);
    reload(afterSaving);
  };
  const { value: slide } = useRequest(() => (regrounded ? server.groundSlide(terrain.key) : null), {
    key: terrain.key,
  });

  const onShow = async (next: Terrain) => setShown({ terrain: next, ground: await groundOf(sequence.id, next) });
  const save = () =>
    run(async () => {
      const body = { calibration: site.calibration, ground: terrain.key, ground_name: terrain.name, ...drawing.stored };
      try {
        await server.saveSite(body);
        startAfresh(true);
      } catch (refused) {
        if (statusOf(refused) !== 409) throw refused;
        reload(false);
      }
    });
  const afterRefit = async () => {
    if ((await server.site()).calibration !== site.calibration) reload(false);
  };
  const problem =
    (refusal?.open === open && refusal.why) || (crossed && `Two sides of ${nameOf(crossed)} cross. Move a corner.`);
  const shapes = drawing.shapes.value;
  return (
    <div class="calibrating">
      <div class="line">
        <p class="spacer news" role="status">
          {saved && !unsaved && `Saved as version ${site.calibration}. Runs from now on use it.`}
        </p>
        {entered && <Button onClick={() => startAfresh(false)}>Discard my changes</Button>}
        <a class="button" href={`/sequences/${sequence.id}/setup/`}>
          Setup
        </a>
        <a class="button" href={`/sequences/${sequence.id}/`}>
          Open the editor
        </a>
        <Button class="primary" disabled={!unsaved || busy || Boolean(open?.shape ?? crossed)} onClick={save}>
          Save as version {site.calibration + 1}
        </Button>
      </div>
      <div class="marking">
        <div class="line">
          <span class="muted">Draw</span>
          <Button aria-pressed={open?.kind === "region"} onClick={() => drawing.begin("region")}>
            <Pentagon /> Labelled region
          </Button>
          <Button aria-pressed={open?.kind === "ignored"} onClick={() => drawing.begin("ignored")}>
            <EyeOff /> Ignored area
          </Button>
          <IconButton
            icon={Undo2}
            label="Undo"
            repeats
            disabled={!drawing.changed.value && !open?.shape}
            onClick={() => drawing.undo()}
          />
          <Scrubber
            name="all views"
            {...{ first, last, time }}
            onTime={setTime}
            onStep={(step) => setTime(times[times.findLastIndex((each) => each <= time) + step] ?? time)}
          />
          <Check label="Grid" checked={gridShown} onChange={setGridShown} />
        </div>
        <Pictures
          seen={rectangle(site.map)}
          onRefused={(why) => setRefusal({ why, open })}
          {...{ sequence, clocks, ground, drawing, time, gridShown }}
        />
        <aside>
          {entered && base !== site.calibration && (
            <p class="caution" role="alert">
              Your changes are not saved: version {site.calibration} was saved since you began. They are shown on top of
              it. Check them and save again, or discard them.
            </p>
          )}
          <Failure error={failure} />
          <GroundTile shown={terrain} {...{ server, site, onShow, trial, onTrial }} />
          {regrounded ? (
            <section class="tile" aria-label="Labels">
              <h2>Labels</h2>
              <p class="muted">
                Saving moves no keyframe, but between keyframes cuboids follow the new ground.{" "}
                {Boolean(slide?.most_m) &&
                  slide &&
                  `A refit, which you can ask for afterwards and undo, would move ${count(slide.keyframes, "keyframe")} by up to ${centimetres(slide.most_m)}.`}
              </p>
            </section>
          ) : (
            <Refitting server={server} version={site.calibration} onChanged={afterRefit} />
          )}
          <section class="tile" aria-label="Areas">
            <h2>Areas</h2>
            {shapes.every(({ camera }) => camera !== null) && <p class="muted">Objects are labelled everywhere.</p>}
            {shapes.map((shape, index) => (
              <div key={index} class="line">
                <span class="spacer">{shape.camera === null ? "Labelled region" : `Ignored in ${shape.camera}`}</span>
                <span class="muted">{count(shape.corners.length, "corner")}</span>
                <IconButton icon={Trash2} label={`Remove ${nameOf(shape)}`} onClick={() => drawing.remove(shape)} />
              </div>
            ))}
          </section>
        </aside>
        <footer class="line">
          <p class={problem ? "caution" : "muted"}>{problem ? problem : HINTS[open?.kind ?? "idle"]}</p>
        </footer>
      </div>
    </div>
  );
}
