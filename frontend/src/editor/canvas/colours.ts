import type { Track } from "../../sync/track";

const GOLDEN_ANGLE = 137.508;

const HUES = 360;

function fromHue(hue: number, lightness: number): string {
  const reach = Math.min(lightness, 1 - lightness);
  const channel = (offset: number) => {
    const sector = (offset + hue / 30) % 12;
    const level = lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
    return Math.round(255 * level)
      .toString(16)
      .padStart(2, "0");
  };
  return `#${channel(0)}${channel(8)}${channel(4)}`;
}

/** Blues are dark to the eye, so they are lightened. As hex, which a canvas takes fastest. */
const PALETTE = Array.from({ length: HUES }, (_, hue) =>
  fromHue(hue, 0.56 + 0.17 * Math.max(Math.cos(((hue - 255) * Math.PI) / 240), 0) ** 2),
);

/** Neighbouring numbers get distant hues. A person is white until the server has numbered them. */
export function colourOf({ number }: Pick<Track, "number">): string {
  return (number === null ? undefined : PALETTE[Math.floor(number * GOLDEN_ANGLE + 50) % HUES]) ?? "#f2f4f8";
}

/** The canvas's share of the palette in ui/styles/base.css. */
export const INK = {
  pane: "#0e1116",
  ground: "#12161c",
  grid: "rgb(160 180 210 / 11%)",
  region: "#7d8ba1",
  muted: "#b4bdca",
  shadow: "#0a0c10",
  handle: "#ffffff",
  accent: "#6ea8fe",
  bad: "#f4877f",
  box: "#5ec992",
  comment: "#e8b65a",
};

/** The two whom a card asks about, in colours that are told apart with any colour vision, and everyone else. */
export const ROLE_COLOURS = { a: "#ffb347", b: "#4fd0ff", other: "#c3cad6" };

export const LABEL_FONT = "600 11px system-ui, sans-serif";
