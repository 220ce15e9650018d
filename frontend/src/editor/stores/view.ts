import { batch, computed, signal, type Signal } from "@preact/signals";
import type { Size } from "../../geometry/points";
import type { Projection } from "../../geometry/projection";
import { Viewport, wholePicture, type Framing } from "../../geometry/viewport";

/** One pane's state: a camera or the map, at its own zoom. */
export class View {
  /** Null while it is not on screen. */
  readonly size = signal<Size | null>(null);
  readonly hidden = signal(false);
  readonly framing: Signal<Framing>;
  readonly isCamera: boolean;
  private readonly current: Signal<Projection>;

  readonly viewport = computed(
    () => new Viewport(this.projection, this.size.value ?? this.projection, this.framing.value),
  );

  constructor(
    projection: Projection,
    /** Its index in the calibration; null for the map. */
    readonly camera: number | null,
  ) {
    this.current = signal(projection);
    this.framing = signal(wholePicture(projection));
    this.isCamera = camera !== null;
  }

  get projection(): Projection {
    return this.current.value;
  }

  show(projection: Projection): void {
    batch(() => {
      this.current.value = projection;
      this.framing.value = wholePicture(projection);
    });
  }

  fit(): void {
    this.framing.value = wholePicture(this.projection);
  }
}
