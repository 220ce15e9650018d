import { Boxes } from "lucide-preact";
import type { Sequence } from "../api/types";
import { overviewAddress } from "./address";
import { Synthetic } from "./Synthetic";

export const SequenceLink = ({ sequence: { id, name } }: { sequence: Pick<Sequence, "id" | "name"> }) => (
  <a href={overviewAddress(id)} title={`The cameras and the next step of ${name}`}>
    {name}
  </a>
);

/** The start of the top bar on a sequence's pages. */
export function SequenceTitle({ sequence }: { sequence: Sequence }) {
  return (
    <>
      <a class="brand" href="/" title="All sequences" aria-label="Sequences">
        <Boxes />
      </a>
      <h1>
        <SequenceLink sequence={sequence} />
      </h1>
      {sequence.synthetic && <Synthetic />}
    </>
  );
}
