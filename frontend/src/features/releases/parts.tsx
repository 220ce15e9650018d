/** Small things that the releases' pages share. */

import { messageOf } from "../../api/errors";
import type { Release } from "../../api/releases";
import { Failure } from "../../ui/Failure";
import { count } from "../../ui/format";
import { Terms } from "../../ui/Terms";

/** As in the charts, which the server draws. */
const COLOURS = ["#5b9bf5", "#e0a03c", "#45b880", "#c084e8", "#e8776e", "#3fb8c8"];

export const splitColour = (index: number) => COLOURS[index % COLOURS.length];

export function Swatch({ split }: { split: number }) {
  return <span class="release-swatch" style={{ background: splitColour(split) }} />;
}

export function Undone({ splits }: Pick<Release, "splits">) {
  const undone = splits.reduce((sum, { frames, done_frames }) => sum + frames - done_frames, 0);
  return undone > 0 ? (
    <span class="badge proposed">
      <Terms>{`${count(undone, "frame")} not done`}</Terms>
    </span>
  ) : null;
}

/** Only a plain first word, since a file's name must keep its case. A failed request's message is a sentence already. */
const capitalised = (text: string) => text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());

/** The server's reasons also name the commands' options, which mean nothing here. */
export function Refusal({ reason }: { reason: unknown }) {
  if (!reason) return null;
  const text = (typeof reason === "string" ? capitalised(reason) : messageOf(reason)).replace(/ \(--[\w-]+\)/g, "");
  return <Failure error={text.replace(/\.?$/, ".")} />;
}
