/** The tracks that a cuboid may belong to, each on a number key. */

import { cropAddress } from "../../api/client";
import type { Choice } from "../../api/review";
import { isWide } from "../../geometry/cuboid";
import { Button } from "../../ui/controls";
import { capitalised } from "../../ui/format";
import { titleOf } from "./words";

export const SOMEBODY_ELSE_KEY = "0";

/** For each key, what it chooses. Without a choice, it is somebody else. */
export const choiceKeys = (choices: readonly Choice[], choose: (choice?: Choice) => unknown) =>
  Object.fromEntries([undefined, ...choices].map((choice, index) => [String(index), () => choose(choice)]));

interface Props {
  sequence: { id: number; has_pictures: boolean };
  choices: readonly Choice[];
  onChoose: (choice: Choice) => unknown;
  onLoad?: (address: string, loaded: boolean) => void;
}

export function Choices({ sequence, choices, onChoose, onLoad }: Props) {
  return (
    <div class="who" role="group" aria-label="Who it may be">
      {choices.map((choice, index) => (
        <Button key={choice.number} aria-label={titleOf(choice)} onClick={() => onChoose(choice)}>
          <span class="line">
            <kbd aria-hidden>{index + 1}</kbd> {capitalised(choice.label)} <strong>{choice.number}</strong>
          </span>
          <span class={choice.crops.some(({ cuboid }) => isWide(cuboid)) ? "portraits wide" : "portraits"}>
            {(sequence.has_pictures ? choice.crops : []).map(({ camera, frame, cuboid }) => {
              const address = cropAddress(sequence.id, camera, frame, cuboid);
              const [loaded, failed] = [() => onLoad?.(address, true), () => onLoad?.(address, false)];
              return <img key={address} src={address} alt="" fetchpriority="low" onLoad={loaded} onError={failed} />;
            })}
          </span>
          <small class="muted">
            {index === 0 ? "This track," : "In"} frame {choice.place.frame}
          </small>
        </Button>
      ))}
    </div>
  );
}
