import { batch, computed, effect, signal } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { BoxSource, CandidateSource, Change, LabelServer, PictureSource, Sequence } from "../../api/types";
import { Clock, frameSpan, type FrameRange } from "../../geometry/clock";
import type { Cuboid } from "../../geometry/cuboid";
import { clamp } from "../../geometry/points";
import { effectOf, identitiesOf, partsOf, type DirectChange } from "../../sync/changes";
import { computedList } from "../../sync/computed-list";
import { canBeAppliedAgain, confirms, drafted, marksDone, missingFor } from "../../sync/drafts";
import type { Direction, OperationHistory, Step } from "../../sync/history";
import { LabelSync } from "../../sync/label-sync";
import { Labels } from "../../sync/labels";
import type { NoteState } from "../../sync/notes";
import type { Entry, Outbox } from "../../sync/outbox";
import { Pictures } from "../../sync/pictures";
import { framesToHold } from "../../sync/replica";
import { cuboidAt, lowestState, nameOf, namesOf, nearestSegment, partIn, type Track } from "../../sync/track";
import { capitalised } from "../../ui/format";
import { Candidates } from "./candidates";
import { OverlaidBoxes } from "./overlaid-boxes";
import { OverlaidRun, type RunSource } from "./overlaid-run";
import { personOf, type Person } from "./person";
import { Playhead } from "./playhead";

/** The most that the API takes in one operation. */
const MAX_BATCH = 1000;

export interface EditorSetup {
  readonly sequence: Sequence;
  readonly server: LabelServer;
  readonly pictures: PictureSource;
  readonly boxes: BoxSource;
  readonly candidates: CandidateSource;
  readonly outbox: Outbox;
  readonly history: OperationHistory;
  readonly username: string;
  readonly client: string;
  readonly frame: number;
  readonly run?: RunSource;
  readonly painted?: () => Promise<unknown>;
}

/** One sequence being edited: its labels, the frame on screen, the selection, and the one way to change a label. */
export class Editor {
  readonly sequence: Sequence;
  readonly clock: Clock;
  readonly outbox: Outbox;
  readonly labels: Labels;
  readonly playhead: Playhead;
  readonly sync: LabelSync;
  readonly history: OperationHistory;
  readonly server: LabelServer;
  /** A past run whose tracks are drawn over the labels. */
  readonly run: OverlaidRun | undefined;
  readonly boxes: OverlaidBoxes;
  readonly candidates: Candidates;
  /** Identities, in the order picked. One that is deleted stays here, so that an undo brings it back selected. */
  readonly selection = signal<readonly string[]>([]);
  /** What the gesture in progress would change. Clearing it rolls the gesture back. */
  readonly preview = signal<DirectChange | null>(null);
  /** A passing message: what just happened, or why nothing did. */
  readonly notice = signal<{ text: string } | null>(null);

  readonly client: string;
  private lastPeople: readonly Person[] = [];

  readonly selected = computedList(() => this.selection.value.flatMap((id) => this.labels.tracks.value.get(id) ?? []));

  /** For what must not be redone whenever a selected track is edited. */
  readonly anySelected = computed(() => this.selected.value.length > 0);

  /** Every track, by number. */
  readonly inOrder = computed(() =>
    [...this.labels.tracks.value.values()].sort((a, b) => (a.number ?? 2 ** 53) - (b.number ?? 2 ** 53)),
  );

  /** False during a long jump, when the labels of the frame still on screen have been let go. */
  readonly ready = computed(() => this.playhead.shown.value !== null && this.labels.covers(this.frame));

  /** Without the gesture in progress, so that what depends on this rests during a drag. */
  readonly settledPeople = computed(() => {
    if (this.ready.value) this.lastPeople = this.peopleOf(this.labels.tracks.value.values());
    return this.lastPeople;
  });

  readonly people = computed(() => {
    const preview = this.preview.value;
    if (!preview) return this.settledPeople.value;
    const changed = effectOf(preview, this.labels.tracks.value, this.clock);
    const rest = this.settledPeople.value.filter(({ track }) => changed.every(({ id }) => id !== track.id));
    return [...rest, ...this.peopleOf(changed)];
  });

  readonly drafted = computed(() => drafted(this.outbox.drafts.value, this.labels.tracks.value, this.clock));

  /** Where refused changes would have put people in this frame, to be shown beside where they are. */
  readonly draftedPeople = computedList(() => {
    const { tracks, changed } = this.drafted.value;
    const people = this.peopleOf([...changed].flatMap((id) => tracks.get(id) ?? []));
    const stored = ({ track }: Person) => this.settledPeople.value.find((person) => person.track.id === track.id);
    return people.filter((person) => JSON.stringify(person.cuboid) !== JSON.stringify(stored(person)?.cuboid));
  });

