/** The tab in which cameras are solved from marks. */

import { MapPin, MoveUp, PersonStanding, Slash } from "lucide-preact";
import { useState } from "preact/hooks";
import type { AnyCamera, Server, StoredMarks } from "../../api/calibrating";
import type { Clock } from "../../api/imports";
import { gridStep } from "../../editor/canvas/backdrop";
import { clamp, rectangle } from "../../geometry/points";
import { Button, IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Check } from "../../ui/fields";
import { FileButton } from "../../ui/FileButton";
import { count } from "../../ui/format";
import { useListener } from "../../ui/use-listener";
import { Scrubber } from "../imports/View";
import { TRAVELS } from "../review/ReviewScreen";
import { CameraCard } from "./CameraCard";
import { CameraSheet } from "./CameraSheet";
import { CloudSheet, PlanSheet } from "./ReferenceSheets";
import { Selection } from "./Selection";
import { allOf, isLine, kindOf, KINDS, nameOf, withMark, without, type Kind } from "./stores/marks";
import type { Worksheet } from "./stores/worksheet";

const ICONS = { floor: MapPin, raised: MoveUp, person: PersonStanding, line: Slash };
const REFERENCES = {
  plan: { name: "floor plan", accept: "image/*" },
  cloud: { name: "point cloud", accept: ".txt,.bin,.json" },
} as const;

const referencesOf = (stored: StoredMarks) => ({
  plan: { exists: stored.has_plan, version: stored.plan_version },
  cloud: { exists: stored.has_cloud, version: stored.cloud_version },
});

interface Props {
  sequence: number;
  server: Server;
  sheet: Worksheet;
  stored: StoredMarks;
  cameras: readonly AnyCamera[];
  clocks: readonly (Clock | null)[];
  onReview: (cameras: AnyCamera[], base: number) => Promise<void>;
  /** It stays mounted behind the other tabs, and so keeps its zoom. */
  hidden: boolean;
}

function useKeys(sheet: Worksheet): void {
  useListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, select");
    if (typing || document.querySelector("dialog, .marking[hidden]")) return;
    const [key, selected] = [event.key.toLowerCase(), sheet.selected.value];
    if (event.ctrlKey || event.metaKey) {
      if (key === "z") sheet.travel(event.shiftKey ? "redo" : "undo");
    } else if (key === "escape") sheet.select(null);
    else if (key === "n") sheet.begin(selected ? kindOf(selected) : "floor");
    else if (key === "delete" && selected && !event.repeat) sheet.change(without(sheet.marks.value, selected.id));
  });
}

