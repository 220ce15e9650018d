import { Boxes } from "lucide-preact";
import type { Sequence } from "../api/types";
import { Synthetic } from "./Synthetic";

/** The start of the top bar on a sequence's pages. */
export function SequenceTitle({ sequence }: { sequence: Sequence }) {
  return (
    <>
      <a class="brand" href="/" title="All sequences" aria-label="Sequences">
        <Boxes />
      </a>
      <h1 title={sequence.name}>{sequence.name}</h1>
      {sequence.synthetic && <Synthetic />}
    </>
  );
}
