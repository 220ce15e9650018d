/** Where the panes go. */

import { clamp, type ScreenRect, type Size } from "../../geometry/points";

const GAP = 4;
/** Of the width, for the views beside a maximised one. */
const STRIP_SHARES = { low: 0.16, high: 0.4 };
const NARROWEST_MAP_SHARE = 0.18;
/** A map larger than this many pictures is not worth smaller pictures. */
const MAP_WORTH = 2.5;

/** Widths over heights. */
interface Aspects {
  readonly camera: number;
  /** Null if the map is hidden. Otherwise it is the last pane. */
  readonly map: number | null;
}

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const shownArea = ({ width, height }: Size, aspect: number) => Math.min(width, height * aspect) ** 2 / aspect;

/** With `spread`, the last cell takes the rest of its row. */
function grid(count: number, columns: number, area: ScreenRect, spread = false): ScreenRect[] {
  const width = Math.floor((area.width + GAP) / columns);
  const height = Math.floor((area.height + GAP) / Math.ceil(count / columns));
  return Array.from({ length: count }, (_, index) => {
    const column = index % columns;
    const span = spread && index === count - 1 ? columns - column : 1;
    return {
      left: area.left + column * width,
      top: area.top + Math.floor(index / columns) * height,
      width: Math.max(span * width - GAP, 1),
      height: Math.max(height - GAP, 1),
    };
  });
}

/** The cameras in cells no wider than their pictures, and the map in the column that is left. */
function besideMap(cameras: number, columns: number, area: ScreenRect, aspect: number): ScreenRect[] {
  const rows = Math.ceil(cameras / columns);
  const snug = columns * (((area.height + GAP) / rows - GAP) * aspect + GAP) - GAP;
  const width = Math.floor(Math.min(snug, area.width * (1 - NARROWEST_MAP_SHARE)));
  return [
    ...grid(cameras, columns, { ...area, width }),
    { ...area, left: width + GAP, width: area.width - width - GAP },
  ];
}

/** Of the ways to arrange them, the one that shows most of the pictures and of the map, which may be turned. */
function best(count: number, area: ScreenRect, { camera, map }: Aspects): ScreenRect[] {
  const cameras = map === null ? count : count - 1;
  const options = upTo(count).map((columns) => grid(count, columns, area, map !== null));
  const withoutHoles = upTo(cameras).filter((columns) => cameras % columns === 0);
  if (map !== null) options.push(...withoutHoles.map((columns) => besideMap(cameras, columns, area, camera)));
  const worth = (rects: ScreenRect[]) => {
    const [picture, last] = [shownArea(rects[0] ?? area, camera), rects.at(-1) ?? area];
    const ground = map === null ? 0 : Math.max(shownArea(last, map), shownArea(last, 1 / map));
    return cameras * picture + Math.min(ground, Math.max(MAP_WORTH * picture, 0.08 * area.width * area.height));
  };
  return options.reduce((winner, option) => (worth(option) > worth(winner) ? option : winner));
}

/** Beside a maximised pane the others stay on screen, since an edit in one view is checked in the rest. */
export function layOut(count: number, size: Size, aspects: Aspects, maximised: number | null): ScreenRect[] {
  const area = { ...size, left: 0, top: 0 };
  if (maximised === null || count < 2) return best(count, area, aspects);
  const spare = area.width - area.height * aspects.camera;
  const width = Math.round(clamp(spare, STRIP_SHARES.low * area.width, STRIP_SHARES.high * area.width));
  const others = best(count - 1, { ...area, left: area.width - width, width }, { ...aspects, map: null });
  return others.toSpliced(maximised, 0, { ...area, width: area.width - width - GAP });
}
