/** The page's address holds the frame, the selected people's numbers and any overlaid run, so that it can be sent to a colleague. */

import { computed, effect } from "@preact/signals";
import type { Editor } from "../store/editor";

/** Safari refuses more than 100 changes of address in 30 seconds. */
const WRITE_EVERY_MS = 400;

export type SequencePage = "editor" | "review" | "tracks" | "runs";
type Query = Record<string, number | readonly number[] | undefined>;

function search(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value = []]) =>
    String(value) ? `${name}=${String(value)}` : [],
  );
  return given.length > 0 ? `?${given.join("&")}` : "";
}

export const pageAddress = (sequence: number, page: SequencePage, query: Query = {}) =>
  `/sequences/${sequence}/${page === "editor" ? "" : `${page}/`}${search(query)}`;

/** Whatever is not a whole number is left out. */
export const numbersInAddress = (name: string) =>
  (new URLSearchParams(location.search).get(name) ?? "")
    .split(",")
    .filter((text) => /^\d{1,10}$/.test(text))
    .map(Number);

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
