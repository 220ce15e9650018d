/** Commands that move through time and from person to person. */

import { minBy } from "../../geometry/numbers";
import { lowestState, partIn, spanOf, type Track } from "../../sync/track";
import type { Workspace } from "../stores/workspace";
import { commandsOf, type Command, type Plan } from "./command";
import { forTracks } from "./plans";

const time = commandsOf("Time", { repeats: true });
const selection = commandsOf("Selection");

/** The tracker keys every frame, so its keyframes are passed over, but for a segment's ends. */
const stopsOf = ({ keyframes, segments }: Track) => [
  ...keyframes.filter(({ origin }) => origin !== "model").map(({ frame }) => frame),
  ...segments.flatMap(({ first, last }) => [first, last]),
];

const toKeyframe = (direction: 1 | -1) =>
  forTracks(({ editor }, tracks) => () => {
    const now = editor.playhead.wanted.value;
    const frames = tracks.flatMap(stopsOf).filter((frame) => (frame - now) * direction > 0);
    const nearest = minBy(frames, (frame) => frame * direction);
    if (nearest === undefined) editor.say(`There is no ${direction > 0 ? "later" : "earlier"} keyframe.`);
    else editor.playhead.goTo(nearest);
  });

const toEnd = (end: "first" | "last") =>
  forTracks(
    (workspace, [track]) =>
      () =>
        track && workspace.editor.playhead.goTo(spanOf(track)[end]),
  );

function cycle(direction: 1 | -1): Plan {
  return ({ editor }) => {
    const tracks = editor.people.value.map(({ track }) => track).sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
    const current = tracks.findIndex(({ id }) => id === editor.selection.value.at(-1));
    const next = tracks.at(current < 0 ? Math.min(direction, 0) : (current + direction) % tracks.length);
    return next ? () => editor.select(next.id) : "No track is in this frame.";
  };
}

function toNextUnverified({ editor, range }: Workspace): void {
  const tracks = editor.inOrder.value.map((track) => partIn(track, range.value));
  const after = tracks.findIndex(({ id }) => id === editor.selection.value.at(-1)) + 1;
  const next = [...tracks.slice(after), ...tracks.slice(0, after)].find((track) => lowestState(track) !== "verified");
  if (next) editor.reveal(next, Math.max(spanOf(next).first, range.value?.first ?? 0));
  else editor.say(`Every track ${range.value ? "of this range " : ""}is verified.`);
}

/** The first press starts a stretch that follows the playhead, the second fixes its end, and the third drops it. */
function mark({ marks, editor }: Workspace): void {
  const frame = editor.playhead.wanted.value;
  if (!marks.value) marks.value = { from: frame, to: null };
  else marks.value = marks.value.to === null ? { ...marks.value, to: frame } : null;
}

export const NAVIGATION_COMMANDS = {
  play: time("Play or pause", ["Space"], {
    run: ({ editor: { playhead } }) => (playhead.playing.value ? playhead.hold() : playhead.play()),
    repeats: false,
  }),
  previousFrame: time("Previous frame", ["D"], { run: ({ editor }) => editor.playhead.step(-1) }),
  nextFrame: time("Next frame", ["F"], { run: ({ editor }) => editor.playhead.step(1) }),
  longStepBack: time("A long step back", ["C"], {
    run: ({ editor, longStep }) => editor.playhead.step(-longStep.value),
  }),
  longStepOn: time("A long step forward", ["V"], {
    run: ({ editor, longStep }) => editor.playhead.step(longStep.value),
  }),
  previousKeyframe: time("Previous keyframe", ["E"], { plan: toKeyframe(-1) }),
  nextKeyframe: time("Next keyframe", ["R"], { plan: toKeyframe(1) }),
  trackStart: time("The track's first frame", ["Shift+E"], { plan: toEnd("first"), repeats: false }),
  trackEnd: time("The track's last frame", ["Shift+R"], { plan: toEnd("last"), repeats: false }),
  firstFrame: time("First frame", ["Home"], { run: ({ editor }) => editor.playhead.goTo(editor.clock.first) }),
  lastFrame: time("Last frame", ["End"], { run: ({ editor }) => editor.playhead.goTo(editor.clock.last) }),
  goToFrame: time("Go to a frame", ["`"], { run: (workspace) => workspace.typeIn("frame") }),
  mark: time("Start, end or drop a stretch", ["B"], {
    run: mark,
    isOn: ({ marks }) => marks.value !== null,
    repeats: false,
  }),
  zoomTimeIn: time("Zoom the timeline in", ["+", "="], {
    run: ({ timeline, editor }) => timeline.zoom(2, editor.frame),
  }),
  zoomTimeOut: time("Zoom the timeline out", ["-"], {
    run: ({ timeline, editor }) => timeline.zoom(0.5, editor.frame),
  }),
  nextClip: time("Sweep: play the next doubtful seconds", ["."], { run: ({ sweep }) => sweep.next(), repeats: false }),
  previousClip: time("Sweep: play the clip again, or the one before", [","], {
    plan: ({ sweep }) => (sweep.place.value ? () => sweep.previous() : "No sweep has begun."),
    repeats: false,
  }),
  nextPerson: selection("Select the next track", ["Tab"], { plan: cycle(1), repeats: true }),
  previousPerson: selection("Select the previous track", ["Shift+Tab"], { plan: cycle(-1), repeats: true }),
  nextProposal: selection("Go to the start of the next unverified track", ["J"], { run: toNextUnverified }),
  selectAll: selection("Select every track in this frame", ["Ctrl+A"], {
    run: ({ editor }) => (editor.selection.value = editor.people.value.map(({ track }) => track.id)),
  }),
  search: selection("Find a track", ["/"], { run: (workspace) => workspace.typeIn("search", "tracks") }),
} satisfies Record<string, Command>;
