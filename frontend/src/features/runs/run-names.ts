import type { PastRun } from "../../api/review";
import { ROLE_COLOURS } from "../../editor/canvas/colours";

export const nameOfRun = ({ id, name }: PastRun) => `Run ${id}${name ? `: ${name}` : ""}`;

/** Of the chosen run, and of the one that it is compared with. */
export const colourOfRun = (index: number) => (index === 0 ? ROLE_COLOURS.b : ROLE_COLOURS.a);
