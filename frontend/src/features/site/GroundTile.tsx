/** Choosing the ground: a level, a mesh with what it leaves open, or one that the sequence had before. */

import type { GroundForm, Server, SiteState } from "../../api/calibrating";
import type { Question } from "../../api/imports";
import type { Terrain } from "../../api/types";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select, TextField } from "../../ui/fields";
import { FileButton } from "../../ui/FileButton";
import { useAction } from "../../ui/use-action";
import { decimal, promptFor, wordFor } from "../imports/Questions";

interface Props {
  server: Server;
  site: SiteState;
  shown: Terrain;
  onShow: (terrain: Terrain) => Promise<void>;
  trial: Trial | undefined;
  onTrial: (trial: Trial | undefined) => void;
}

/** The mesh that was sent and what has been said of it, with what it still leaves open. */
export interface Trial {
  readonly form: GroundForm;
  readonly question?: Question | null;
}

const CHOICES = { units: ["m", "cm", "mm"], up: ["z", "y"] } as const;
const LABELS = { units: "Unit", up: "Up", below: "Leave out above z", level: "The plane's z" };

export function GroundTile({ server, site, shown, onShow, trial, onTrial }: Props) {
  const { form, question }: Trial = trial ?? { form: {} };
  const { busy, failure, run } = useAction();
  const attempt = (next: GroundForm) => {
    onTrial({ form: next });
    return run(async () => {
      const tried = await server.tryGround(next);
      if (tried.ground) await onShow(tried.ground);
      onTrial({ form: next, question: tried.question });
    });
  };
  const choose = (terrain: Terrain) => {
    onTrial(undefined);
    return run(() => onShow(terrain));
  };
  const give = (name: string, text: string) => void attempt({ ...form, [name]: text || undefined });
  const typed = (name: "below" | "level", placeholder: string) => (
    <TextField
      label={LABELS[name]}
      key={form[name]}
      defaultValue={form[name]?.toString() ?? ""}
      inputMode="decimal"
      autocomplete="off"
      {...{ placeholder, disabled: busy }}
      onChange={(text) => give(name, decimal(text.trim()))}
    />
  );
  const others = [...(shown.key === site.ground.key ? [] : [site.ground]), ...site.earlier];
  return (
    <section class="tile" aria-label="Ground" aria-busy={busy}>
      <h2>Ground</h2>
      {shown.name && <strong>{shown.name}</strong>}
      <p class="muted">{busy ? "Reading…" : shown.summary}</p>
      {question && (
        <p class="caution" role="alert">
          {promptFor(question.option)} {question.text.charAt(0).toUpperCase() + question.text.slice(1)}.
        </p>
      )}
      <Failure error={failure} />
      <div class="site-fields">
        {form.upload &&
          (["units", "up"] as const).map((name) => (
            <Select
              key={name}
              label={LABELS[name]}
              options={[
                ["", "not said"],
                ...CHOICES[name].map((choice) => [choice, wordFor(`ground_${name}`, choice)] as const),
              ]}
              value={form[name] ?? ""}
              disabled={busy}
              onChange={(choice) => give(name, choice)}
            />
          ))}
        {form.upload && typed("below", "nothing")}
        {(form.upload ?? !shown.relief) && typed("level", String(shown.level))}
      </div>
      <FileButton
        label="Choose a mesh (PLY, OBJ)"
        accept=".ply,.obj"
        send={async (file, onProgress) => attempt(await server.upload(file, onProgress))}
      />
      {shown.relief && !others.some(({ key }) => !key) && (
        <Button disabled={busy} onClick={() => attempt({})}>
          Use a plane
        </Button>
      )}
      {others.map(
        (terrain) =>
          terrain.key !== shown.key && (
            <Button key={terrain.key} title={terrain.summary} disabled={busy} onClick={() => choose(terrain)}>
              Back to {terrain.relief ? terrain.name || "the mesh" : `the plane z = ${terrain.level}`}
              {"version" in terrain && ` (version ${String(terrain.version)})`}
            </Button>
          ),
      )}
    </section>
  );
}
