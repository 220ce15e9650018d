/** The ranked tracks of a search, each beside the person sought, and the keys that act on them. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { addressOf, type CropPlace, type Lookalike, type Lookalikes } from "../../api/appearance";
import { keyName } from "../../editor/commands/command";
import { mergeOrAsk } from "../../editor/commands/identities";
import { commandForKey, COMMANDS, execute } from "../../editor/commands/registry";
import { TimeWindow } from "../../editor/stores/time-window";
import type { Workspace } from "../../editor/stores/workspace";
import { keyOf } from "../../editor/views/CommandButton";
import { Identity } from "../../editor/views/Identity";
import { Lane } from "../../editor/views/Lane";
import { countSharedFrames, numberOf, spanOf, type Track } from "../../sync/track";
import { Button, ListItem } from "../../ui/controls";
import { count } from "../../ui/format";

const CONFLICTS = { two_places: "Elsewhere at the same time", too_far: "Too far to go in the time" };

export function Matches({ workspace, track, found }: { workspace: Workspace; track: Track; found: Lookalikes }) {
  const { editor } = workspace;
  const window = useMemo(() => new TimeWindow(editor.clock), [editor]);
  const matches = found.matches.flatMap((match) => {
    const other = editor.labels.tracks.value.get(match.identity);
    return other?.segments.length ? { ...match, other } : [];
  });
  // By identity, so that a list that is ranked anew cannot move the highlight onto somebody else unseen.
  const [picked, setPicked] = useState<string | null>(null);
  const current = matches.find(({ identity }) => identity === picked) ?? matches[0];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => list.current?.focus(), []);
  useLayoutEffect(() => {
    setPicked(current?.identity ?? null);
    list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [current?.identity]);

  const join = ({ other, conflict }: Lookalike & { other: Track }) => {
    if (!editor.can("edit")) return;
    if (conflict && countSharedFrames(track, other, editor.clock) === 0)
      editor.say(`${CONFLICTS[conflict]}. To merge them anyway, select both in the editor.`);
    else mergeOrAsk(workspace, track, other, false);
    list.current?.focus();
  };
  const visit = (other: Track, frame = spanOf(other).first) => {
    workspace.dialog.value = null;
    editor.reveal(other, frame);
    // Both stay selected, in the order that a merge needs.
    editor.selection.value = [...new Set([track.id, other.id])];
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const command = commandForKey(workspace, keyName(event));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && current) setPicked((matches[matches.indexOf(current) + step] ?? current).identity);
    else if (event.key === "Enter" && current && event.target === list.current) visit(current.other);
    else if (command === COMMANDS.merge && current && !event.repeat) join(current);
    else if (command === COMMANDS.undo || command === COMMANDS.redo) execute(workspace, command);
    else return;
    event.preventDefault();
  };
  const earlierNotice = useRef(editor.notice.peek());
  const notice = editor.notice.value === earlierNotice.current ? null : editor.notice.value;

  return (
    <div onKeyDown={onKeyDown}>
      <div class="match sought">
        <Identity track={track} />
        <Crops workspace={workspace} crops={found.crops} onPick={(frame) => visit(track, frame)} />
        <When workspace={workspace} track={track} window={window} />
      </div>
      <div
        role="listbox"
        aria-label="Tracks that look alike"
        aria-activedescendant={current && `match-${current.identity}`}
        tabIndex={0}
        ref={list}
      >
        {matches.map((match) => (
          <ListItem
            key={match.identity}
            id={`match-${match.identity}`}
            role="option"
            aria-label={`Track ${numberOf(match.other)}`}
            aria-selected={match === current}
            class={match.conflict ? "match ruled-out" : "match"}
            onClick={() => setPicked(match.identity)}
          >
            <Identity track={match.other} />
            <Crops workspace={workspace} crops={match.crops} onPick={(frame) => visit(match.other, frame)} />
            <When workspace={workspace} track={match.other} window={window}>
              {match.conflict && <span class="badge proposed">{CONFLICTS[match.conflict]}</span>}
            </When>
            <div class="likeness" title="Similarity: 1 is identical, and 0 is typical of two different people here">
              <span>{Math.max(match.similarity, 0).toFixed(2)} alike</span>
              <progress value={Math.max(match.similarity, 0)} />
              {editor.can("edit") && !match.conflict && (
                <Button tabIndex={-1} class={match === current ? "primary" : undefined} onClick={() => join(match)}>
                  Merge
                </Button>
              )}
            </div>
          </ListItem>
        ))}
        {matches.length === 0 && <p class="empty">There is no other track to compare with.</p>}
      </div>
      <p class="line muted keys">
        <span>
          <kbd>↑</kbd> <kbd>↓</kbd> choose · <kbd>{keyOf(workspace, "merge")}</kbd> merges · <kbd>Enter</kbd> goes there
          · <kbd>{keyOf(workspace, "undo")}</kbd> undoes
        </span>
        <span class="spacer" />
        <span role="status">
          {notice?.text ?? (found.not_compared > 0 && `${count(found.not_compared, "track")} not compared`)}
        </span>
      </p>
    </div>
  );
}

interface WhenProps {
  workspace: Workspace;
  track: Track;
  window: TimeWindow;
  children?: ComponentChildren;
}

function When({ workspace, track, window, children }: WhenProps) {
  const { first, last } = spanOf(track);
  return (
    <div class="when">
      <span class="muted">
        Frames {first}–{last}
        {workspace.hasClasses.value && ` · ${track.label}`}
      </span>
      <Lane track={track} window={window} whole={false} />
      {children}
    </div>
  );
}

interface CropsProps {
  workspace: Workspace;
  crops: readonly CropPlace[];
  onPick: (frame: number) => void;
}

function Crops({ workspace: { editor, cameras }, crops, onPick }: CropsProps) {
  return (
    <div class="views">
      {crops.map((crop) => {
        const [address, camera] = [addressOf(editor.sequence.id, crop), cameras[crop.camera]?.name ?? ""];
        return (
          <Button
            key={address}
            class="crop"
            tabIndex={-1}
            title={`Go to frame ${crop.frame}, seen here in ${camera}`}
            onClick={() => onPick(crop.frame)}
          >
            <img src={address} alt="" loading="lazy" onError={(event) => (event.currentTarget.hidden = true)} />
            <span>{camera}</span>
          </Button>
        );
      })}
    </div>
  );
}
