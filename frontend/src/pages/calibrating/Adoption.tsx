/** Before cameras become the next version: what changes, how far the labels would slide, and the offer to refit. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { AnyCamera, Server, Slide, Version } from "../../api/calibrating";
import { Button } from "../../ui/controls";
import { count } from "../../views/format";
import { useRequest } from "../../views/use-request";
import { Failure } from "../imports/Failure";

export const centimetres = (metres: number) => `${(100 * metres).toFixed(metres < 0.1 ? 1 : 0)} cm`;

export function SlideReport({ slide }: { slide: Slide }) {
  return (
    <>
      <p>
        {count(slide.keyframes, "keyframe")} would move by {centimetres(slide.median_m)} in a refit, and at most{" "}
        {centimetres(slide.most_m)}. Without one they stay where they are in the world, and slide in the pictures:
      </p>
      <table>
        <thead>
          <tr>
            <th>Camera</th>
            <th>Median</th>
            <th>At most</th>
          </tr>
        </thead>
        <tbody>
          {slide.cameras.map(({ name, median_px, most_px }) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{median_px.toFixed(1)} px</td>
              <td>{most_px.toFixed(1)} px</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

interface Props {
  server: Server;
  current: Version;
  cameras: AnyCamera[];
  /** `refitError` is for a version that was saved, but whose refit was refused. */
  onSaved: (version: Version, refitError?: unknown) => void;
  onClose: () => void;
}

export function Adoption({ server, current, cameras, onSaved, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const { value: slide, error } = useRequest(() => server.slide(cameras));
  const [refit, setRefit] = useState(false);
  const [{ busy, failure }, setState] = useState<{ busy?: boolean; failure?: unknown }>({});
  const save = async () => {
    setState({ busy: true });
    const version = await server.addVersion(cameras);
    const refitting = refit && slide?.keyframes ? server.refit(version.version) : Promise.resolve();
    await refitting.then(
      () => onSaved(version),
      (refusal: unknown) => onSaved(version, refusal),
    );
  };
  const names = (chosen: (camera: AnyCamera, old?: AnyCamera) => boolean) =>
    cameras.flatMap((camera, index) => (chosen(camera, current.cameras[index]) ? camera.name : [])).join(", ");
  const numbers = (camera?: AnyCamera) => JSON.stringify([camera?.K, camera?.dist, camera?.R, camera?.t], rounded);
  const clockOf = (camera?: AnyCamera) => JSON.stringify([camera?.time_offset, camera?.time_drift]);
  const changed = names((camera, old) => numbers(camera) !== numbers(old));
  const retimed = names((camera, old) => clockOf(camera) !== clockOf(old));
  const unplaced = names((camera) => !camera.R);
  return (
    <dialog ref={dialog} aria-label="Save the calibration" onCancel={onClose}>
      <h2>Save the calibration</h2>
      <p>
        {changed ? `It changes ${changed}.` : "No camera moves."} {retimed && `It changes the clock of ${retimed}.`}{" "}
        {unplaced
          ? `The sequence stays uncalibrated until these are solved too: ${unplaced}.`
          : current.cameras.every(({ R }) => R) && `You can go back to version ${current.version} at any time.`}
      </p>
      {slide?.keyframes ? (
        <>
          <SlideReport slide={slide} />
          <label class="check">
            <input type="checkbox" checked={refit} onChange={() => setRefit(!refit)} />
            Refit the labels, which can be undone
          </label>
        </>
      ) : (
        !error && <p class="muted">{slide ? "No accepted or verified label slides." : "Looking at the labels…"}</p>
      )}
      <Failure error={error ?? failure} />
      <div class="buttons">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          class="primary"
          disabled={!slide || busy}
          onClick={() => void save().catch((refusal: unknown) => setState({ failure: refusal }))}
        >
          Save as version {current.version + 1}
        </Button>
      </div>
    </dialog>
  );
}

/** Reading a calibration squares up its rotations, which changes their last digits. */
const rounded = (_: string, value: unknown) => (typeof value === "number" ? Math.round(value * 1e6) : value);
