import { cornersOf, edgesOf, type Cuboid } from "./cuboid";
import {
  boundsOf,
  clamp,
  middleOf,
  overlaps,
  screenDistance,
  type Edge,
  type ImagePoint,
  type ScreenPoint,
  type ScreenRect,
  type Size,
  type WorldPoint,
} from "./points";
import type { Projection } from "./projection";

const MAX_ZOOM = 24;
const EDGE_SAMPLES = 5;
/** No lens visibly bends the edges of a person this small on screen, and in a crowd most are. */
const STRAIGHT_BELOW_PX = 50;
const UNSEEN_BEND_PX = 0.4;

/** Which part of a picture a pane shows. At zoom 1 all of it fits. */
export interface Framing {
  readonly zoom: number;
  readonly centre: ImagePoint;
}

export type Line = (ScreenPoint | null)[];

export interface Wireframe {
  readonly lines: Line[];
  readonly bounds: ScreenRect;
}

export const wholePicture = ({ width, height }: Size): Framing => ({
  zoom: 1,
  centre: { u: (width - 1) / 2, v: (height - 1) / 2 },
});

const offLine = (point: ScreenPoint, a: ScreenPoint, b: ScreenPoint) =>
  Math.abs((b.left - a.left) * (point.top - a.top) - (b.top - a.top) * (point.left - a.left)) / screenDistance(a, b);

function reachesInto(line: Line, rect: ScreenRect): boolean {
  return line.some((point, index) => {
    const piece = point && boundsOf([point, line[index + 1] ?? point]);
    return piece && overlaps(piece, rect);
  });
}

/** A projection as one pane shows it: between the world, the picture and the screen. Immutable. */
export class Viewport {
  /** Screen pixels to the height of a picture's pixel, and to its width. */
  readonly scale: number;
  readonly scaleAcross: number;
  /** The part of the pane that shows the world. */
  readonly visibleRect: ScreenRect;
  /** Painting and every move of the pointer ask for the same ones. */
  private readonly wireframes = new WeakMap<Cuboid, Wireframe | null>();

  constructor(
    readonly projection: Projection,
    readonly size: Size,
    readonly framing: Framing = wholePicture(projection),
  ) {
    const { width, height, pixelAspect } = projection;
    this.scale = framing.zoom * Math.min(size.width / (width * pixelAspect), size.height / height);
    this.scaleAcross = this.scale * pixelAspect;
    this.visibleRect = this.findVisibleRect();
  }

  screenFromImage({ u, v }: ImagePoint): ScreenPoint {
    const { centre } = this.framing;
    return {
      left: this.size.width / 2 + (u - centre.u) * this.scaleAcross,
      top: this.size.height / 2 + (v - centre.v) * this.scale,
    };
  }

  imageFromScreen({ left, top }: ScreenPoint): ImagePoint {
    const { centre } = this.framing;
    return {
      u: centre.u + (left - this.size.width / 2) / this.scaleAcross,
      v: centre.v + (top - this.size.height / 2) / this.scale,
    };
  }

  project(point: WorldPoint): ScreenPoint | null {
    const pixel = this.projection.project(point);
    return pixel && this.screenFromImage(pixel);
  }

  castToGround(point: ScreenPoint, lift = 0): WorldPoint | null {
    return this.projection.castToGround(this.imageFromScreen(point), lift);
  }

  castToLevel(point: ScreenPoint, z: number): WorldPoint | null {
    return this.projection.castToLevel(this.imageFromScreen(point), z);
  }

  line([start, end]: Edge, samples = EDGE_SAMPLES): Line {
    return this.projection.projectEdge(start, end, samples).map((pixel) => pixel && this.screenFromImage(pixel));
  }

  /** Null when no part of it shows. It does not matter whether the feet do. */
  wireframe(cuboid: Cuboid): Wireframe | null {
    let wireframe = this.wireframes.get(cuboid);
    if (wireframe === undefined) this.wireframes.set(cuboid, (wireframe = this.trace(cuboid)));
    return wireframe;
  }

  private trace(cuboid: Cuboid): Wireframe | null {
    const wireframe = this.straight(cuboid) ?? this.bent(cuboid);
    const visible = this.visibleRect;
    if (!wireframe || !overlaps(wireframe.bounds, visible)) return null;
    const { lines, bounds } = wireframe;
    // The bounds of a leaning cuboid can reach into a corner that none of its edges does.
    const fillsPane = bounds.width > visible.width && bounds.height > visible.height;
    return fillsPane || lines.some((line) => reachesInto(line, visible)) ? wireframe : null;
  }

