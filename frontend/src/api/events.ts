/** What the server pushes to an open page. annotator/server/events/news.py writes it. */

import type { Job, Log, TrackWindow } from "./types";

/** The edits after the revision `after`. */
export interface PushedEdits extends Log {
  readonly after: number;
  /** Those in which the edits only placed keyframes, with all their segments and those keyframes. */
  readonly tracks: TrackWindow["tracks"];
}

export interface Visit {
  readonly username: string;
  readonly frame: number;
}

/** A field is there when it has changed. `jobs` are of all the user's projects, and the others of the page's sequence. */
export interface News {
  readonly log?: PushedEdits;
  readonly jobs?: readonly Job[];
  readonly present?: readonly Visit[];
  /** Changes when the assigned ranges do. */
  readonly ranges?: number;
}

/** What a page says of itself. */
export interface Place {
  readonly sequence?: number;
  readonly frame?: number;
}

export const openEvents = () => new WebSocket(`${location.origin.replace("http", "ws")}/api/events/`);
