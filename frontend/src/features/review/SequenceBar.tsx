import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Sequence } from "../../api/types";
import type { FrameRange } from "../../geometry/clock";
import { pageAddress, type SequencePage } from "../../ui/address";
import { SequenceTitle } from "../../ui/SequenceTitle";

const PAGES: Record<SequencePage, string> = {
  editor: "Editor",
  review: "Review",
  tracks: "Contact sheet",
  audit: "Audit",
  runs: "Runs",
};

interface Props {
  sequence: Sequence;
  page: SequencePage;
  /** It is carried to the queue, the contact sheet and a new audit. */
  range?: Partial<FrameRange>;
  children?: ComponentChildren;
}

/** The top bar of a sequence's pages, other than the editor. */
export function SequenceBar({ sequence, page, range, children }: Props) {
  useEffect(() => {
    document.title = `${PAGES[page]} · ${sequence.name} · multicam-annotator`;
  }, [page, sequence]);
  return (
    <header class="top-bar">
      <SequenceTitle sequence={sequence} />
      <nav aria-label="Pages of this sequence">
        {(Object.keys(PAGES) as SequencePage[]).map((each) => (
          <a
            key={each}
            href={pageAddress(sequence.id, each, each === "editor" || each === "runs" ? {} : range)}
            aria-current={each === page ? "page" : undefined}
          >
            {PAGES[each]}
          </a>
        ))}
      </nav>
      <span class="spacer" />
      {children}
    </header>
  );
}