  /** The selected track, when there is exactly one, and its person if it has a cuboid in this frame. */
  readonly focus = computed(() => {
    const [track, another] = this.selected.value;
    if (!track || another) return null;
    return { track, person: this.people.value.find((person) => person.track.id === track.id) };
  });

  constructor(setup: EditorSetup) {
    const { sequence, server, pictures, boxes, outbox, history, username, client, frame, run, painted } = setup;
    this.sequence = sequence;
    this.client = client;
    this.outbox = outbox;
    this.history = history;
    this.server = server;
    this.clock = new Clock(sequence.frames.numbers, sequence.frames.times, sequence.surface);
    this.run = run && new OverlaidRun(run, this.clock);
    this.labels = new Labels(outbox, this.clock, username);
    const hasLabels = (wanted: number) => this.labels.covers(wanted);
    this.playhead = new Playhead(this.clock, new Pictures(pictures), hasLabels, frame, painted);
    this.boxes = new OverlaidBoxes(boxes, this.clock, this.playhead);
    this.candidates = new Candidates(this, setup.candidates);
    this.sync = new LabelSync(server, outbox, this.labels, history, this.clock, client, () => ({
      frame: this.playhead.wanted.value,
      arrived: this.playhead.wanted.value === this.frame,
      identities: this.selection.value,
    }));
    // Computed even when nothing is drawn, since `lastPeople` and the snapshots for undo are taken on the way.
    this.people.subscribe(() => undefined);
  }

  get frame(): number {
    return this.playhead.frame.value;
  }

  get notes(): NoteState {
    return this.labels.notes.value;
  }

  can(action: Sequence["can"][number]): boolean {
    return this.sequence.can.includes(action);
  }

  /** Starts loading and saving, and returns the way to stop. */
  start(): () => void {
    const toLoad = computed(() => {
      const [wanted, shown] = [this.playhead.wanted.value, this.frame].map((frame) => framesToHold(frame, this.clock));
      const covered = this.labels.covers(this.playhead.wanted.value);
      return JSON.stringify([wanted, shown, covered, this.ready.value, this.selection.value]);
    });
    const stops = [
      this.playhead.start(),
      toLoad.subscribe(() => this.sync.nudge()),
      effect(() => this.history.forget(this.outbox.drafts.value.map(({ operation }) => operation.id))),
      this.sync.trouble.subscribe((trouble) => {
        if (!trouble) this.playhead.retry();
      }),
      effect(() => this.run?.load(this.playhead.wanted.value)),
      this.boxes.start(),
      this.candidates.start(),
      () => this.sync.stop(),
    ];
    void this.sync.run();
    return () => stops.forEach((stop) => stop());
  }

  say(text: string): void {
    this.notice.value = { text };
  }

