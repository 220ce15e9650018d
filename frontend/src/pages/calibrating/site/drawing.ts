/** The region and the ignored areas while they are being drawn. It touches no DOM. */

import { batch, computed, signal } from "@preact/signals";
import { crossesItself, type Corner, type Polygon } from "../../../geometry/polygon";

export interface Shape {
  /** The camera that ignores it, in whose pixels it is; null for the region, which is in metres. */
  readonly camera: string | null;
  readonly corners: Polygon;
}

interface Stored {
  readonly region: Polygon | null;
  readonly ignored: Readonly<Record<string, readonly Polygon[]>>;
}

export const nameOf = ({ camera }: Shape) => (camera === null ? "the region" : `an ignored area of ${camera}`);

const shapesOf = ({ region, ignored }: Stored): Shape[] => [
  ...(region ? [{ camera: null, corners: region }] : []),
  ...Object.entries(ignored).flatMap(([camera, areas]) => areas.map((corners) => ({ camera, corners }))),
];

export class Drawing {
  readonly shapes;
  readonly past = signal<readonly (readonly Shape[])[]>([]);
  /** What the next clicks make, and the corners that it has so far. */
  readonly open = signal<{ kind: "region" | "ignored"; shape?: Shape } | null>(null);
  readonly changed = computed(() => this.past.value.length > 0);
  readonly crossed = computed((): Shape | undefined => this.shapes.value.find(({ corners }) => crossesItself(corners)));

  constructor(stored: Stored) {
    this.shapes = signal<readonly Shape[]>(shapesOf(stored));
  }

  get stored() {
    const plain = (camera: string | null) =>
      this.shapes.value.filter((shape) => shape.camera === camera).map(({ corners }) => corners.map((at) => [...at]));
    const cameras = new Set(this.shapes.value.flatMap(({ camera }) => camera ?? []));
    return { region: plain(null)[0] ?? null, ignored: Object.fromEntries([...cameras].map((it) => [it, plain(it)])) };
  }

  begin(kind: "region" | "ignored"): void {
    const again = this.open.value?.kind === kind;
    this.finish();
    this.open.value = again ? null : { kind };
  }

  /** An ignored area stays in the view of its first corner. */
  add(camera: string | null, corner: Corner): void {
    const open = this.open.value;
    if (!open || (open.shape && open.shape.camera !== camera)) return;
    this.open.value = { ...open, shape: { camera, corners: [...(open.shape?.corners ?? []), corner] } };
  }

  /** With fewer than three corners, nothing is made. A new region replaces the old. */
  finish(): void {
    const shape = this.open.value?.shape;
    batch(() => {
      this.open.value = null;
      if (!shape || shape.corners.length < 3) return;
      this.change([...this.shapes.value.filter(({ camera }) => camera !== null || shape.camera !== null), shape]);
    });
  }

  /** Puts `added` in place of so many corners. A shape that is left with fewer than three goes. */
  splice(shape: Shape, index: number, count: number, ...added: Corner[]): void {
    const next = { ...shape, corners: shape.corners.toSpliced(index, count, ...added) };
    const open = this.open.value;
    if (open?.shape === shape) this.open.value = { ...open, shape: next.corners.length > 0 ? next : undefined };
    else this.change(this.shapes.value.flatMap((it) => (it !== shape ? it : next.corners.length < 3 ? [] : next)));
  }

  remove(shape: Shape): void {
    this.splice(shape, 0, shape.corners.length);
  }

  undo(): void {
    const [shape, before] = [this.open.value?.shape, this.past.value.at(-1)];
    if (shape) return this.splice(shape, -1, 1);
    if (!before) return;
    batch(() => {
      this.shapes.value = before;
      this.past.value = this.past.value.slice(0, -1);
    });
  }

  private change(shapes: readonly Shape[]): void {
    batch(() => {
      this.past.value = [...this.past.value, this.shapes.value];
      this.shapes.value = shapes;
    });
  }
}
