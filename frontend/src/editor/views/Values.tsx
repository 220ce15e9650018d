import { X } from "lucide-preact";
import { degrees, radians, type Cuboid, type Extents } from "../../geometry/cuboid";
import { nameOf } from "../../sync/track";
import { Button } from "../../ui/controls";
import { NumberField } from "../../ui/NumberField";
import { toggleOccluded } from "../commands/cuboids";
import type { Person } from "../stores/person";
import type { Workspace } from "../stores/workspace";
import { isWithinReach, keyframeChange, MAX_SIZE_M, MIN_SIZE_M, resizeChange } from "../tools/edits";
import { CommandButton } from "./CommandButton";
import { useField } from "./use-field";

/** A cuboid's numbers, to be read and typed. */
export function Values({ workspace, person }: { workspace: Workspace; person: Person }) {
  const { editor, cameras } = workspace;
  const { cuboid } = person;
  const name = nameOf(person.track);
  const lift = cuboid.z - workspace.ground.heightAt(cuboid);
  const common = { readOnly: !workspace.editable || person.track.locked, onFocus: () => editor.playhead.hold() };

  const firstFields = { x: useField(workspace, "position"), length: useField(workspace, "size") };

  const pose = (fields: Partial<Cuboid>, verb: string) => {
    const changed = { ...cuboid, ...fields };
    if (!Object.values(changed).every(Number.isFinite)) editor.say("That is not a number, so nothing changed.");
    else if (!isWithinReach(workspace, changed)) editor.say("That is far outside the scene, so nothing changed.");
    else editor.enter(keyframeChange(person, fields), `${verb} ${name}`);
  };
  const position = (key: "x" | "y" | "z") => (
    <NumberField
      {...common}
      label={key}
      field={key === "x" ? firstFields.x : undefined}
      value={cuboid[key]}
      decimals={2}
      onCommit={(value) =>
        pose(key === "z" ? { z: value } : workspace.ground.moved(cuboid, { ...cuboid, [key]: value }), "Move")
      }
    />
  );
  const extent = (label: string, key: keyof Extents) => (
    <NumberField
      {...common}
      label={label}
      field={key === "length" ? firstFields.length : undefined}
      value={cuboid[key]}
      decimals={2}
      onCommit={(value) => {
        if (value >= MIN_SIZE_M && value <= MAX_SIZE_M)
          editor.enter(resizeChange(person, { [key]: value }), `Resize ${name}`);
        else editor.say(`A size is from ${MIN_SIZE_M} to ${MAX_SIZE_M} metres, so nothing changed.`);
      }}
    />
  );

  return (
    <>
      <div class="values position">
        {position("x")}
        {position("y")}
        {position("z")}
        <NumberField
          {...common}
          label="Yaw °"
          value={degrees(cuboid.yaw)}
          decimals={0}
          onCommit={(value) => pose({ yaw: radians(value) }, "Turn")}
        />
      </div>
      <div class="values size">
        {extent("Length", "length")}
        {extent("Width", "width")}
        {extent("Height", "height")}
        <CommandButton workspace={workspace} id="ownSize">
          Own size
        </CommandButton>
      </div>
      {Math.abs(lift) >= 0.005 && (
        <p class="remark muted">
          {Math.abs(lift).toFixed(2)} m {lift > 0 ? "above" : "below"} ground
          <CommandButton workspace={workspace} id="toGround">
            To ground
          </CommandButton>
        </p>
      )}
      {person.occluded.length > 0 && (
        <p class="remark muted">
          Occluded in
          {person.occluded.map((camera) => (
            <Button
              key={camera}
              title="Mark visible from this frame on"
              disabled={common.readOnly}
              onClick={() => toggleOccluded(workspace, [person], camera)}
            >
              {cameras[camera]?.name} <X />
            </Button>
          ))}
        </p>
      )}
    </>
  );
}