  select(id: string, { toggle = false } = {}): void {
    const ids = this.selected.value.map((track) => track.id);
    if (!toggle) this.selection.value = [id];
    else this.selection.value = ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];
  }

  /** Selects the track, and goes to the frame nearest to `near` that it is in. */
  reveal(track: Track, near = this.frame): void {
    this.select(track.id);
    const segment = nearestSegment(track, near);
    if (segment) this.playhead.goTo(clamp(near, segment.first, segment.last));
  }

  /** The track's cuboid in this frame, or else at its nearest end. Null while that end is still loading. */
  nearestCuboid(track: Track): Cuboid | null {
    const segment = nearestSegment(track, this.frame);
    return segment ? cuboidAt(track, clamp(this.frame, segment.first, segment.last), this.clock) : null;
  }

  /**
   * Returns false, and says why, if it cannot be made. What takes time, such as a gesture, passes the `base` that it
   * started from, since a colleague's edit may arrive meanwhile.
   */
  submit(
    change: DirectChange,
    summary: string,
    base = this.labels.baseFor(identitiesOf(change)),
    frame = this.frame,
  ): boolean {
    if (!this.labels.awaits(identitiesOf(change))) return this.record(change, summary, base, frame);
    this.say("Your last change is still on its way, so nothing changed.");
    return false;
  }

  /** A typed or chosen value does not depend on what the screen shows, so it can follow an undo that is on its way. */
  enter(change: DirectChange, summary: string): boolean {
    return this.record(change, summary, this.labels.baseFor(identitiesOf(change)), this.frame);
  }

  /** For an operation that went to the server by a route of its own. It can be undone like any other. */
  noteStored(step: Step, effect: string): void {
    this.history.record(step);
    this.sync.nudge();
    this.say(effect);
  }

  /** Whether a held key may undo or redo once more: it must not run ahead of the screen, nor past a refusal. */
  get keepsUp(): boolean {
    return !this.labels.isBehind && this.outbox.drafts.value.every(({ operation }) => operation.change.kind !== "undo");
  }

  /** One that cannot be shown without the server is never left waiting, since the screen would not be what is saved. */
  travel(direction: Direction): void {
    const step = this.history.next(direction);
    if (!step) return;
    const summary = `${direction === "undo" ? "Undo" : "Redo"}: ${step.summary}`;
    const shown = this.labels.canShowUndo(step.id);
    const announce = () => this.say(step.frame === this.frame ? summary : `${summary}, at frame ${step.frame}`);
    const refuse = () => this.say(`Nothing changed. This ${direction} needs the server, which does not answer.`);
    if (!shown && this.sync.trouble.value) return refuse();
    const id = this.enqueue({ kind: "undo", target: step.id }, { ...step, summary }, this.labels.baseFor([]));
    const putBack = this.history.wayBack(direction);
    this.history.travel(direction, () => ({ ...step, id }));
    if (shown) return announce();
    this.sync.sendOnlyNow(id, (sent) => {
      if (sent) return announce();
      putBack(id);
      refuse();
    });
  }

  /**
   * Makes refused changes again, now on top of what the user has seen of their colleagues'. One for somebody who is
   * missing stays a draft. One that confirms for labels is still about those that the user saw then.
   */
  reapply(...drafts: readonly Entry[]): void {
    this.outbox.followOtherTabs();
    batch(() => {
      for (const { operation, order, summary, frame } of drafts.filter(canBeAppliedAgain)) {
        const { id, change, calibration } = operation;
        if (!this.outbox.drafts.value.some((draft) => draft.operation.id === id)) continue;
        if (change.kind === "undo" || missingFor(change, this.labels.tracks.value) !== undefined) continue;
        if (marksDone(change) && this.outbox.drafts.value.some((draft) => draft.order < order))
          return this.say("Frames are marked done only after the drafts before that are applied or discarded.");
        const base = confirms(change) ? operation.base : this.labels.baseFor(identitiesOf(change));
        if (!this.record(change, summary, base, frame, calibration)) return;
        this.outbox.discard(id);
      }
    });
  }

  proposedIn(range: FrameRange | null): Track[] {
    return this.inOrder.value.filter((track) => lowestState(partIn(track, range)) === "proposed");
  }

  private record(change: DirectChange, summary: string, base: number, frame: number, calibration?: number): boolean {
    const obstacle = this.obstacleTo(change);
    if (obstacle) this.say(obstacle);
    else {
      const step = { summary, frame, identities: identitiesOf(change) };
      this.history.record({ ...step, id: this.enqueue(change, step, base, calibration) });
    }
    return !obstacle;
  }

  /** Why it must not be made, where that can be known here. */
  private obstacleTo(change: DirectChange): string | null {
    const parts = partsOf(change);
    if (parts.length > MAX_BATCH) return `That is over ${MAX_BATCH} changes at once. Take a shorter stretch.`;
    // The next run clears the proposals out of done frames, which would then pass for complete without those people.
    const proposed = change.kind === "mark_done" && change.done ? this.proposedIn(change) : [];
    if (change.kind === "mark_done" && proposed.length > 0) {
      const who = `${capitalised(namesOf(proposed))} ${proposed.length > 1 ? "are" : "is"}`;
      return `${who} only proposed in ${frameSpan(change)}. Accept, verify or delete them first.`;
    }
    const locked = parts
      .filter((part) => part.kind !== "accept" && !(part.kind === "describe" && part.locked !== undefined))
      .flatMap(identitiesOf)
      .map((id) => this.labels.tracks.value.get(id))
      .find((track) => track?.locked);
    return locked ? `${capitalised(nameOf(locked))} is locked, so nothing changed.` : null;
  }

  private peopleOf(tracks: Iterable<Track>): Person[] {
    return [...tracks].flatMap((track) => personOf(track, this.frame, this.clock) ?? []);
  }

  private enqueue(
    change: Change,
    { summary, frame, identities }: Omit<Step, "id">,
    base: number,
    calibration = this.sequence.calibration.version,
  ): string {
    const id = uuid();
    this.outbox.add({ id, client: this.client, base, calibration, change }, summary, frame, identities);
    if (partsOf(change).every(({ kind }) => kind === "set_keyframe")) this.sync.hurry();
    else this.sync.nudge();
    return id;
  }
}
