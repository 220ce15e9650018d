/** Commands that move through time and from person to person. */

import { lowestState, partIn, spanOf, type Track } from "../../sync/track";
import type { Workspace } from "../stores/workspace";
import type { Command } from "./command";
import { forTracks } from "./plans";

const time = (label: string, keys: string[], run: (workspace: Workspace) => void, repeats = true): Command => ({
  label,
  group: "Time",
  keys,
  repeats,
  plan: (workspace) => () => run(workspace),
});

/** The tracker keys every frame, so its keyframes are passed over, but for a segment's ends. */
const stopsOf = ({ keyframes, segments }: Track) => [
  ...keyframes.filter(({ origin }) => origin !== "model").map(({ frame }) => frame),
  ...segments.flatMap(({ first, last }) => [first, last]),
];

const toKeyframe = (label: string, key: string, direction: 1 | -1): Command => ({
  label,
  group: "Time",
  keys: [key],
  repeats: true,
  plan: forTracks(({ editor }, tracks) => () => {
    const now = editor.playhead.wanted.value;
    const frames = tracks.flatMap(stopsOf).filter((frame) => (frame - now) * direction > 0);
    if (frames.length === 0) editor.say(`There is no ${direction > 0 ? "later" : "earlier"} keyframe.`);
    else editor.playhead.goTo(frames.reduce((a, b) => ((b - a) * direction < 0 ? b : a)));
  }),
});

const toEnd = (label: string, key: string, end: "first" | "last"): Command => ({
  label,
  group: "Time",
  keys: [key],
  plan: forTracks(
    ({ editor }, [track]) =>
      () =>
        track && editor.playhead.goTo(spanOf(track)[end]),
  ),
});

const cycle = (label: string, key: string, direction: 1 | -1): Command => ({
  label,
  group: "Selection",
  keys: [key],
  repeats: true,
  plan({ editor }) {
    const tracks = editor.people.value.map(({ track }) => track).sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
    const current = tracks.findIndex(({ id }) => id === editor.selection.value.at(-1));
    const next = tracks.at(current < 0 ? Math.min(direction, 0) : (current + direction) % tracks.length);
    return next ? () => editor.select(next.id) : "Nobody is in this frame.";
  },
});

/** The first press starts a stretch that follows the playhead, the second fixes its end, and the third drops it. */
function mark({ marks, editor }: Workspace): void {
  const frame = editor.playhead.wanted.value;
  if (!marks.value) marks.value = { from: frame, to: null };
  else marks.value = marks.value.to === null ? { ...marks.value, to: frame } : null;
}

export const NAVIGATION_COMMANDS = {
  play: time(
    "Play or pause",
    ["Space"],
    ({ editor: { playhead } }) => (playhead.playing.value ? playhead.hold() : playhead.play()),
    false,
  ),
  previousFrame: time("Previous frame", ["D"], ({ editor }) => editor.playhead.step(-1)),
  nextFrame: time("Next frame", ["F"], ({ editor }) => editor.playhead.step(1)),
  longStepBack: time("A long step back", ["C"], ({ editor, longStep }) => editor.playhead.step(-longStep.value)),
  longStepOn: time("A long step forward", ["V"], ({ editor, longStep }) => editor.playhead.step(longStep.value)),
  previousKeyframe: toKeyframe("Previous keyframe", "E", -1),
  nextKeyframe: toKeyframe("Next keyframe", "R", 1),
  trackStart: toEnd("The track's first frame", "Shift+E", "first"),
  trackEnd: toEnd("The track's last frame", "Shift+R", "last"),
  firstFrame: time("First frame", ["Home"], ({ editor }) => editor.playhead.goTo(editor.clock.first)),
  lastFrame: time("Last frame", ["End"], ({ editor }) => editor.playhead.goTo(editor.clock.last)),
  goToFrame: time("Go to a frame", ["`"], (workspace) => workspace.typeIn("frame")),
  mark: { ...time("Start, end or drop a stretch", ["B"], mark, false), isOn: ({ marks }) => marks.value !== null },
  zoomTimeIn: time("Zoom the timeline in", ["+", "="], ({ timeline, editor }) => timeline.zoom(2, editor.frame)),
  zoomTimeOut: time("Zoom the timeline out", ["-"], ({ timeline, editor }) => timeline.zoom(0.5, editor.frame)),
  nextPerson: cycle("Select the next person", "Tab", 1),
  previousPerson: cycle("Select the previous person", "Shift+Tab", -1),
  nextProposal: {
    label: "Go to the start of the next unverified track",
    group: "Selection",
    keys: ["J"],
    plan:
      ({ editor, range }) =>
      () => {
        const tracks = editor.inOrder.value.map((track) => partIn(track, range.value));
        const after = tracks.findIndex(({ id }) => id === editor.selection.value.at(-1)) + 1;
        const next = [...tracks.slice(after), ...tracks.slice(0, after)].find(
          (track) => lowestState(track) !== "verified",
        );
        if (next) editor.reveal(next, Math.max(spanOf(next).first, range.value?.first ?? 0));
        else editor.say(`Every track ${range.value ? "of this range " : ""}is verified.`);
      },
  },
  selectAll: {
    label: "Select everyone in this frame",
    group: "Selection",
    keys: ["Ctrl+A"],
    plan:
      ({ editor }) =>
      () =>
        (editor.selection.value = editor.people.value.map(({ track }) => track.id)),
  },
  search: {
    label: "Find a track",
    group: "Selection",
    keys: ["/"],
    plan: (workspace) => () => workspace.typeIn("search", "tracks"),
  },
} satisfies Record<string, Command>;
