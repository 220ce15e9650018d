import { useComputed, useSignal, type ReadonlySignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { meets, within } from "../../geometry/clock";
import { clamp } from "../../geometry/points";
import { numberOf, spanOf, type Track } from "../../sync/track";
import { colleagues } from "../../ui/Colleagues";
import { GLOSSARY } from "../../ui/glossary";
import { useSize } from "../../ui/use-size";
import type { Workspace } from "../stores/workspace";
import { AttributeLanes } from "./AttributeLanes";
import { Named } from "./Identity";
import { across, Lane, percent } from "./Lane";

/** As in styles/timeline.css. */
const ROW_PX = 20;
const FEW_ROWS = 4;

/** The scrubber, with a row under it for each track. A press anywhere in it goes to that frame. */
export function Timeline({ workspace }: { workspace: Workspace }) {
  const { editor, timeline, marks, scope } = workspace;
  const axis = useRef<HTMLDivElement>(null);
  const marking = useRef<number | null>(null);
  const frameUnder = ({ clientX }: MouseEvent) => {
    const { left = 0, width = 1 } = axis.current?.getBoundingClientRect() ?? {};
    return timeline.frameAt((clientX - left) / width);
  };
  const scrub = (event: PointerEvent) => {
    const element = event.currentTarget as HTMLElement;
    const frame = frameUnder(event);
    if (event.type === "pointerdown") {
      if (!(event.target instanceof Element && event.target.closest(".lane, .ruler"))) return;
      element.setPointerCapture(event.pointerId);
      marking.current = event.shiftKey ? frame : null;
    }
    if (!element.hasPointerCapture(event.pointerId)) return;
    if (marking.current === null) editor.playhead.goTo(frame);
    else if (frame !== marking.current) marks.value = { from: marking.current, to: frame };
  };
  const onWheel = (event: WheelEvent) => {
    const onRuler = event.target instanceof Element && event.target.closest(".ruler");
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      timeline.pan((event.deltaX || event.deltaY) / 1000);
    else if (onRuler || event.ctrlKey || event.metaKey) timeline.zoom(Math.exp(-event.deltaY / 300), frameUnder(event));
    else return;
    event.preventDefault();
  };
  return (
    <div
      class={workspace.hasClasses.value ? "timeline with-classes" : "timeline"}
      role="group"
      aria-label="Timeline"
      onPointerDown={scrub}
      onPointerMove={scrub}
      onWheel={onWheel}
    >
      <Ruler workspace={workspace} />
      <Rows workspace={workspace} />
      <AttributeLanes workspace={workspace} />
      <div class="axis" ref={axis}>
        {scope.value && <div class="team-scope" style={across(timeline, scope.value)} />}
        <Stretch workspace={workspace} />
        <Visits workspace={workspace} />
        <Needle workspace={workspace} />
      </div>
    </div>
  );
}

function Needle({ workspace: { editor, timeline } }: { workspace: Workspace }) {
  return <div class="needle" style={{ translate: percent(timeline.shareOf(editor.playhead.wanted.value, 0.5)) }} />;
}

function Visits({ workspace: { timeline } }: { workspace: Workspace }) {
  return colleagues().map(({ username, frame }) => (
    <div key={`${frame} ${username}`} class="visit" style={{ left: percent(timeline.shareOf(frame, 0.5)) }}>
      {username}
    </div>
  ));
}

function Stretch({ workspace: { stretch, timeline } }: { workspace: Workspace }) {
  return stretch.value && <div class="stretch" style={across(timeline, stretch.value)} />;
}

function Ruler({ workspace: { editor, timeline } }: { workspace: Workspace }) {
  const [first, last] = [timeline.frameAt(0), timeline.frameAt(1)];
  const rough = Math.max((last - first) / 12, 1);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
  const marks = new Set<number>();
  for (let frame = Math.ceil(first / step) * step; frame <= last; frame += step) marks.add(editor.clock.step(frame, 0));
  const at = (frame: number) => ({ left: percent(timeline.shareOf(frame, 0.5)) });
  return (
    <div class="ruler" title="Drag to go there · Shift+drag marks a stretch · scroll to zoom">
      {editor.notes.done.map((range) => (
        <div
          key={range.first}
          class="done"
          title={`Frames ${range.first}–${range.last} are done. ${GLOSSARY.done}.`}
          style={across(timeline, range)}
        />
      ))}
      {[...marks].map((frame) => (
        <span key={frame} style={at(frame)}>
          {frame}
        </span>
      ))}
      {editor.notes.comments.map(
        ({ id, frame, text, resolved }) => !resolved && <i key={id} title={text} style={at(frame)} />,
      )}
    </div>
  );
}

/** When everyone in sight has left, or is yet to come, scrolls to the first who is in the frame. */
function useFollowingScroll(
  { editor }: Workspace,
  scroller: RefObject<HTMLElement | null>,
  top: ReadonlySignal<number>,
  tracks: readonly Track[],
) {
  const listed = useRef(tracks);
  listed.current = tracks;
  useEffect(
    () =>
      editor.playhead.frame.subscribe((frame) => {
        const element = scroller.current;
        if (!element || element.matches(":hover")) return;
        const isHere = (track: Track) => within(spanOf(track), frame);
        const start = Math.floor(top.peek() / ROW_PX);
        const first = listed.current.findIndex(isHere);
        if (first >= 0 && !listed.current.slice(start, start + FEW_ROWS).some(isHere))
          element.scrollTop = first * ROW_PX;
      }),
    [editor, scroller, top, tracks.length],
  );
}

/** Only the rows in sight are rendered. The selected stick to the edges, so that they are always among them. */
function Rows({ workspace }: { workspace: Workspace }) {
  const { editor, timeline } = workspace;
  const scroller = useRef<HTMLDivElement>(null);
  const height = useSize(scroller).value?.height ?? 0;
  const scrolled = useSignal(0);
  const tracks = useComputed(() => {
    const shown = { first: timeline.frameAt(0), last: timeline.frameAt(1) };
    return editor.inOrder.value.filter(
      (track) => meets(spanOf(track), shown) || editor.selection.value.includes(track.id),
    );
  }).value;

  useFollowingScroll(workspace, scroller, scrolled, tracks);

  const selected = tracks.filter(({ id }) => editor.selection.value.includes(id));
  const stuck = selected.length * ROW_PX <= height ? selected : [];
  const top = scrolled.value;
  return (
    <div class="lanes" ref={scroller} onScroll={(event) => (scrolled.value = event.currentTarget.scrollTop)}>
      {tracks.length === 0 && <p class="muted">Each track gets a row here.</p>}
      <div style={{ height: `${tracks.length * ROW_PX}px` }}>
        {tracks.map((track, index) => {
          const place = stuck.indexOf(track);
          const y =
            place < 0
              ? index * ROW_PX
              : clamp(index * ROW_PX, top + place * ROW_PX, top + height - (stuck.length - place) * ROW_PX);
          if (y + ROW_PX <= top || y >= top + height) return null;
          return <Row key={track.id} workspace={workspace} track={track} top={y} />;
        })}
      </div>
    </div>
  );
}

function Row({ workspace, track, top }: { workspace: Workspace; track: Track; top: number }) {
  const selected = workspace.editor.selection.value.includes(track.id);
  const choose = (event: PointerEvent) => {
    const target = event.target instanceof Element ? event.target : null;
    if (target?.closest(".named"))
      workspace.editor.select(track.id, { toggle: event.shiftKey || event.ctrlKey || event.metaKey });
    else if (target?.matches(".segment") && !selected && !event.shiftKey) workspace.editor.select(track.id);
  };
  return (
    <div
      class={selected ? "lane-row selected" : "lane-row"}
      role="group"
      aria-label={`Row ${numberOf(track)}`}
      style={{ top: `${top}px` }}
      onPointerDown={choose}
    >
      <Named workspace={workspace} track={track} />
      <Lane track={track} window={workspace.timeline} whole={selected} />
    </div>
  );
}
