import { batch, computed, signal } from "@preact/signals";
import type { SheetPage, SheetServer, SheetTrack } from "../../../api/review";
import type { Change } from "../../../api/types";
import { identitiesOf } from "../../../sync/changes";
import { Reviewer } from "./reviewer";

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

  /** The row that each change took off the sheet, for its undo to put back. */
  private readonly taken = new WeakMap<object, SheetTrack>();

  /** As they will be once the server has what was done and undone here. */
  readonly rows = computed(() => {
    const tracks = this.page.value?.tracks;
    if (!tracks) return [];
    const returning = this.pendingActions.value.flatMap(({ change, stands }) =>
      stands ? [] : (this.taken.get(change) ?? []),
    );
    const leaving = this.pendingFor(["verified", "delete"]);
    const [accepted, unaccepted] = [this.pendingFor(["accepted"]), this.pendingFor(["accepted"], false)];
    return [...new Map([...returning, ...tracks].map((row) => [row.identity, row])).values()]
      .filter(({ identity }) => !leaving.includes(identity))
      .map((row): SheetTrack => {
        if (accepted.includes(row.identity)) return { ...row, state: "accepted" };
        return unaccepted.includes(row.identity) ? { ...row, state: "proposed" } : row;
      })
      .sort((a, b) => a.number - b.number);
  });

  readonly current = computed(() => this.rows.value.find(({ number }) => number >= this.cursor.value));

  readonly decidable = computed(() => this.current.value?.identity === this.seen.value);

  readonly confident = computed(() => {
    const settled = this.pendingFor(["verified", "delete", "accepted"]);
    const proposed = new Set([...(this.page.value?.confident ?? []), ...this.pendingFor(["accepted"], false)]);
    return [...proposed].filter((identity) => !settled.includes(identity));
  });

  readonly nextPlace = computed<Place | null>(() => {
    const [page, place, kept] = [this.page.value, this.place.value, this.rows.value.length];
    if (!page) return null;
    const earlier = kept > 0 ? place : place.earlier;
    if (place.offset + page.tracks.length < page.count) return { ...place, offset: place.offset + kept, earlier };
    return page.next === null ? null : { first: page.next, offset: 0, earlier };
  });

  /** Only for the frames that the row shows. */
  decide(action: "Verify" | "Delete"): void {
    const row = this.current.value;
    if (!row || !this.hasBeenSeen(row.identity)) return;
    const { identity, number, first, last, is_part } = row;
    const change: Change =
      action === "Delete"
        ? { kind: "delete", identity, first, last }
        : { kind: "accept", identities: [identity], state: "verified", first, last };
    const frames = first === last ? ` in frame ${first}` : ` in frames ${first}–${last}`;
    this.taken.set(change, row);
    batch(() => {
      this.cursor.value = number;
      this.submit(change, `${action} ${number}${is_part ? frames : ""}`, first, this.wayBack());
    });
  }

  acceptConfident(): void {
    const identities = this.confident.value;
    if (identities.length === 0) return this.say("Every proposed track here has a sign of an error.");
    const summary = `Accept ${identities.length} ${identities.length === 1 ? "track" : "tracks"} with no error found`;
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

  /** The tracks of the pending actions of those kinds that stand or, if not `standing`, that are undone. */
  private pendingFor(kinds: readonly string[], standing = true): string[] {
    return this.pendingActions.value.flatMap(({ change, stands }) =>
      stands === standing &&
      change.kind !== "answer" &&
      kinds.includes(change.kind === "accept" ? change.state : change.kind)
        ? identitiesOf(change)
        : [],
    );
  }
}
