/** The region and the ignored areas while they are being drawn. It touches no DOM. */

import { batch, computed, signal } from "@preact/signals";
import { crossesItself, type Corner, type Polygon } from "../../../geometry/polygon";
import { History } from "../../../sync/history";

export interface Shape {
  /** The camera that ignores it, in whose pixels it is; null for the region, which is in metres. */
  readonly camera: string | null;
  readonly corners: Polygon;
}

interface Stored {
  readonly region: Polygon | null;
  readonly ignored: Readonly<Record<string, readonly Polygon[]>>;
}

/** What has been drawn and not saved. It holds only the region, or the cameras' areas, that differ from the stored. */
export interface Sketch {
  readonly changed: readonly (string | null)[];
  readonly shapes: readonly Shape[];
  readonly open: { kind: "region" | "ignored"; shape?: Shape } | null;
}

export const nameOf = ({ camera }: Shape) => (camera === null ? "the region" : `an ignored area of ${camera}`);

const shapesOf = ({ region, ignored }: Stored): Shape[] => [
  ...(region ? [{ camera: null, corners: region }] : []),
  ...Object.entries(ignored).flatMap(([camera, areas]) => areas.map((corners) => ({ camera, corners }))),
];

export class Drawing {
  readonly shapes;
  private readonly history = new History<readonly Shape[]>();
  /** What the next clicks make, and the corners that it has so far. */
  readonly open = signal<Sketch["open"]>(null);
  readonly changed = computed(() => this.history.next("undo") !== undefined);
  readonly crossed = computed((): Shape | undefined => this.shapes.value.find(({ corners }) => crossesItself(corners)));

  private readonly initial;

  /** The sketch may be of an earlier version: what it has not changed is then as that is stored. */
  constructor(stored: Stored, sketch?: Sketch) {
    this.initial = shapesOf(stored);
    this.shapes = signal<readonly Shape[]>(this.initial);
    if (!sketch) return;
    const untouched = this.initial.filter(({ camera }) => !sketch.changed.includes(camera));
    if (sketch.changed.length > 0) this.change([...untouched, ...sketch.shapes]);
    this.open.value = sketch.open;
  }

  get sketch(): Sketch | undefined {
    const [shapes, open] = [this.shapes.value, this.open.value];
    const own = (all: readonly Shape[], of: string | null) => JSON.stringify(all.filter(({ camera }) => camera === of));
    const cameras = new Set([...this.initial, ...shapes].map(({ camera }) => camera));
    const changed = [...cameras].filter((camera) => own(shapes, camera) !== own(this.initial, camera));
    if (changed.length === 0 && !open?.shape) return undefined;
    return { changed, shapes: shapes.filter(({ camera }) => changed.includes(camera)), open };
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
    const [shape, left] = [this.open.value?.shape, this.shapes.value];
    if (shape) return this.splice(shape, -1, 1);
    this.history.travel("undo", (before) => {
      this.shapes.value = before;
      return left;
    });
  }

  private change(shapes: readonly Shape[]): void {
    batch(() => {
      this.history.record(this.shapes.value);
      this.shapes.value = shapes;
    });
  }
}
