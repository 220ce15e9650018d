/** Invented data and a stand-in for the server, for the unit tests. */

import { ApiError } from "../api/errors";
import type { Candidate, Edit, LabelServer, Operation, PictureSource, Sequence, State } from "../api/types";
import { Editor } from "../editor/stores/editor";
import type { CameraRecord } from "../geometry/camera";
import { Clock, within, type FrameRange } from "../geometry/clock";
import { PERSON_SIZE, type Cuboid } from "../geometry/cuboid";
import { FLAT } from "../geometry/ground";
import { effectOf, emptyTrack, withTracks } from "../sync/changes";
import { OperationHistory } from "../sync/history";
import { Outbox } from "../sync/outbox";
import { NO_PICTURES } from "../sync/pictures";
import type { KeyValueStore } from "../sync/storage";
import { keyframesAround, type Track, type Tracks } from "../sync/track";

/** Level, 2 m above the origin and looking along y: a world point lands at (960 + 1000 x/y, 540 + 1000 (2 - z)/y). */
export const LEVEL_CAMERA: CameraRecord = {
  name: "level",
  width: 1920,
  height: 1080,
  model: "opencv",
  K: [
    [1000, 0, 960],
    [0, 1000, 540],
    [0, 0, 1],
  ],
  dist: [],
  R: [
    [1, 0, 0],
    [0, 0, -1],
    [0, 1, 0],
  ],
  t: [0, 2, 0],
};

const NUMBERS = Array.from({ length: 1000 }, (_, frame) => frame);
const TIMES = NUMBERS.map((frame) => frame / 10);
export const CLOCK = new Clock(NUMBERS, TIMES);

export const at = (x: number, fields: Partial<Cuboid> = {}): Cuboid => ({
  ...PERSON_SIZE,
  x,
  y: 10,
  z: 0,
  yaw: 0,
  ...fields,
});

/** Each segment is given as its keyframes' x by frame. */
export function walker(id: string, state: State, ...segments: Record<number, number>[]): Track {
  const frames = segments.map((xs) => Object.keys(xs).map(Number));
  return {
    id,
    number: id.charCodeAt(0) - 96,
    label: "person",
    attributes: {},
    locked: false,
    segments: frames.map((own) => ({ first: Math.min(...own), last: Math.max(...own), state })),
    keyframes: segments.flatMap((xs) =>
      Object.entries(xs).map(([frame, x]) => ({
        frame: Number(frame),
        origin: "model" as const,
        cuboid: at(x),
        own_size: false,
        occluded: [],
      })),
    ),
  };
}

export const tracksOf = (...tracks: Track[]) => withTracks(new Map(), tracks);

export function memoryStorage(): KeyValueStore {
  const items = new Map<string, string>();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
  };
}

/** Its conflicts are by whole track, and it has no undo. The browser tests use the real server. */
export class FakeServer implements LabelServer {
  readonly edits: Edit[] = [];
  readonly rangesRead: FrameRange[] = [];
  /** Every request fails with this. */
  failure: ApiError | null = null;
  /** Operations are stored, but the answer never arrives. */
  losesAnswers = false;

  constructor(public stored: Tracks) {}

  async send(operation: Operation): Promise<Edit> {
    await this.reach();
    const edit = this.edits.find(({ id }) => id === operation.id) ?? this.apply(operation);
    if (this.losesAnswers) throw new ApiError(0, "No answer.");
    return edit;
  }

  async log(after: number) {
    await this.reach();
    return { revision: this.edits.length, calibration_version: 1, edits: this.edits.slice(after, after + 3) };
  }

  outline() {
    return this.listed();
  }

  private async listed(identities?: string[]) {
    await this.reach();
    const tracks = [...this.stored.values()].filter(({ id }) => identities?.includes(id) ?? true);
    return {
      revision: this.edits.length,
      tracks: tracks.map(({ id, number, label, attributes, attribute_spans, locked, segments }) => ({
        id,
        attributes,
        attribute_spans: attribute_spans?.slice(),
        locked,
        number: number ?? 99,
        label,
        segments: [...segments],
      })),
    };
  }

