import { intersection, type Clock, type FrameRange } from "../../geometry/clock";
import { countLeading } from "../../geometry/numbers";
import { clamp, type WorldPoint } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import { cuboidAt, type Track } from "../../sync/track";
import type { Editor } from "../stores/editor";
import { trace, type Pen } from "./canvas";
import { colourOf } from "./colours";

export const TRAIL_S = 2;
const SPACING_M = 0.15;

/** From the frame on screen to so many seconds later or, if negative, earlier. */
export function paintTrails(pen: Pen, viewport: Viewport, editor: Editor, tracks: readonly Track[], seconds: number) {
  const { clock, frame, labels } = editor;
  if (!labels.covers(frame)) return;
  const loaded = labels.loaded.value ?? clock;
  const end = clamp(clock.frameAtTime(clock.timeOf(frame) + seconds), loaded.first, loaded.last);
  const range = { first: Math.min(frame, end), last: Math.max(frame, end) };
  pen.lineWidth = 1;
  pen.setLineDash(seconds > 0 ? [3, 3] : []);
  for (const track of tracks) {
    const lines = pathsOf(track, range, clock).map((path) => path.map((point) => viewport.project(point)));
    trace(pen, lines);
    pen.strokeStyle = colourOf(track);
    pen.stroke();
  }
  pen.setLineDash([]);
}

/** Without the points within a hand's breadth of the one before, since a track may be keyed 25 times a second. */
function decimated(points: readonly WorldPoint[]): WorldPoint[] {
  let last: WorldPoint | undefined;
  return points.filter((point) => {
    if (last && (point.x - last.x) ** 2 + (point.y - last.y) ** 2 + (point.z - last.z) ** 2 < SPACING_M ** 2)
      return false;
    last = point;
    return true;
  });
}

/** Where the track went in those frames: a path for each segment, so that a gap stays a gap. */
function pathsOf(track: Track, range: FrameRange, clock: Clock): WorldPoint[][] {
  return track.segments.flatMap((segment) => {
    const { first, last } = intersection(segment, range);
    if (first >= last) return [];
    const upTo = (frame: number) => countLeading(track.keyframes, (keyframe) => keyframe.frame <= frame);
    const between = track.keyframes.slice(upTo(first), upTo(last)).map((keyframe) => keyframe.cuboid);
    const path = [cuboidAt(track, first, clock), ...decimated(between), cuboidAt(track, last, clock)];
    return [path.filter((point) => point !== null)];
  });
}
