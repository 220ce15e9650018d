/** Before cameras become the next version: what changes, how far the labels would slide, and the offer to refit. */

import { useState } from "preact/hooks";
import type { AnyCamera, Server, Version } from "../../api/calibrating";
import { Check } from "../../ui/fields";
import { useRequest } from "../../ui/use-request";
import { needsRefit, SlideReport } from "./SlideReport";
import { changedIn, changesBetween, rebased } from "./stores/changes";
import { VersionDialog } from "./VersionDialog";

interface Props {
  server: Server;
  /** The version that the cameras were made from. What has been saved since is kept. */
  current: Version;
  cameras: AnyCamera[];
  /** Stores them in another way than `server.addVersion`. */
  save?: (base: number) => Promise<unknown>;
  /** `refitError` is for a version that was saved, but whose refit was refused. */
  onSaved: (version: Version, refitError?: unknown) => void;
  onClose: () => void;
}

export function Adoption({ server, current, cameras, save, onSaved, onClose }: Props) {
  const [choice, setChoice] = useState<boolean>();
  const inUse = async () => (await server.versions()).at(-1) ?? current;
  const preview = useRequest(async () => {
    const newest = await inUse();
    const offer = newest.version === current.version ? cameras : rebased(cameras, current.cameras, newest.cameras);
    return { newest, offer, slide: await server.slide(offer) };
  });
  const { newest = current, offer = cameras, slide } = preview.value ?? {};

  const [changed, retimed] = [changedIn("geometry", newest.cameras, offer), changedIn("clock", newest.cameras, offer)];
  const unplaced = offer.flatMap(({ name, R }) => (R ? [] : name));
  // With one camera left as it was, the labels still fit that view.
  const refit = choice ?? newest.cameras.every(({ name, R }) => !R || changed.includes(name));
  const adopt = async () => {
    await (save ? save(newest.version) : server.addVersion(offer, newest.version));
    const saved = { ...newest, version: newest.version + 1, cameras: offer };
    const refitting = refit && slide && needsRefit(slide) ? server.refit(saved.version) : Promise.resolve();
    const refitError = await refitting.then(
      () => undefined,
      (refusal: unknown) => refusal,
    );
    onSaved(await inUse().catch(() => saved), refitError);
  };
  return (
    <VersionDialog title="Save the calibration" base={newest.version} preview={preview} save={adopt} onClose={onClose}>
      {newest.version !== current.version && (
        <p class="caution" role="alert">
          Version {newest.version} was saved meanwhile, and changed {changesBetween(current, newest) || "nothing"}. Your
          changes are put on top of it.{" "}
          {changedIn("geometry", current.cameras, newest.cameras).length > 0 &&
            "They were made for the older cameras, so it is safer to cancel and solve again."}
        </p>
      )}
      <p>
        {changed.length > 0 ? `It changes ${changed.join(", ")}.` : "No camera moves."}{" "}
        {retimed.length > 0 && `It changes the clock of ${retimed.join(", ")}.`}{" "}
        {unplaced.length > 0 &&
          `Until they are solved too, these show no labels and are not exported: ${unplaced.join(", ")}. `}
        {newest.cameras.some(({ R }) => R) && `You can go back to version ${newest.version} at any time.`}
      </p>
      {slide && <SlideReport slide={slide} />}
      {slide && needsRefit(slide) && (
        <Check label="Refit the labels, which can be undone" checked={refit} onChange={setChoice} />
      )}
    </VersionDialog>
  );
}
