import type { DatasetCard } from "../../api/releases";

const CHOICES = {
  scene: ["Scene", { indoor: "Indoor", outdoor: "Outdoor", mixed: "Mixed" }],
  actors: ["The people are actors", { no: "No", yes: "Yes" }],
} as const;

interface Props {
  name: string;
  onName: (name: string) => void;
  card: DatasetCard;
  onCard: (card: DatasetCard) => void;
}

export function CardFields({ name, onName, card, onCard }: Props) {
  const field = (key: keyof DatasetCard) => ({
    value: card[key] ?? "",
    onInput: (event: { currentTarget: { value: string } }) => onCard({ ...card, [key]: event.currentTarget.value }),
  });
  return (
    <section aria-label="Dataset card">
      <h2>Name and dataset card</h2>
      <div class="tile">
        <div class="fields">
          <label>
            Name of the release
            <input
              required
              maxLength={100}
              placeholder="Station 1.0"
              value={name}
              onInput={(event) => onName(event.currentTarget.value)}
            />
          </label>
          <label>
            Authors
            <input maxLength={500} {...field("authors")} />
          </label>
        </div>
        <div class="fields">
          <label>
            Licence
            <input maxLength={500} {...field("licence")} />
          </label>
          {(["scene", "actors"] as const).map((key) => (
            <label key={key}>
              {CHOICES[key][0]}
              <select {...field(key)}>
                <option value="">Not stated</option>
                {Object.entries(CHOICES[key][1]).map(([value, title]) => (
                  <option key={value} value={value}>
                    {title}
                  </option>
                ))}
              </select>
            </label>
          ))}
        </div>
        <label>
          Description
          <textarea rows={3} maxLength={10000} {...field("description")} />
        </label>
      </div>
    </section>
  );
}
