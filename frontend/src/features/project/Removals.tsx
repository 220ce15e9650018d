import { Button } from "../../ui/controls";
import { Select } from "../../ui/fields";
import { count } from "../../ui/format";
import type { Removal } from "./stores/draft";

interface Props {
  removals: Removal[];
  onChange: (removals: Removal[] | undefined) => void;
  onSave: () => Promise<unknown>;
}

/** Asked before saving settings that lack something which tracks have. */
export function Removals({ removals, onChange, onSave }: Props) {
  const choose = (index: number, removal: Removal) =>
    onChange(removals.map((each, place) => (place === index ? removal : each)));
  return (
    <div class="team-question" role="alert">
      <strong>Tracks still have what you are removing</strong>
      {removals.map(({ what, tracks, choice }, index) => (
        <p key={index} class="line">
          <span class="team-text">
            {count(tracks, "track")} with {what}
          </span>
          {choice && (
            <Select
              aria-label={`Instead of ${what}`}
              options={[
                ["", `Keep ${choice.value}`],
                ...choice.others.map((other) => [other, `Change to ${other}`] as const),
              ]}
              value={choice.replacement}
              onChange={(replacement) => choose(index, { what, tracks, choice: { ...choice, replacement } })}
            />
          )}
        </p>
      ))}
      <p class="muted">A track keeps what is removed, also in exports. Nobody can give it to another track.</p>
      <div class="line">
        <Button type="button" class="primary" onClick={onSave}>
          Save these changes
        </Button>
        <Button type="button" onClick={() => onChange(undefined)}>
          Cancel
        </Button>
      </div>
    </div>
  );
}
