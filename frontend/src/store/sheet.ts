import { batch, computed, signal } from "@preact/signals";
import type { SheetPage, SheetTrack } from "../api/review";
import type { Change } from "../api/types";
import { identitiesOf } from "./changes";
import type { FrameRange } from "./clock";
import { Reviewer, type ReviewServer } from "./reviewer";

export interface SheetServer extends ReviewServer {
  sheet(query: Partial<FrameRange> & { offset: number; rows_from?: number; rows_to?: number }): Promise<SheetPage>;
}

/** Where a page starts. */
interface Place {
  readonly first: number | undefined;
  readonly offset: number;
  readonly earlier?: Place;
}

/** The tracks that are not yet verified, a page at a time. One that is verified or deleted leaves, and the page refills. */
export class Sheet extends Reviewer<SheetServer> {
  readonly place = signal<Place>({ first: this.range.first, offset: 0 });
  /** Null while another page is on its way. */
  readonly page = signal<SheetPage | null>(null);
  /** A track's number, so that it falls on the next track when that one leaves. */
  readonly cursor = signal(0);

  /** As they will be once the server has what was done here. */
  readonly rows = computed(() => {
    const [leaving, accepted] = [this.pendingFor(["verified", "delete"]), this.pendingFor(["accepted"])];
    return (this.page.value?.tracks ?? [])
      .filter(({ identity }) => !leaving.includes(identity))
      .map((row): SheetTrack => (accepted.includes(row.identity) ? { ...row, state: "accepted" } : row));
  });

  readonly current = computed(() => this.rows.value.find(({ number }) => number >= this.cursor.value));

  readonly decidable = computed(() => this.current.value?.identity === this.seen.value);

  readonly confident = computed(() => {
    const settled = this.pendingFor(["verified", "delete", "accepted"]);
    return (this.page.value?.confident ?? []).filter((identity) => !settled.includes(identity));
  });

  readonly nextPlace = computed<Place | null>(() => {
    const [page, place, kept] = [this.page.value, this.place.value, this.rows.value.length];
    if (!page) return null;
    const earlier = kept > 0 ? place : place.earlier;
    if (place.offset + page.tracks.length < page.count) return { ...place, offset: place.offset + kept, earlier };
    return page.next === null ? null : { first: page.next, offset: 0, earlier };
  });

  decide(deed: "Verify" | "Delete"): void {
    const row = this.current.value;
    if (!row || !this.hasBeenSeen(row.identity)) return;
    const { identity, number, first } = row;
    const change: Change =
      deed === "Delete"
        ? { kind: "delete", identity, ...this.range }
        : { kind: "accept", identities: [identity], state: "verified", ...this.range };
    batch(() => {
      this.cursor.value = number;
      this.submit(change, `${deed} ${number}`, first, this.wayBack());
    });
  }

  acceptConfident(): void {
    const identities = this.confident.value;
    if (identities.length === 0) return this.say("No proposed track here is confident.");
    const summary = `Accept ${identities.length} confident ${identities.length === 1 ? "track" : "tracks"}`;
    this.submit(
      { kind: "accept", identities, state: "accepted", ...this.range },
      summary,
      this.page.value?.first ?? 0,
      this.wayBack(),
    );
  }

  skip(): void {
    const row = this.current.value;
    if (!row) return;
    this.cursor.value = row.number + 1;
    this.goOnPastTheEnd();
  }

  back(): void {
    this.cursor.value = this.rows.value.findLast(({ number }) => number < this.cursor.value)?.number ?? 0;
  }

  turnTo(place: Place | null | undefined, cursor = 0): void {
    if (!place) return;
    batch(() => {
      if (place !== this.place.value) this.page.value = null;
      this.place.value = place;
      this.cursor.value = cursor;
    });
    this.refreshSoon();
  }

  protected async refresh(): Promise<void> {
    const place = this.place.value;
    const { first: rows_from, last } = this.range;
    const page = await this.server.sheet({ first: place.first, last, offset: place.offset, rows_from, rows_to: last });
    if (place !== this.place.value) return;
    batch(() => {
      this.adopt(page);
      this.page.value = page;
    });
    this.goOnPastTheEnd();
  }

  /** While anything is being saved, the page may yet be refilled. */
  private goOnPastTheEnd(): void {
    if (!this.current.value && this.outbox.pending.value.length === 0) this.turnTo(this.nextPlace.value);
  }

  private wayBack(): () => void {
    const [place, cursor] = [this.place.value, this.cursor.value];
    return () => this.turnTo(place, cursor);
  }

  private pendingFor(deeds: readonly string[]): string[] {
    return this.outbox.pending.value.flatMap(({ operation: { change } }) =>
      change.kind !== "answer" && deeds.includes(change.kind === "accept" ? change.state : change.kind)
        ? identitiesOf(change)
        : [],
    );
  }
}
