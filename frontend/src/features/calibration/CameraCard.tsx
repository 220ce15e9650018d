/** How one camera is to be solved, and how that went. */

import { useState } from "preact/hooks";
import type { AnyCamera, Server, Setting, Verdict } from "../../api/calibrating";
import { clamp } from "../../geometry/points";
import { Check, Select } from "../../ui/fields";
import { FileButton } from "../../ui/FileButton";
import { NumberField } from "../../ui/NumberField";
import { useDraft } from "../../ui/use-draft";
import { cameraOf } from "../imports/overlay";
import { withSetting } from "./stores/marks";
import type { Worksheet } from "./stores/worksheet";

const MAX_PIXEL_ASPECT = 4;

interface Props {
  server: Server;
  sheet: Worksheet;
  /** As the calibration in use has them. */
  cameras: readonly AnyCamera[];
  camera: AnyCamera;
  /** The pixel aspect ratio in its recording. */
  stated?: number;
  solved?: AnyCamera;
  verdict?: Verdict;
}

export function CameraCard({ server, sheet, cameras, camera, stated = 1, solved, verdict }: Props) {
  const [squares = [10, 7], setSquares] = useDraft<number[]>(`checkerboard of ${camera.name}`);
  const [measured, setMeasured] = useState("");
  const { settings, points } = sheet.marks.value;
  const setting = settings[camera.name];
  if (!setting) return null;
  const set = (change: Partial<Setting>) => sheet.change(withSetting(sheet.marks.value, camera.name, change));
  const choices = new Map<string, Partial<Setting>>([
    ["Solve an ordinary lens", { lens: "opencv", like: null, board: null }],
    ["Solve a fisheye lens", { lens: "fisheye", like: null, board: null }],
  ]);
  if (camera.K) choices.set("Keep its present lens", { lens: "present", like: null, board: null });
  if (setting.board) choices.set("From the checkerboard", { like: null, board: setting.board });
  for (const { name, width, height } of cameras) {
    const fits = name !== camera.name && width === camera.width && height === camera.height;
    if (fits && !settings[name]?.like) choices.set(`Same as ${name}`, { like: name });
  }
  const inForce = (change: Partial<Setting>) =>
    Object.entries(change).every(([field, value]) => setting[field as keyof Setting] === value);
  const measure = async (file: File, onProgress: (share: number) => void) => {
    const model = setting.board?.model ?? (setting.lens === "fisheye" ? "fisheye" : "opencv");
    const found = await server.measureLens({ camera: camera.name, squares, model }, file, onProgress);
    set({ board: found.lens, like: null });
    setMeasured(`Found in ${found.pictures} pictures, to ${found.rms_px.toFixed(2)} px.`);
  };
  const placed = verdict?.solved && solved ? cameraOf(solved) : null;
  const untouched = camera.R && !points.some(({ pixels }) => camera.name in pixels);
  const [state, words] = placed
    ? ["verified", `${verdict?.rms_px?.toFixed(1) ?? ""} px`]
    : camera.R
      ? ["", "unchanged"]
      : ["proposed", "not solved"];
  return (
    <div class="camera" role="group" aria-label={`Camera ${camera.name}`}>
      <details>
        <summary>
          <strong>{camera.name}</strong> <span class={`badge ${state}`}>{words}</span>{" "}
          {placed && (
            <span class="muted">
              {placed.centre.z.toFixed(2)} m up, focal {solved?.K?.[0]?.[0]?.toFixed(0)} px
            </span>
          )}
        </summary>
        {camera.R && (
          <Check label="Keep it, and tie the others to it" checked={setting.keep} onChange={(keep) => set({ keep })} />
        )}
        {!setting.keep && (
          <>
            <Select
              label="Lens"
              options={[...choices.keys()]}
              value={[...choices].find(([, change]) => inForce(change))?.[0]}
              onChange={(choice) => set(choices.get(choice) ?? {})}
            />
            {setting.lens !== "present" && !setting.board && !setting.like && (
              <NumberField
                label="Pixel aspect ratio"
                value={setting.pixel_aspect ?? stated}
                decimals={3}
                onCommit={(value) =>
                  value > 0 && set({ pixel_aspect: clamp(value, 1 / MAX_PIXEL_ASPECT, MAX_PIXEL_ASPECT) })
                }
              />
            )}
            <div class="fields">
              {["Squares across", "Squares down"].map((label, side) => (
                <NumberField
                  key={label}
                  label={label}
                  value={squares[side] ?? null}
                  decimals={0}
                  onCommit={(value) => setSquares(squares.map((old, at) => (at === side && value ? value : old)))}
                />
              ))}
            </div>
            <FileButton
              label="Measure from a checkerboard video"
              accept="video/*,.mkv,.mts,.m2ts,.ts,.mxf"
              send={measure}
            />
            {setting.board && measured && <p class="muted">{measured}</p>}
          </>
        )}
      </details>
      {!untouched &&
        points.length > 0 &&
        verdict?.advice.map((advice) => (
          <p key={advice} class="caution">
            {advice}
          </p>
        ))}
    </div>
  );
}
