/** How a calibration's file is read: which key holds what, and which way its poses lead. */

import type { Inspection } from "../../api/imports";
import { Button } from "../../ui/controls";
import { Check, Select } from "../../ui/fields";
import type { ImportSession } from "./stores/session";

const ABSENT = "none";

export function CalibrationReading({ session, inspection }: { session: ImportSession; inspection: Inspection }) {
  const { keys = {}, invert_poses = false } = session.answers.value;
  const choose = (role: string, key: string) =>
    session.answer({ keys: Object.fromEntries(Object.entries({ ...keys, [role]: key }).filter(([, each]) => each)) });
  const roles = inspection.keys.filter(({ role, key, choices }) => key ?? (choices.length > 0 || role in keys));
  return (
    <>
      <Check
        label="Invert the poses"
        checked={invert_poses}
        onChange={(ticked) => session.answer({ invert_poses: ticked })}
      />
      {roles.length > 0 && (
        <details class="calibration-keys" open={"keys" in session.asked.value}>
          <summary>Keys</summary>
          {roles.map(({ role, meaning, key, choices }) => (
            <Select
              key={role}
              label={meaning.charAt(0).toUpperCase() + meaning.slice(1)}
              options={[
                ["", role in keys ? "a usual key" : key ? `${key} (usual)` : "not found"],
                ...choices,
                [ABSENT, "there is none"],
              ]}
              value={keys[role] ?? ""}
              onChange={(chosen) => choose(role, chosen)}
            />
          ))}
        </details>
      )}
    </>
  );
}

export function InvertedPoses({ session }: { session: ImportSession }) {
  const { invert_poses = false } = session.answers.value;
  return (
    <section class="tile question" aria-label="Inverted poses">
      <h2>The poses seem to be inverted</h2>
      <p class="muted">
        Read this way, cameras are under the ground or tilted sideways. Read the other way round, they are upright above
        it.
      </p>
      <div class="line">
        <Button class="primary" onClick={() => session.answer({ invert_poses: !invert_poses })}>
          {invert_poses ? "Do not invert them" : "Invert them"}
        </Button>
      </div>
    </section>
  );
}
