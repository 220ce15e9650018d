import { batch, computed, effect, signal, untracked, type Signal } from "@preact/signals";
import type { Attribute, LabelClass, Labelling } from "../../api/types";
import type { FrameRange } from "../../geometry/clock";
import { PERSON_SIZE } from "../../geometry/cuboid";
import { Overhead } from "../../geometry/overhead";
import type { ScreenPoint, ScreenRect, Size } from "../../geometry/points";
import type { Ray } from "../../geometry/triangulation";
import { valueAt, wordsFor } from "../../sync/attributes";
import { computedList } from "../../sync/computed-list";
import { kept, type KeyValueStore } from "../../sync/storage";
import type { Editor } from "./editor";
import type { Person } from "./person";
import { Site } from "./site";
import { Sweep } from "./sweep";
import { TimeWindow } from "./time-window";
import { View } from "./view";

export type DialogName = "help" | "palette" | "merge" | "mergeAndFill" | "swap" | "pin" | "find" | "propose" | "export";
export type PanelName = "tracks" | "comments" | "history" | "guidelines";
export type FieldName = "frame" | "number" | "search" | "comment" | "position" | "size" | "class";

export interface Gesture {
  move(point: ScreenPoint): void;
  finish(): void;
  cancel(): void;
}

/** What the next click is for. All but `feet` take a click on one point in each of two views. */
export interface Placing {
  readonly by: "feet" | "head" | "air";
  readonly firstClick?: { view: View; frame: number; ray: Ray };
}

export interface Modifiers {
  /** Add to the selection. */
  readonly shift?: boolean;
  /** Put the selected person here, whoever is under the pointer. */
  readonly ctrl?: boolean;
  /** The same, but leave the frames since they were last seen empty. */
  readonly alt?: boolean;
  /** Only pan: the middle or the right button. */
  readonly pan?: boolean;
}

const PERSON: LabelClass = { name: "person", person: true, size: PERSON_SIZE, attributes: [] };

const LONGEST_IN_TAG = 20;

const isKeymap = (stored: unknown) =>
  stored instanceof Object && Object.values(stored).every((key) => typeof key === "string");

/** What surrounds the labels: the views, the pointer and the gesture in progress. Commands act on this. */
export class Workspace extends Site {
  /** The cameras' views in order, then the map. */
  readonly views: readonly View[];
  readonly map: View;
  readonly timeline: TimeWindow;
  readonly sweep: Sweep;
  private readonly overheads: Record<"upright" | "turned", Overhead>;

  readonly maximised = signal<View | null>(null);
  readonly pointer = signal<{ view: View; point: ScreenPoint; modifiers: Modifiers } | null>(null);
  readonly gesture = signal<Gesture | null>(null);
  readonly marquee = signal<{ view: View; rect: ScreenRect } | null>(null);
  readonly placing = signal<Placing | null>(null);
  readonly newClass: Signal<LabelClass>;
  /** Every click puts the selected person there, and takes a long step. */
  readonly tracing = signal(false);
  /** In frames. */
  readonly longStep = signal(10);
  readonly following = signal(false);
  readonly othersHidden = signal(false);
  readonly stripShown = signal(false);
  readonly dialog = signal<DialogName | null>(null);
  readonly panel = signal<PanelName>("tracks");
  /** The field that a command wants the keyboard in, until that field has taken it. */
  readonly fieldWanted = signal<FieldName | null>(null);
  readonly tourStop = signal<number | null>(null);
  /** The user's own keys, by command. */
  readonly bindings: Signal<Readonly<Record<string, string>>>;

  /** The assigned range that is being worked on. What would take a whole track stops at its ends. */
  readonly scope = signal<FrameRange | null>(null);

  /** The ends of the marked stretch of time. Without `to`, it ends at the frame on screen. */
  readonly marks = signal<{ from: number; to: number | null } | null>(null);
  readonly stretch = computed<FrameRange | null>(() => {
    if (!this.marks.value) return null;
    const ends = [this.marks.value.from, this.marks.value.to ?? this.editor.frame];
    return { first: Math.min(...ends), last: Math.max(...ends) };
  });

  /** Where a command that would take whole tracks stops: at the marked stretch, or else the assigned range. */
  readonly range = computed(() => this.stretch.value ?? this.scope.value);

  /** Whether the project or the sequence has more than one class, so that a number alone does not say what it is. */
  readonly hasClasses = computed(() => {
    const { classes } = this.labelling;
    return classes.length > 1 || this.editor.inOrder.value.some(({ label }) => label !== this.usualClass);
  });

  /** As drawn: with the gesture in progress. */
  readonly selectedPeople = computedList(() =>
    this.editor.people.value.filter(({ track }) => this.editor.selection.value.includes(track.id)),
  );

  readonly selectedHere = computedList(() =>
    this.editor.settledPeople.value.filter(({ track }) => this.editor.selection.value.includes(track.id)),
  );

