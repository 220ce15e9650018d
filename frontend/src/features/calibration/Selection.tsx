/** The selected mark: what to click next, its measurements, and how well each of its clicks fits. */

import { Trash2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Line, Point } from "../../api/calibrating";
import { IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { optionsOf, Select } from "../../ui/fields";
import { NumberField } from "../../ui/NumberField";
import { isBlank, isLine, kindOf, nameOf, withLength, without, type Kind } from "./stores/marks";
import type { Worksheet } from "./stores/worksheet";

const HINTS: Record<Kind, string> = {
  floor: "Click this spot of the floor in every view that shows it.",
  raised: "Click this spot in two or more views, or in one and give its coordinates.",
  person: "In every view, at one moment, click the floor between their feet and then the top of their head.",
  line: "Click three or more spots along something straight, in one view. Two will do if it has a direction.",
};
const DIRECTIONS: Record<Line["direction"], string> = {
  any: "Any",
  upright: "Upright",
  along: "Level, along the tiles",
  across: "Level, across the tiles",
};

export function Selection({ sheet }: { sheet: Worksheet }) {
  const mark = sheet.selected.value;
  if (!mark) {
    return (
      <section class="tile" aria-label="Selected mark">
        <p>Click four or more floor points in every view, and give one measured length or their coordinates.</p>
        <p class="muted">
          People and straight lines fix the lenses. Scroll to zoom, drag to pan or to move a mark, and right-click a
          mark to take it back.
        </p>
      </section>
    );
  }
  return (
    <section class="tile" aria-label="Selected mark">
      <header>
        <h2 class="spacer">{nameOf(mark)}</h2>
        <IconButton
          icon={Trash2}
          class="danger"
          label="Delete this mark"
          disabled={isBlank(mark)}
          onClick={() => sheet.change(without(sheet.marks.value, mark.id))}
        />
      </header>
      <p class="muted">{HINTS[kindOf(mark)]}</p>
      {isLine(mark) ? (
        <Select
          label="Direction"
          options={optionsOf(DIRECTIONS)}
          value={mark.direction}
          onChange={(direction) => sheet.put({ ...mark, direction })}
        />
      ) : (
        <Measurements key={mark.id} sheet={sheet} point={mark} />
      )}
    </section>
  );
}

function Clear({ what, onClick }: { what: string; onClick: () => void }) {
  return <IconButton icon={X} label={`Remove ${what}`} onClick={onClick} />;
}

function Measurements({ sheet, point }: { sheet: Worksheet; point: Point }) {
  const [marks, { solution }] = [sheet.marks.value, sheet.solved.value];
  const [other, setOther] = useState<number | null>(null);
  const [refusal, setRefusal] = useState("");
  const between = (low: number, high: number, commit: (value: number) => void) => (value: number) => {
    const fits = value >= low && value <= high;
    setRefusal(fits ? "" : `That takes a number of metres from ${low} to ${high}.`);
    if (fits) commit(value);
  };
  const others = marks.points.filter(({ id }) => id !== point.id);
  const end = other ?? others.filter(({ id }) => id < point.id).at(-1)?.id ?? others[0]?.id;
  const measure = (to: number, metres: number | null) => sheet.change(withLength(marks, point.id, to, metres));
  const setAxis = (axis: number, value: number) =>
    sheet.put({ ...point, world: (point.world ?? [0, 0, 0]).map((old, index) => (index === axis ? value : old)) });
  const position = solution?.positions[point.id];
  return (
    <>
      {Object.keys(point.pixels).map((camera) => {
        const verdict = solution?.verdicts[solution.cameras.findIndex(({ name }) => name === camera)];
        const own = verdict?.points.filter((each) => each.point === point.id) ?? [];
        const misses = own.map(({ miss_px }) => (miss_px === null ? "behind it" : `${miss_px.toFixed(1)} px`));
        return (
          <div key={camera} class="line fact">
            <span class="spacer">{camera}</span>
            <span class={own.some(({ wrong }) => wrong) ? "error" : "muted"}>{misses.join(", head ")}</span>
            <Clear what={`from ${camera}`} onClick={() => sheet.place(point, camera, "pixels", null)} />
          </div>
        );
      })}
      {position && !point.world && (
        <p class="muted">At {position.map((each) => (Math.round(each * 100) / 100).toFixed(2)).join(", ")} m</p>
      )}
      {!(point.plan ?? point.cloud) && (
        <div class="fields" title="Its coordinates in metres, if you know them">
          {["x", "y", "z"].slice(0, point.kind === "raised" ? 3 : 2).map((label, axis) => (
            <NumberField
              key={label}
              label={label}
              value={point.world?.[axis] ?? null}
              decimals={3}
              onCommit={between(-1e7, 1e7, (value) => setAxis(axis, value))}
            />
          ))}
          {point.world && <Clear what="the coordinates" onClick={() => sheet.put({ ...point, world: null })} />}
        </div>
      )}
      {point.kind === "person" && (
        <div class="fields">
          <NumberField
            label="Height in metres"
            value={point.height}
            decimals={2}
            onCommit={between(0.3, 3, (height) => sheet.put({ ...point, height }))}
          />
          {point.height && <Clear what="the height" onClick={() => sheet.put({ ...point, height: null })} />}
        </div>
      )}
      {marks.lengths
        .filter((length) => length.start === point.id || length.end === point.id)
        .map((length) => ({ to: length.start + length.end - point.id, metres: length.metres }))
        .map(({ to, metres }) => (
          <div key={to} class="line fact">
            <span class="spacer">
              {metres} m to point {to}
            </span>
            <Clear what={`the length to point ${to}`} onClick={() => measure(to, null)} />
          </div>
        ))}
      {end !== undefined && !isBlank(point) && (
        <div class="fields">
          <NumberField
            label="Measured metres"
            value={null}
            decimals={3}
            onCommit={between(0.01, 10_000, (metres) => measure(end, metres))}
          />
          <Select label="to" options={others.map((each) => [each.id, nameOf(each)])} value={end} onChange={setOther} />
        </div>
      )}
      <Failure error={refusal} />
    </>
  );
}
