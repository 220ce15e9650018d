import { computed, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { Lock } from "lucide-preact";
import { useMemo, useRef } from "preact/hooks";
import { wordsFor } from "../../sync/attributes";
import { countGaps, lowestState, numberOf, segmentAt, spanOf, type Track } from "../../sync/track";
import { Button } from "../../ui/controls";
import { count } from "../../ui/format";
import { GLOSSARY } from "../../ui/glossary";
import { useSize } from "../../ui/use-size";
import type { Editor } from "../stores/editor";
import type { Workspace } from "../stores/workspace";
import { CommandButton } from "./CommandButton";
import { DeletedTracks } from "./DeletedTracks";
import { Named } from "./Identity";
import { useField } from "./use-field";

/** As in styles/sidebar.css. Only the rows in sight are rendered, since there may be thousands. */
const ROW_PX = 28;
const FILTERS = ["All", "In frame", "Proposed"] as const;

export function TrackList({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const filter = useSignal<(typeof FILTERS)[number]>("All");
  const search = useSignal("");
  const scrolled = useSignal(0);
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);

  const all = editor.inOrder;
  const proposed = useComputed(() => editor.proposedIn(workspace.range.value));
  const listed = useComputed(() => {
    const tracks = filter.value === "Proposed" ? proposed.value : all.value;
    const found = search.value ? tracks.filter((track) => matches(track, search.value)) : tracks;
    return filter.value === "In frame" ? found.filter((track) => segmentAt(track, editor.frame)) : found;
  });

  useSignalEffect(() => {
    const newest = editor.selection.value.at(-1);
    const top = listed.peek().findIndex(({ id }) => id === newest) * ROW_PX;
    const element = scroller.current;
    if (!element || top < 0) return;
    element.scrollTop = Math.min(Math.max(element.scrollTop, top + ROW_PX - element.clientHeight), top);
  });

  const range = workspace.stretch.value;
  const start = Math.floor(scrolled.value / ROW_PX);
  const inSight = listed.value.slice(start, start + Math.ceil((size.value?.height ?? 0) / ROW_PX) + 1);
  return (
    <section class="track-list" aria-label="Tracks">
      <div class="filters">
        <div class="segmented">
          {FILTERS.map((name) => (
            <Button key={name} aria-pressed={filter.value === name} onClick={() => (filter.value = name)}>
              {name}
            </Button>
          ))}
        </div>
        <input
          ref={useField(workspace, "search")}
          aria-label="Find a track"
          placeholder="Find"
          value={search}
          onInput={(event) => (search.value = event.currentTarget.value)}
          onKeyDown={(event) => {
            const [match] = listed.value;
            if (event.key === "Enter" && match) editor.reveal(match);
            if (event.key !== "Enter" && event.key !== "Escape") return;
            search.value = "";
            event.currentTarget.blur();
          }}
        />
      </div>
      <div class="rows" ref={scroller} onScroll={(event) => (scrolled.value = event.currentTarget.scrollTop)}>
        {listed.value.length === 0 && <p class="muted">{emptyText(editor, all.value.length)}</p>}
        <div style={{ height: `${listed.value.length * ROW_PX}px`, paddingTop: `${start * ROW_PX}px` }}>
          {inSight.map((track) => (
            <Row key={track.id} workspace={workspace} track={track} />
          ))}
        </div>
      </div>
      {/^\d{1,20}$/.test(search.value.trim()) && <DeletedTracks editor={editor} number={search.value.trim()} />}
      <footer>
        <span class="muted">{count(all.value.length, "track")}</span>
        {proposed.value.length > 0 && (
          <CommandButton workspace={workspace} id="acceptAll">
            Accept all {proposed.value.length}
            {range && ` in ${range.first}–${range.last}`}
          </CommandButton>
        )}
      </footer>
    </section>
  );
}

function emptyText(editor: Editor, total: number): string {
  if (!editor.labels.replica.value) return "Loading tracks…";
  if (total > 0) return "No track matches.";
  if (!editor.can("edit")) return "No tracks yet.";
  return `No tracks yet. Click the ground under an object in any view${editor.can("propose") ? ", or press Propose" : ""}.`;
}

/** Every word typed must start the number, or be part of the class, the state or an attribute. */
function matches(track: Track, search: string): boolean {
  const attributes = [track, ...(track.attribute_spans ?? [])].flatMap((each) =>
    Object.entries(each.attributes).map(([name, value]) => wordsFor(name, value)),
  );
  const words = [track.label, lowestState(track), track.locked ? "locked" : "", ...attributes].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => numberOf(track).startsWith(word) || words.includes(word));
}

function Row({ workspace, track }: { workspace: Workspace; track: Track }) {
  const { editor } = workspace;
  const { first, last } = spanOf(track);
  const state = lowestState(track);
  const gaps = countGaps(track, editor.clock);
  // Narrowed, so that a step renders only the rows of those who come or go.
  const here = useMemo(() => computed(() => segmentAt(track, editor.frame) !== undefined), [editor, track]).value;
  return (
    <Button
      class={here ? "row" : "row away"}
      aria-label={`Track ${numberOf(track)}`}
      aria-pressed={editor.selection.value.includes(track.id)}
      onClick={(event) => {
        if (event.shiftKey || event.ctrlKey || event.metaKey) editor.select(track.id, { toggle: true });
        else editor.reveal(track);
      }}
    >
      <Named workspace={workspace} track={track} />
      <span class="span">
        {first}–{last}
        {gaps > 0 && <small> · {count(gaps, "gap")}</small>}
      </span>
      {track.locked && <Lock aria-label="Locked" />}
      <span class={`badge ${state}`} title={GLOSSARY[state]}>
        {state}
      </span>
    </Button>
  );
}
