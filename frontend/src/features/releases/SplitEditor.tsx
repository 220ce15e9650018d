import { Plus, X } from "lucide-preact";
import type { PlanCounts } from "../../api/releases";
import type { SequenceSummary } from "../../api/types";
import { pageAddress } from "../../ui/address";
import { Button, IconButton } from "../../ui/controls";
import { figure } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { AmountInput } from "./AmountInput";
import { Refusal, Swatch } from "./parts";
import { SplitLane } from "./SplitLane";
import { byFrames, newSplit, PRESETS, withPreset, type Draft, type DraftSplit, type Mode } from "./stores/draft";

const MODES: Record<Mode, string> = { ratio: "By ratio", frames: "By frames", sequence: "By sequence" };
const COLUMNS = { frames: "Frames", done_frames: "Done", people: "People", cuboids: "Positions" } as const;

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
  sequences: SequenceSummary[];
  /** The last that the server gave, and whether they are of this draft. */
  counts?: PlanCounts;
  current: boolean;
  problem: unknown;
  returns: number;
}

export function SplitEditor({ draft, onChange, sequences, counts, current, problem, returns }: Props) {
  const parts = counts?.parts ?? [];
  const chosen = draft.sequences.flatMap((id) => sequences.find((each) => each.id === id) ?? []);
  const choose = (mode: Mode) =>
    mode !== draft.mode && onChange(mode === "frames" ? byFrames(draft, parts) : { ...draft, mode });
  const add = () => {
    const name = ["train", "test", "val"].find((each) => !draft.splits.some((split) => split.name === each)) ?? "";
    const share = Math.floor((draft.splits[0]?.share ?? 0) / 9);
    const others = draft.splits.map((split, index) => (index ? split : { ...split, share: split.share - share }));
    onChange({ ...draft, splits: [...others, newSplit(name, share)] });
  };
  return (
    <section aria-label="Splits">
      <header>
        <h2>Splits</h2>
        <span class="spacer" />
        {Object.entries(MODES).map(([mode, title]) => (
          <Button
            key={mode}
            type="button"
            class="quiet"
            aria-pressed={draft.mode === mode}
            onClick={() => choose(mode as Mode)}
          >
            {title}
          </Button>
        ))}
      </header>
      <div class="tile">
        {chosen.map((sequence) => (
          <SplitLane key={sequence.id} {...{ sequence, draft, onChange, parts, current, returns }} />
        ))}
        <table class="figures">
          <thead>
            <tr>
              <th>Split</th>
              {draft.mode === "ratio" && <th>Share, %</th>}
              {Object.values(COLUMNS).map((title) => (
                <th key={title}>
                  <Terms>{title}</Terms>
                </th>
              ))}
              <th title="Its labels are exported into an archive of their own.">Withhold labels</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {draft.splits.map((split, index) => (
              <SplitRow key={split.key} {...{ draft, onChange, split, index, counts, current }} />
            ))}
          </tbody>
        </table>
        <div class="line release-wrap">
          <Button type="button" repeats onClick={add}>
            <Plus /> Add a split
          </Button>
          {Object.entries(PRESETS).map(([title, shares]) => (
            <Button key={title} type="button" onClick={() => onChange(withPreset(draft, shares))}>
              {title}
            </Button>
          ))}
          <span class="spacer" />
          <span class="muted" title="The least time between two splits of one sequence. The earlier one gives way.">
            Guard gap
          </span>
          <AmountInput
            label="Guard gap in seconds"
            step="any"
            value={draft.gap_s}
            onInput={(gap_s) => onChange({ ...draft, gap_s })}
          />
          <span class="muted">s</span>
        </div>
        <Refusal reason={problem} />
        {counts && !problem && draft.splits.length > 1 && <SharedPeople counts={counts} sequences={chosen} />}
      </div>
    </section>
  );
}

type RowProps = Pick<Props, "draft" | "onChange" | "counts" | "current"> & { split: DraftSplit; index: number };

function SplitRow({ draft, onChange, split, index, counts, current }: RowProps) {
  const edit = (fields: Partial<DraftSplit>) =>
    onChange({ ...draft, splits: draft.splits.map((each) => (each === split ? { ...split, ...fields } : each)) });
  const remove = () => {
    const others = draft.splits.filter((each) => each !== split);
    onChange({
      ...draft,
      splits: others.map((each, at) => (at ? each : { ...each, share: each.share + split.share })),
    });
  };
  const own = counts?.parts.filter((part) => part.split === split.name.trim()) ?? [];
  return (
    <tr>
      <td>
        <span class="release-name">
          <Swatch split={index} />
          <input
            aria-label={`Name of split ${index + 1}`}
            maxLength={50}
            value={split.name}
            onInput={(event) => edit({ name: event.currentTarget.value })}
          />
        </span>
      </td>
      {draft.mode === "ratio" && (
        <td>
          <AmountInput
            label={`Share of ${split.name}`}
            step="any"
            value={split.share}
            onInput={(share) => edit({ share })}
          />
        </td>
      )}
      {(Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]).map((column) => (
        <td key={column} aria-busy={!current}>
          {own.length > 0 ? figure(own.reduce((sum, part) => sum + part[column], 0)) : "–"}
        </td>
      ))}
      <td>
        <input
          type="checkbox"
          aria-label={`Withhold the labels of ${split.name}`}
          checked={split.withheld}
          onChange={() => edit({ withheld: !split.withheld })}
        />
      </td>
      <td>
        <IconButton
          icon={X}
          label={`Remove the split ${split.name}`}
          disabled={draft.splits.length === 1}
          onClick={remove}
        />
      </td>
    </tr>
  );
}

function SharedPeople({ counts, sequences }: { counts: PlanCounts; sequences: SequenceSummary[] }) {
  const { shared, shared_count } = counts;
  if (shared_count === 0) return <p class="muted">Nobody appears in more than one split.</p>;
  const prefix = (id: number) => (sequences.length > 1 ? `${sequences.find((each) => each.id === id)?.name}: ` : "");
  return (
    <details>
      <summary>
        <span class="caution">
          {shared_count === 1 ? "1 person appears" : `${figure(shared_count)} people appear`} in more than one split.
        </span>{" "}
        <span class="muted">A guard gap makes them fewer. A ReID export keeps each of them to one split.</span>
      </summary>
      <div class="release-links">
        {shared.map(({ sequence, id, frame, splits }) => (
          <a key={`${sequence} ${id}`} target="_blank" href={pageAddress(sequence, "editor", { frame, select: id })}>
            {prefix(sequence)}Person {id}: {splits.join(", ")}
          </a>
        ))}
        {shared_count > shared.length && <p class="muted">And {figure(shared_count - shared.length)} more.</p>}
      </div>
    </details>
  );
}
