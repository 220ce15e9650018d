/** A picture that can be zoomed and panned, with marks that can be dragged. */

import { Maximize2, Minimize2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Size } from "../../geometry/points";
import { IconButton } from "../../ui/controls";
import { usePanZoom, type Draggable } from "../../ui/use-pan-zoom";
import type { Pixel } from "./stores/marks";

export interface Handle extends Draggable {
  readonly label: string;
  readonly selected: boolean;
  /** Classes of the style sheet. */
  readonly look?: string;
}

interface Props extends Size {
  name: string;
  pixelAspect?: number;
  caption: ComponentChildren;
  handles: readonly Handle[];
  /** `unit` is the size of a screen pixel in the picture's. */
  onClick: (pixel: Pixel, unit: number) => void;
  children: ComponentChildren;
}

export function Sheet({ name, width, height, pixelAspect = 1, caption, handles, onClick, children }: Props) {
  const { frame, svg, unit, dragged } = usePanZoom({ width, height }, handles, onClick, pixelAspect);
  const clip = useId();
  const [large, setLarge] = useState(false);
  return (
    <figure class={large ? "large" : ""} aria-label={name}>
      <div class="frame" ref={frame}>
        <svg class="surface" {...svg}>
          <clipPath id={clip}>
            <rect x={-0.5} y={-0.5} width={width} height={height} />
          </clipPath>
          <g clip-path={`url(#${clip})`}>{children}</g>
          {handles.map(({ pixel, label, selected, look = "", grip }, index) => (
            <g
              key={index}
              class={`handle ${selected ? "selected" : ""} ${look} ${grip ? "grip" : ""}`}
              transform={`translate(${(dragged?.index === index ? dragged.pixel : pixel).join(" ")}) scale(${unit / pixelAspect} ${unit})`}
            >
              <circle r={label ? 6 : 3.5} />
              {label && <circle r={0.5} />}
              <text x={8} y={-7}>
                {label}
              </text>
            </g>
          ))}
        </svg>
      </div>
      <figcaption class="line">
        <strong>{name}</strong>
        {caption}
        <IconButton
          icon={large ? Minimize2 : Maximize2}
          label={`${large ? "Shrink" : "Enlarge"} ${name}`}
          onClick={() => setLarge(!large)}
        />
      </figcaption>
    </figure>
  );
}