  /** From the eight corners alone, if the lens does not visibly bend the cuboid. In a crowd it bends few. */
  private straight(cuboid: Cuboid): Wireframe | null {
    const inWorld = cornersOf(cuboid);
    const corners = inWorld.map((corner) => this.project(corner));
    if (!corners.every((corner) => corner !== null)) return null;
    const [a, b, c, d, e, f, g, h] = corners;
    const bounds = boundsOf(corners);
    if (!bounds || !a || !b || !c || !d || !e || !f || !g || !h) return null;
    if (Math.max(bounds.width, bounds.height) > STRAIGHT_BELOW_PX) {
      const { length, width, height } = cuboid;
      const middle = inWorld[0] && this.project({ ...inWorld[0], z: cuboid.z + height / 2 });
      const upright = height > 2 * Math.max(length, width) && bounds.height < this.size.height;
      if (!middle || !upright || offLine(middle, a, e) > UNSEEN_BEND_PX) return null;
    }
    return {
      lines: [
        [a, b, c, d, a, e, f, g, h, e],
        [b, f],
        [c, g],
        [d, h],
      ],
      bounds,
    };
  }

  private bent(cuboid: Cuboid): Wireframe | null {
    const lines = edgesOf(cuboid).map((edge) => this.line(edge));
    const bounds = boundsOf(lines.flat().filter((point) => point !== null));
    return bounds && { lines, bounds };
  }

  get pictureRect(): ScreenRect {
    const { width, height } = this.projection;
    return {
      ...this.screenFromImage({ u: -0.5, v: -0.5 }),
      width: width * this.scaleAcross,
      height: height * this.scale,
    };
  }

  private findVisibleRect(): ScreenRect {
    if (!this.projection.bordered) return { ...this.size, left: 0, top: 0 };
    const picture = this.pictureRect;
    const [left, top] = [Math.max(picture.left, 0), Math.max(picture.top, 0)];
    return {
      left,
      top,
      width: Math.min(picture.left + picture.width, this.size.width) - left,
      height: Math.min(picture.top + picture.height, this.size.height) - top,
    };
  }

  /** Keeps what is under `anchor` there. */
  zoomed(factor: number, anchor: ScreenPoint): Framing {
    const zoom = clamp(this.framing.zoom * factor, this.projection.bordered ? 1 : 0.25, MAX_ZOOM);
    const { u, v } = this.imageFromScreen(anchor);
    const { centre } = this.framing;
    const shrink = this.framing.zoom / zoom;
    return this.confined(zoom, { u: u + (centre.u - u) * shrink, v: v + (centre.v - v) * shrink });
  }

  panned(from: ScreenPoint, to: ScreenPoint): Framing {
    const { zoom, centre } = this.framing;
    const [right, down] = [(to.left - from.left) / this.scaleAcross, (to.top - from.top) / this.scale];
    return this.confined(zoom, { u: centre.u - right, v: centre.v - down });
  }

  /** Close on these cuboids, or the whole picture if it shows none of them. */
  closeOn(cuboids: readonly Cuboid[], { keepZoom = false } = {}): Framing {
    const whole = new Viewport(this.projection, this.size);
    const points = cuboids.flatMap((cuboid) => whole.wireframe(cuboid)?.lines.flat() ?? []);
    const bounds = boundsOf(points.filter((point) => point !== null));
    if (!bounds) return whole.framing;
    const fill = Math.max(bounds.width / this.size.width, bounds.height / this.size.height);
    const closest = this.projection.bordered ? 10 : 4;
    const zoom = keepZoom && this.framing.zoom > 1 ? this.framing.zoom : clamp(0.55 / fill, 1, closest);
    return this.confined(zoom, whole.imageFromScreen(middleOf(bounds)));
  }

  private confined(zoom: number, centre: ImagePoint): Framing {
    if (!this.projection.bordered) return { zoom, centre };
    const scale = (this.scale * zoom) / this.framing.zoom;
    const within = (value: number, picture: number, pane: number) => {
      const slack = Math.max(picture - pane / scale, 0) / 2;
      return clamp(value, (picture - 1) / 2 - slack, (picture - 1) / 2 + slack);
    };
    return {
      zoom,
      centre: {
        u: within(centre.u, this.projection.width, this.size.width / this.projection.pixelAspect),
        v: within(centre.v, this.projection.height, this.size.height),
      },
    };
  }
}
