/** The page's address holds the frame, the selected people's numbers and any overlaid run, so that it can be sent to a colleague. */

import { computed, effect } from "@preact/signals";
import type { Editor } from "../../editor/stores/editor";
import { numbersInAddress, search } from "../../ui/address";

/** Safari refuses more than 100 changes of address in 30 seconds. */
const WRITE_EVERY_MS = 400;

/** Selects whom the address names once the tracks have come, then keeps it up to date. Returns the way to stop. */
export function keepAddress(editor: Editor): () => void {
  let named = numbersInAddress("select");
  let written = -Infinity;
  let timer: number | undefined;
  const query = computed(() => {
    const select = editor.selected.value.flatMap(({ number }) => number ?? []);
    return search({ frame: editor.playhead.wanted.value, select, run: editor.run?.id, track: editor.run?.singledOut });
  });
  const loaded = computed(() => editor.labels.replica.value !== null);
  const write = () => {
    written = performance.now();
    history.replaceState(null, "", query.peek());
  };
  const stop = effect(() => {
    if (!loaded.value) return;
    if (named.length > 0 && editor.selection.peek().length === 0) {
      const tracks = editor.inOrder.peek();
      editor.selection.value = named.flatMap((wanted) => tracks.find(({ number }) => number === wanted)?.id ?? []);
    }
    named = [];
    clearTimeout(timer);
    if (query.value !== location.search)
      timer = window.setTimeout(write, Math.max(written + WRITE_EVERY_MS - performance.now(), 0));
  });
  return () => {
    stop();
    clearTimeout(timer);
  };
}
