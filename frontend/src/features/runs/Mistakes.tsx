import { useSignal } from "@preact/signals";
import type { Mistake, Report } from "../../api/review";
import type { Sequence } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { count, figure } from "../../ui/format";
import { PEOPLE } from "../../ui/scoring";
import { useDraft } from "../../ui/use-draft";
import { nameOfRun } from "./run-names";

const KINDS = { all: "All", miss: "Misses", false: "False tracks", switch: "Switches" } as const;
const PAGE = 50;

type Kind = keyof typeof KINDS;

interface Filter {
  readonly kind: Kind;
  readonly text: string;
}

const UNFILTERED: Filter = { kind: "all", text: "" };

/** A run has numbers of its own, so they are written with a T, as the editor tags them. */
function wordsFor({ kind, person, track, former_track }: Mistake, name: string): string {
  const labelled = `${name.charAt(0).toUpperCase()}${name.slice(1)} ${person ?? ""}`;
  if (kind === "miss") return `${labelled} is missed`;
  if (kind === "false") return `T${track ?? ""} ${name === PEOPLE ? "is nobody" : `matches no ${name}`}`;
  return `${labelled} goes from T${former_track ?? ""} to T${track ?? ""}`;
}

export function Mistakes({ sequence, report }: { sequence: Sequence; report: Report }) {
  const { run, mistakes, mistake_count, scored_class } = report;
  // Each mistake leads to the editor, and the filter is still wanted on coming back for the next.
  const [draft, setFilter] = useDraft<Filter>(`mistakes:${sequence.id}:${run.id}:${scored_class}`);
  const [filter, most] = [draft ?? UNFILTERED, useSignal(PAGE)];
  const wanted = filter.text.trim().toLowerCase();
  const words = (mistake: Mistake) => wordsFor(mistake, scored_class);
  const about = mistakes.filter((mistake) => !wanted || words(mistake).toLowerCase().split(" ").includes(wanted));
  const ofKind = (each: Kind) => about.filter((mistake) => each === "all" || mistake.kind === each);
  const listed = ofKind(filter.kind);
  const title = `Mistakes of ${nameOfRun(run)}`;
  const address = ({ first, person, track, former_track }: Mistake) =>
    pageAddress(sequence.id, "editor", {
      frame: first,
      select: person ?? undefined,
      run: run.id,
      track: [former_track, track].filter((number) => number !== null),
    });
  return (
    <section class="tile mistakes" aria-label={title}>
      <h2>{title}</h2>
      <div class="line">
        <div class="segmented">
          {(Object.keys(KINDS) as Kind[]).map((each) => (
            <Button key={each} aria-pressed={each === filter.kind} onClick={() => setFilter({ ...filter, kind: each })}>
              {KINDS[each]} <span class="muted">{ofKind(each).length}</span>
            </Button>
          ))}
        </div>
        <input
          type="search"
          aria-label="Number of a track"
          placeholder="7 or T7"
          value={filter.text}
          onInput={(event) => setFilter({ ...filter, text: event.currentTarget.value })}
        />
      </div>
      {listed.length === 0 && (
        <p class="muted">{mistakes.length > 0 ? "None like that." : "None on the scored frames."}</p>
      )}
      <div>
        {listed.slice(0, most.value).map((mistake, index) => (
          <a key={index} class="line" href={address(mistake)}>
            <span class="spacer">{words(mistake)}</span>
            <span class="muted">
              {frameSpan(mistake)}
              {mistake.frames > 1 && ` (${mistake.frames} scored)`}
            </span>
          </a>
        ))}
      </div>
      {listed.length > most.value && (
        <Button repeats onClick={() => (most.value += 4 * PAGE)}>
          Show more of the {figure(listed.length)}
        </Button>
      )}
      {mistake_count > mistakes.length && (
        <p class="muted">
          Only the longest {figure(mistakes.length)} of {count(mistake_count, "mistake")} are listed.
        </p>
      )}
    </section>
  );
}