  readonly otherPeople = computedList(() => {
    const { editor } = this;
    if (this.othersHidden.value && editor.selected.value.length > 0) return [];
    return editor.settledPeople.value.filter(({ track }) => !editor.selection.value.includes(track.id));
  });

  /** Hidden along with the other people. */
  readonly candidates = computedList(() =>
    this.othersHidden.value && this.editor.anySelected.value ? [] : this.editor.candidates.here.value,
  );

  constructor(
    readonly editor: Editor,
    readonly labelling: Labelling,
    preferences: KeyValueStore,
  ) {
    super(editor.sequence);
    this.overheads = {
      upright: new Overhead(this.extent, false, this.ground),
      turned: new Overhead(this.extent, true, this.ground),
    };
    this.map = new View(this.overheads.upright, null);
    this.views = [...this.cameras.map((camera, index) => new View(camera, index)), this.map];
    this.timeline = new TimeWindow(editor.clock);
    this.sweep = new Sweep(
      editor,
      () => this.scope.value,
      () => (this.following.value = true),
    );
    this.newClass = signal(labelling.classes[0] ?? PERSON);
    this.bindings = kept(preferences, "keys", {}, isKeymap);
  }

  get editable(): boolean {
    return this.editor.can("edit") && this.editor.ready.value;
  }

  get usualClass(): string {
    return (this.labelling.classes[0] ?? PERSON).name;
  }

  isPerson(label: string): boolean {
    return this.labelling.classes.find(({ name }) => name === label)?.person ?? label === PERSON.name;
  }

  attributesOf(label: string): Attribute[] {
    return this.labelling.classes.find(({ name }) => name === label)?.attributes ?? [];
  }

  /** What the views write after a track's number: perhaps its class, and the attributes that the project shows. */
  captionOf({ track, frame }: Person, withClass: boolean): string {
    const values = this.attributesOf(track.label)
      .filter(({ in_tag }) => in_tag)
      .map(({ name }) => wordsFor(name, valueAt(track, name, frame)).slice(0, LONGEST_IN_TAG))
      .map((words) => words && `· ${words}`);
    return [withClass && track.label, ...values].filter(Boolean).join(" ");
  }

  /** The view that keys act in. */
  get activeView(): View {
    return this.pointer.value?.view ?? this.maximised.value ?? this.map;
  }

  /** Keeps the views on the selection and the timeline on the frame, and returns the way to stop. */
  start(): () => void {
    const sizes = () => this.views.flatMap(({ size }) => [size.value?.width, size.value?.height]);
    const subject = computed(() => (this.following.value ? [...sizes(), ...this.editor.selection.value].join() : null));
    const frame = computed(() => (this.editor.ready.value ? this.editor.frame : null));
    let followed: string | null = null;
    const stops = [
      // An edit does not move the views, and while it is the same people the zoom stays as the user has set it.
      effect(() => {
        const keepZoom = subject.value === followed;
        followed = subject.value;
        if (followed !== null && frame.value !== null) untracked(() => this.closeOnSelection(keepZoom));
      }),
      this.sweep.start(),
      this.editor.playhead.wanted.subscribe((wanted) => this.timeline.reveal(wanted)),
    ];
    return () => stops.forEach((stop) => stop());
  }

  fitAll(): void {
    this.following.value = false;
    for (const view of this.views) view.fit();
  }

  open(dialog: DialogName): void {
    this.editor.playhead.pause();
    this.dialog.value = dialog;
  }

  toggleMaximised(view = this.activeView): void {
    this.maximised.value = this.maximised.value === view ? null : view;
  }

  hide(view = this.activeView): void {
    if (this.views.every((other) => other === view || other.hidden.value))
      return this.editor.say("That is the last view.");
    batch(() => {
      view.hidden.value = true;
      this.pointer.value = null;
      if (this.maximised.value === view) this.maximised.value = null;
    });
  }

  /** Gives the map a quarter turn if that shows it far larger in a pane of this shape: a turn is disorienting. */
  orientMap(pane: Size): void {
    const { upright, turned } = this.overheads;
    const scale = ({ width, height }: Size) => Math.min(pane.width / width, pane.height / height);
    const [now, other] = untracked(() => this.map.projection) === turned ? [turned, upright] : [upright, turned];
    if (scale(other) > 1.25 * scale(now)) this.map.show(other);
  }

  typeIn(field: FieldName, panel?: PanelName): void {
    batch(() => {
      this.panel.value = panel ?? this.panel.value;
      this.fieldWanted.value = field;
    });
  }

  private closeOnSelection(keepZoom: boolean): void {
    const cuboids = this.editor.selected.value.flatMap((track) => this.editor.nearestCuboid(track) ?? []);
    if (cuboids.length === 0 || this.gesture.value) return;
    for (const view of this.views) view.framing.value = view.viewport.value.closeOn(cuboids, { keepZoom });
  }
}