  async tracks(range: FrameRange, identities?: string[]) {
    const outline = await this.listed(identities);
    this.rangesRead.push({ first: range.first, last: range.last });
    const tracks = outline.tracks.map((listed) => {
      const track = this.stored.get(listed.id) ?? emptyTrack(listed.id);
      const nearest = [keyframesAround(track, range.first - 1)[0], keyframesAround(track, range.last)[1]];
      const known = track.keyframes.filter((keyframe) => within(range, keyframe.frame) || nearest.includes(keyframe));
      const reaches = ({ first, last }: FrameRange) => first <= range.last && range.first <= last;
      const segments = listed.segments
        .filter((segment) => Boolean(identities) || reaches(segment))
        .map((it) => ({ ...it, keyframes: known.filter(({ frame }) => reaches(it) && within(it, frame)) }));
      return { ...listed, segments };
    });
    return { ...outline, tracks };
  }

  async notes() {
    await this.reach();
    return { revision: this.edits.length, comments: [], done: [] };
  }

  /** There is a box in two views at every whole metre of x. */
  async snap(_: number, cuboid: Cuboid) {
    await this.reach();
    return { cuboid: { ...cuboid, x: Math.round(cuboid.x), height: 1.6 }, views: 2 };
  }

  /** The detections go on for ten frames after a track's last, and stand at x = 2. */
  sweep() {
    return Promise.resolve({ revision: 0, next: null, clips: [] });
  }

  async follow(identity: string) {
    await this.reach();
    const end = this.stored.get(identity)?.segments.at(-1)?.last;
    if (end === undefined) throw new ApiError(400, "There is no such person.");
    const stretch = [end + 1, end + 10].map((frame) => ({ frame, cuboid: at(2) }));
    return { kind: "extend" as const, identity, stretches: [stretch], replaces: [], meets: [] };
  }

  private reach(): Promise<void> {
    return this.failure ? Promise.reject(this.failure) : Promise.resolve();
  }

  private apply({ id, client, base, change }: Operation): Edit {
    if (change.kind === "undo") throw new ApiError(400, "No undo here.");
    const rewritten = effectOf(change, this.stored, CLOCK);
    const unseen = this.edits.slice(base).filter((edit) => edit.client !== client);
    if (
      unseen.some(({ touched }) => touched.some(({ identity }) => rewritten.some((track) => track.id === identity)))
    ) {
      throw new ApiError(409, "A colleague was first.");
    }
    this.stored = withTracks(this.stored, rewritten);
    const touched = rewritten.map((track) => ({ identity: track.id, first: CLOCK.first, last: CLOCK.last }));
    const edit = {
      revision: this.edits.length + 1,
      id,
      client,
      kind: change.kind,
      author: client,
      created: "",
      touched,
    };
    this.edits.push(edit);
    return edit;
  }
}

interface Options {
  client?: string;
  storage?: KeyValueStore;
  /** What a tab keeps through a reload. */
  tab?: KeyValueStore;
  sequence?: Partial<Sequence>;
  can?: Sequence["can"];
  pictures?: PictureSource;
  candidates?: Candidate[];
}

/** Lets every promise that can settle do so. */
export const settled = () => new Promise((resolve) => setTimeout(resolve));

/** An editor showing frame 0. It talks to the server only when a test calls `sync.exchange()`. */
export async function openTestEditor(server: LabelServer, options: Options = {}): Promise<Editor> {
  const {
    client = "me",
    storage = memoryStorage(),
    can = ["view", "edit"],
    pictures = NO_PICTURES,
    tab = memoryStorage(),
  } = options;
  const sequence: Sequence = {
    id: 1,
    name: "test",
    project: 1,
    calibrated: true,
    synthetic: true,
    camera_count: 1,
    frame_count: CLOCK.count,
    duration_s: 100,
    can,
    region: [-10, 0, 10, 20],
    region_polygon: null,
    terrain: { key: "", name: "", summary: "", level: 0, relief: null },
    surface: FLAT,
    calibration: { version: 1, cameras: [LEVEL_CAMERA] },
    frames: { numbers: NUMBERS, times: TIMES },
    has_pictures: true,
    ground: [-12, -2, 12, 22],
    ...options.sequence,
  };
  const editor = new Editor({
    sequence,
    server,
    pictures,
    boxes: () => Promise.resolve({ sets: [], frames: [] }),
    candidates: () => Promise.resolve(options.candidates ?? []),
    outbox: new Outbox(storage, "test:"),
    history: new OperationHistory(tab, "test:"),
    username: client,
    client,
    frame: 0,
  });
  editor.playhead.widths.value = [480];
  editor.playhead.start();
  await editor.sync.exchange();
  await settled();
  return editor;
}

/** The x of everyone on screen, by identity. */
export const xsOf = (editor: Editor) =>
  Object.fromEntries(editor.people.value.map(({ track, cuboid }) => [track.id, cuboid.x]));