export function Marking({ sequence, server, sheet, stored, cameras, clocks, onReview, hidden }: Props) {
  useKeys(sheet);
  const [gridShown, setGridShown] = useState(true);
  const [references, setReferences] = useState(referencesOf(stored));
  const [marks, selected, { solution, error }] = [sheet.marks.value, sheet.selected.value, sheet.solved.value];
  const { unsaved, refusal, conflicts, trouble } = sheet.sync;

  const spans = clocks.flatMap((clock, index) => {
    const offset = cameras[index]?.time_offset ?? 0;
    return clock ? { from: clock.first_s + offset, to: clock.last_s + offset, period: clock.period_s } : [];
  });
  const [starts, period] = [spans.map(({ from }) => from), Math.min(...spans.map((span) => span.period))];
  const [first, last] = [Math.min(...starts), Math.max(...spans.map(({ to }) => to))];
  const time = spans.length > 0 ? clamp(sheet.time.value ?? Math.max(...starts), first, last) : 0;

  const setReference = async (kind: "plan" | "cloud", file: File, onProgress: (share: number) => void) => {
    // After a conflict too: the page then shows the other one, and choosing the file again replaces that.
    const show = async () => setReferences(referencesOf(await server.marks()));
    await server.setReference(kind, references[kind].version, file, onProgress).finally(show);
    // What was clicked in the old one means nothing in the new.
    const stale = sheet.marks.value.points.filter((point) => point[kind]).map((point) => ({ ...point, [kind]: null }));
    if (stale.length > 0) sheet.change(stale.reduce(withMark, sheet.marks.value));
  };
  const verdicts = solution?.verdicts ?? [];
  const wrong = new Set(
    verdicts.flatMap(({ points, lines }) =>
      [...points, ...lines].filter((each) => each.wrong).map((each) => ("line" in each ? each.line : each.point)),
    ),
  );
  const solved = verdicts.filter((verdict) => verdict.solved).length;
  const sheets = cameras.length + Number(references.plan.exists) + Number(references.cloud.exists);
  const columns = Math.min(Math.ceil(Math.sqrt(sheets)), 4);
  return (
    <div class="marking" hidden={hidden}>
      <div class="line">
        <span class="muted">New</span>
        {(Object.keys(KINDS) as Kind[]).map((kind) => {
          const Icon = ICONS[kind];
          const pressed = selected !== null && kindOf(selected) === kind;
          return (
            <Button key={kind} aria-pressed={pressed} title="N begins another" onClick={() => sheet.begin(kind)}>
              <Icon /> {KINDS[kind]}
            </Button>
          );
        })}
        {TRAVELS.map(({ direction, name, Icon }) => (
          <IconButton
            key={name}
            icon={Icon}
            label={name}
            repeats
            disabled={!sheet.history.next(direction)}
            onClick={() => sheet.travel(direction)}
          />
        ))}
        {spans.length > 0 && (
          <Scrubber
            name="all views"
            {...{ first, last, time }}
            onTime={(to) => (sheet.time.value = to)}
            onStep={(step) => (sheet.time.value = time + step * period)}
          />
        )}
        <Check
          label={solution?.ground ? `${gridStep(rectangle(solution.ground))} m grid` : "Grid"}
          checked={gridShown}
          onChange={setGridShown}
        />
      </div>
      <div class="sheets" style={{ "--columns": columns }}>
        {cameras.map((camera, index) => (
          <CameraSheet
            key={camera.name}
            {...{ sequence, sheet, time }}
            camera={solution?.cameras[index] ?? camera}
            clock={clocks[index] ?? null}
            verdict={verdicts[index]}
            ground={gridShown ? solution?.ground : null}
          />
        ))}
        {references.plan.exists && <PlanSheet key={`plan ${references.plan.version}`} {...{ server, sheet }} />}
        {references.cloud.exists && <CloudSheet key={`cloud ${references.cloud.version}`} {...{ server, sheet }} />}
      </div>
      <aside>
        <Selection sheet={sheet} />
        {allOf(marks).length > 0 && (
          <section class="tile chips" aria-label="Marks">
            {allOf(marks).map((mark) => {
              const Icon = ICONS[kindOf(mark)];
              return (
                <Button
                  key={mark.id}
                  class={wrong.has(mark.id) ? "wrong" : ""}
                  aria-label={nameOf(mark)}
                  aria-pressed={mark.id === selected?.id}
                  title={isLine(mark) ? mark.camera : Object.keys(mark.pixels).join(", ")}
                  onClick={() => sheet.select(mark)}
                >
                  <Icon /> {mark.id}
                </Button>
              );
            })}
          </section>
        )}
        <section class="tile" aria-label="Cameras">
          {cameras.map((camera, index) => (
            <CameraCard
              key={camera.name}
              {...{ server, sheet, cameras, camera }}
              stated={clocks[index]?.pixel_aspect}
              solved={solution?.cameras[index]}
              verdict={verdicts[index]}
            />
          ))}
        </section>
        <section class="tile" aria-label="References">
          {(["plan", "cloud"] as const).map((kind) => (
            <FileButton
              key={kind}
              label={`${references[kind].exists ? "Replace the" : "Add a"} ${REFERENCES[kind].name}`}
              accept={REFERENCES[kind].accept}
              send={(file, onProgress) => setReference(kind, file, onProgress)}
            />
          ))}
          <p class="muted">A picture of the plan, COLMAP's points3D file, or OpenSfM's reconstruction.json.</p>
        </section>
      </aside>
      <footer class="line">
        <div class="spacer">
          <p role="status" class={solution?.obstacle ? "caution" : ""}>
            {solution?.obstacle ?? `${solved} of ${count(cameras.length, "camera")} solved.`}{" "}
            {wrong.size > 0 && (
              <span class="error">
                {count(wrong.size, "mark")} in red{" "}
                {wrong.size > 1 ? "fit nothing and count" : "fits nothing and counts"} for little.
              </span>
            )}{" "}
            {solution?.doubts.map((doubt) => (
              <span key={doubt} class="caution">
                Check {doubt}{" "}
              </span>
            ))}
          </p>
          <Failure error={refusal.value ?? trouble.value?.detail ?? error} />
        </div>
        {error !== undefined && <Button onClick={() => sheet.solveAgain()}>Solve again</Button>}
        {refusal.value &&
          (["mine", "theirs"] as const).map((keep) => (
            <Button key={keep} onClick={() => sheet.settle(keep)}>
              {conflicts.value ? `Keep ${keep}` : keep === "mine" ? "Save again" : "Back to the saved marks"}
            </Button>
          ))}
        <span class="muted">
          {sheet.solving.value && "Solving… "}
          {unsaved.value ? "Marks not saved yet" : "Marks saved"}
        </span>
        <Button
          class="primary"
          disabled={solved === 0 || sheet.solving.value}
          onClick={() => solution && onReview(solution.cameras, solution.calibration)}
        >
          Review and save
        </Button>
      </footer>
    </div>
  );
}
