/** The floor plan and the point cloud: more places to click a point, which then give it its coordinates. */

import { useMemo, useState } from "preact/hooks";
import type { Point, Server } from "../../api/calibrating";
import { messageOf } from "../../api/errors";
import { useRequest } from "../../ui/use-request";
import { CLOUD_PX, cloudPaths, cloudView, nearestPoint } from "./cloud";
import { Sheet, type Handle } from "./Sheet";
import { blank, isLine, type Pixel } from "./stores/marks";
import type { Worksheet } from "./stores/worksheet";

const PICK_PX = 14;

interface Props {
  server: Server;
  sheet: Worksheet;
}

/** `spotAt` turns a pixel into the point's value, and `pixelOf` back. */
function marking(
  sheet: Worksheet,
  field: "plan" | "cloud",
  pixelOf: (spot: number[]) => Pixel,
  spotAt: (pixel: Pixel, reach: number) => number[] | null,
) {
  const selected = sheet.selected.value;
  const awaiting = selected && !isLine(selected) && !selected[field] ? selected : null;
  const put = (point: Point, spot: number[] | null) => sheet.put({ ...point, world: null, [field]: spot });
  const handles = sheet.marks.value.points.flatMap((point): Handle[] => {
    const [spot, chosen] = [point[field], point.id === selected?.id];
    const move = (pixel: Pixel | null) => put(point, pixel && spotAt(pixel, Infinity));
    const grip = awaiting ? undefined : { select: () => sheet.select(point), move };
    return spot ? [{ pixel: pixelOf(spot), label: String(point.id), selected: chosen, grip }] : [];
  });
  const onClick = (pixel: Pixel, unit: number) => {
    const [spot, point] = [spotAt(pixel, PICK_PX * unit), awaiting ?? blank(sheet.marks.value, "floor")];
    if (spot && !isLine(point)) put(point, spot);
  };
  return { handles, onClick };
}

function Pending({ name, error }: { name: string; error: unknown }) {
  return <figure class="pending">{error ? `${name}: ${messageOf(error)}` : `${name} is loading…`}</figure>;
}

export function PlanSheet({ server, sheet }: Props) {
  const { value: plan, error } = useRequest(async () => {
    // A page keeps a picture by its address, and this may be a new plan.
    const picture = Object.assign(new Image(), { src: `${server.planAddress}?${Date.now()}` });
    await picture.decode();
    return picture;
  });
  if (!plan) return <Pending name="Floor plan" error={error} />;
  const [size, same] = [{ width: plan.naturalWidth, height: plan.naturalHeight }, (pixel: Pixel) => pixel];
  return (
    <Sheet name="Floor plan" caption={<span class="spacer" />} {...size} {...marking(sheet, "plan", same, same)}>
      <image href={plan.src} x={-0.5} y={-0.5} {...size} />
    </Sheet>
  );
}

export function CloudSheet({ server, sheet }: Props) {
  const { value: points, error } = useRequest(server.cloud);
  const [angles, setAngles] = useState({ Turn: 20, Tilt: 55 });
  const pixelOf = useMemo(() => cloudView(angles.Turn, angles.Tilt), [angles]);
  const paths = useMemo(
    () =>
      [...cloudPaths(points ?? [], pixelOf)].map(([colour, d]) => (
        <path key={colour} class="cloud" stroke={colour} d={d} />
      )),
    [points, pixelOf],
  );
  if (!points) return <Pending name="Point cloud" error={error} />;
  const caption = (["Turn", "Tilt"] as const).map((name) => (
    <input
      key={name}
      type="range"
      aria-label={`${name} the cloud`}
      title={name}
      min={-180}
      max={180}
      value={angles[name]}
      onInput={(event) => setAngles({ ...angles, [name]: event.currentTarget.valueAsNumber })}
    />
  ));
  const marks = marking(sheet, "cloud", pixelOf, (pixel, reach) => nearestPoint(points, pixelOf, pixel, reach));
  return (
    <Sheet name="Point cloud" width={CLOUD_PX} height={CLOUD_PX} caption={caption} {...marks}>
      {paths}
    </Sheet>
  );
}
