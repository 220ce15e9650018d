import type { DatasetCard } from "../../api/releases";
import { optionsOf, Select, TextField } from "../../ui/fields";

const SCENES = optionsOf({ "": "Not stated", indoor: "Indoor", outdoor: "Outdoor", mixed: "Mixed" });
const ACTORS = optionsOf({ "": "Not stated", no: "No", yes: "Yes" });

interface Props {
  name: string;
  onName: (name: string) => void;
  card: DatasetCard;
  onCard: (card: DatasetCard) => void;
}

export function CardFields({ name, onName, card, onCard }: Props) {
  const enter = (key: keyof DatasetCard) => (text: string) => onCard({ ...card, [key]: text });
  return (
    <section aria-label="Dataset card">
      <h2>Name and dataset card</h2>
      <div class="tile">
        <div class="fields">
          <TextField
            label="Name of the release"
            required
            maxLength={100}
            placeholder="Station 1.0"
            value={name}
            onInput={onName}
          />
          <TextField label="Authors" maxLength={500} value={card.authors ?? ""} onInput={enter("authors")} />
        </div>
        <div class="fields">
          <TextField label="Licence" maxLength={500} value={card.licence ?? ""} onInput={enter("licence")} />
          <Select label="Scene" options={SCENES} value={card.scene ?? ""} onChange={enter("scene")} />
          <Select label="The people are actors" options={ACTORS} value={card.actors ?? ""} onChange={enter("actors")} />
        </div>
        <label>
          Description
          <textarea
            rows={3}
            maxLength={10000}
            value={card.description ?? ""}
            onInput={(event) => onCard({ ...card, description: event.currentTarget.value })}
          />
        </label>
      </div>
    </section>
  );
}
