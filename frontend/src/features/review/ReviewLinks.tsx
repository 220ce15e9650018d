import { ChartLine, LayoutList, MessageCircleQuestion } from "lucide-preact";
import type { Workspace } from "../../editor/stores/workspace";
import { pageAddress } from "../../ui/address";

/** From the editor to the sequence's other pages. A marked stretch, or else the assigned range, becomes their range. */
export function ReviewLinks({ workspace: { editor, stretch, scope } }: { workspace: Workspace }) {
  const { id } = editor.sequence;
  const range = { ...(stretch.value ?? scope.value) };
  return (
    <div class="tools">
      <a
        class="button quiet"
        href={pageAddress(id, "review", range)}
        title="Answer the tracker's questions, one key each"
      >
        <MessageCircleQuestion /> Review
      </a>
      <a class="button quiet" href={pageAddress(id, "tracks", range)} title="Contact sheet" aria-label="Contact sheet">
        <LayoutList />
      </a>
      <a class="button quiet" href={pageAddress(id, "runs")} title="Runs and their scores" aria-label="Runs">
        <ChartLine />
      </a>
    </div>
  );
}
