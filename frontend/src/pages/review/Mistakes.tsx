import { useSignal } from "@preact/signals";
import type { Mistake, Report } from "../../api/review";
import type { Sequence } from "../../api/types";
import { Button } from "../../ui/controls";
import { count, frameSpan } from "../../views/format";
import { pageAddress } from "../address";
import { nameOfRun } from "./run-names";

const KINDS = { all: "All", miss: "Misses", false: "False tracks", switch: "Switches" } as const;
const PAGE = 50;

type Kind = keyof typeof KINDS;

/** A run has numbers of its own, so they are written with a T, as the editor tags them. */
function wordsFor({ kind, person, track, former_track }: Mistake): string {
  if (kind === "miss") return `Person ${person ?? ""} is missed`;
  if (kind === "false") return `T${track ?? ""} is nobody`;
  return `Person ${person ?? ""} goes from T${former_track ?? ""} to T${track ?? ""}`;
}

export function Mistakes({
  sequence,
  report: { run, mistakes, mistake_count },
}: {
  sequence: Sequence;
  report: Report;
}) {
  const [kind, text, most] = [useSignal<Kind>("all"), useSignal(""), useSignal(PAGE)];
  const wanted = text.value.trim().toLowerCase();
  const about = mistakes.filter((mistake) => !wanted || wordsFor(mistake).toLowerCase().split(" ").includes(wanted));
  const ofKind = (each: Kind) => about.filter((mistake) => each === "all" || mistake.kind === each);
  const listed = ofKind(kind.value);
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
            <Button key={each} aria-pressed={each === kind.value} onClick={() => (kind.value = each)}>
              {KINDS[each]} <span class="muted">{ofKind(each).length}</span>
            </Button>
          ))}
        </div>
        <input
          type="search"
          aria-label="Person or track"
          placeholder="7 or T7"
          onInput={(event) => (text.value = event.currentTarget.value)}
        />
      </div>
      {listed.length === 0 && (
        <p class="muted">{mistakes.length > 0 ? "None like that." : "None on the scored frames."}</p>
      )}
      <div>
        {listed.slice(0, most.value).map((mistake, index) => (
          <a key={index} class="line" href={address(mistake)}>
            <span class="spacer">{wordsFor(mistake)}</span>
            <span class="muted">
              {frameSpan(mistake)}
              {mistake.frames > 1 && ` (${mistake.frames} scored)`}
            </span>
          </a>
        ))}
      </div>
      {listed.length > most.value && (
        <Button onClick={() => (most.value += 4 * PAGE)}>Show more of the {listed.length.toLocaleString("en")}</Button>
      )}
      {mistake_count > mistakes.length && (
        <p class="muted">
          Only the longest {mistakes.length.toLocaleString("en")} of {count(mistake_count, "mistake")} are listed.
        </p>
      )}
    </section>
  );
}
