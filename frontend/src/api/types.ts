/** Short names for the API's shapes. `npm run types` makes schema.d.ts from the server. */

import type { FrameRange } from "../geometry/clock";
import type { Cuboid } from "../geometry/cuboid";
import type { Ground } from "../geometry/ground";
import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Project = Schemas["Project"];
export type SequenceSummary = Schemas["Sequence"];
export type Terrain = Schemas["Terrain"];
/** `surface` is its `terrain`, with the cells loaded. */
export type Sequence = Schemas["SequenceDetail"] & { readonly surface: Ground };

export type Keyframe = Schemas["Keyframe"];
export type Segment = Schemas["SegmentOutline"];
export type State = Segment["state"];
export type Outline = Schemas["Outline"];
export type TrackWindow = Schemas["Window"];

export type Operation = Schemas["OperationRequest"];
export type Change = Operation["change"];
export type Edit = Schemas["Edit"];
export type Log = Schemas["Feed"];

export type StoredSet = Schemas["StoredSet"];
export type Detections = Schemas["Detections"];

export type Point = Schemas["Point"];
export type Candidate = Schemas["Candidate"];

export type Job = Schemas["Job"];
export type RunOptions = Schemas["RunOptions"];
export type RunRequest = Schemas["RunRequest"];
export type RunEstimate = Schemas["Estimate"];
export type ExportRequest = Schemas["ExportRequest"];

export type SingleChange = Schemas["SingleChangeRequest"];
export type ChangeOf<Kind extends Change["kind"]> = Extract<Change, { kind: Kind }>;
export type HistoryEntry = Schemas["HistoryEntry"];
export type DeletedTrack = Schemas["DeletedTrack"];
export type Comment = Schemas["Comment"];
export type StoredNotes = Schemas["Notes"];
export type Snapped = Schemas["Snapped"];

export type SweepClip = Schemas["SweepClip"];

export type Labelling = Schemas["LabellingRequest"];
export type LabelClass = Schemas["Class"];
export type Attribute = Schemas["Attribute"];
export type AttributeSpan = Schemas["AttributeSpan"];
export type Member = Schemas["MemberRequest"];
export type Progress = Schemas["Progress"];

export interface LabelServer {
  send(operation: Operation): Promise<Edit>;
  log(after: number): Promise<Log>;
  outline(atLeast?: number): Promise<Outline>;
  /** Tracks that are named come with all their segments, and the others with those in the range. */
  tracks(range: FrameRange, identities?: string[], background?: boolean): Promise<TrackWindow>;
  notes(): Promise<StoredNotes>;
  snap(frame: number, cuboid: Cuboid, label: string, resize: boolean): Promise<Snapped>;
  follow(identity: string, frame: number): Promise<ChangeOf<"extend"> & { meets: string[] }>;
  sweep(range: FrameRange): Promise<Schemas["Sweep"]>;
}

/** Null stands for a camera without a picture of that frame. */
export type LoadedPicture = ImageBitmap | null | "failed";

export interface PictureSource {
  previews(frame: number, cameras: readonly number[]): Promise<LoadedPicture[]>;
  /** Says which frames will be asked for next, in that order. */
  prefetch?(frames: readonly number[], cameras: readonly number[]): void;
  sharp(frame: number, camera: number, width: number): Promise<ImageBitmap | null>;
}

export type CandidateSource = (range: FrameRange) => Promise<Candidate[]>;

/** Without a set, each frame's boxes are from the first set that has some there. */
export type BoxSource = (range: FrameRange, set?: number) => Promise<Detections>;
