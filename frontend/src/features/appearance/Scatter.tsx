/** The embeddings as dots in their person's colour, with the crop of the one under the pointer. */

import { useMemo, useState } from "preact/hooks";
import { addressOf, type MapPoint } from "../../api/appearance";
import type { Sequence } from "../../api/types";
import { colourOf } from "../../editor/canvas/colours";
import { percent } from "../../editor/views/Lane";
import { Button } from "../../ui/controls";

/** As shares of the map's side. */
const [DOT, REACH] = [0.005, 0.03];
const MOST_IN_LEGEND = 60;

export function Scatter({ sequence, points }: { sequence: Sequence; points: readonly MapPoint[] }) {
  const [hovered, setHovered] = useState<MapPoint | null>(null);
  const [singled, setSingled] = useState<number | null>(null);
  const people = useMemo(() => {
    const numbers = [...new Set(points.map(({ number }) => number))].sort((a, b) => a - b);
    return numbers.map((number) => ({
      number,
      dots: points.flatMap((point) => (point.number === number ? `M${point.u} ${point.v}h0` : [])).join(""),
    }));
  }, [points]);
  const lit = hovered?.number ?? singled;

  const nearest = ({ clientX, clientY, currentTarget }: MouseEvent & { currentTarget: HTMLElement }) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const distance = ({ u, v }: MapPoint) => Math.hypot(u - (clientX - left) / width, v - (clientY - top) / height);
    const closest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    return distance(closest) < REACH ? closest : null;
  };
  const link = hovered && `/sequences/${sequence.id}/?frame=${hovered.crop.frame}&select=${hovered.number}`;

  return (
    <div class="tile scatter">
      <a
        class="plot"
        aria-label="Map of embeddings"
        href={link ?? undefined}
        onPointerMove={(event) => setHovered(nearest(event))}
        onPointerLeave={() => setHovered(null)}
      >
        <svg viewBox="0 0 1 1" role="img" aria-label="Crops, coloured by person">
          {people.map(({ number, dots }) => (
            <path
              key={number}
              d={dots}
              stroke={colourOf({ number })}
              stroke-width={2 * DOT}
              opacity={lit === null || lit === number ? 0.85 : 0.35}
            />
          ))}
          {hovered && <circle cx={hovered.u} cy={hovered.v} r={2 * DOT} stroke-width={DOT / 2} />}
        </svg>
        {hovered && (
          <figure
            role="tooltip"
            data-left={hovered.u > 0.7}
            data-above={hovered.v > 0.6}
            style={{ left: percent(hovered.u), top: percent(hovered.v) }}
          >
            <img key={addressOf(sequence.id, hovered.crop)} src={addressOf(sequence.id, hovered.crop)} alt="" />
            <figcaption>
              <Chip number={hovered.number} /> frame {hovered.crop.frame}
              <p class="muted">{sequence.calibration.cameras[hovered.crop.camera]?.name}</p>
            </figcaption>
          </figure>
        )}
      </a>
      <div class="plotted-people" role="group" aria-label="People">
        {people.slice(0, MOST_IN_LEGEND).map(({ number }) => (
          <Button
            key={number}
            class="quiet"
            aria-pressed={singled === number}
            onClick={() => setSingled(singled === number ? null : number)}
          >
            <Chip number={number} />
          </Button>
        ))}
        {people.length > MOST_IN_LEGEND && <p class="muted">and {people.length - MOST_IN_LEGEND} more</p>}
        <p class="muted">Point at a dot to see its crop, and click to open it in the editor.</p>
      </div>
    </div>
  );
}

function Chip({ number }: { number: number }) {
  return (
    <span class="identity" style={{ background: colourOf({ number }) }}>
      {number}
    </span>
  );
}
