import {
  Brackets,
  CheckCheck,
  ChevronLeft,
  ChevronRight,
  ChevronsLeft,
  ChevronsRight,
  Pause,
  Play,
  SkipBack,
  SkipForward,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { timecode } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import type { Workspace } from "../stores/workspace";
import { CommandButton } from "./CommandButton";
import { useField } from "./use-field";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

export function Transport({ workspace, children }: { workspace: Workspace; children: ComponentChildren }) {
  const { editor, longStep } = workspace;
  const { playhead } = editor;
  return (
    <div class="transport">
      <CommandButton workspace={workspace} id="previousKeyframe" class="icon">
        <SkipBack />
      </CommandButton>
      <CommandButton workspace={workspace} id="longStepBack" class="icon">
        <ChevronsLeft />
      </CommandButton>
      <CommandButton workspace={workspace} id="previousFrame" class="icon">
        <ChevronLeft />
      </CommandButton>
      <CommandButton workspace={workspace} id="play" class="icon play" repeats>
        {playhead.playing.value ? <Pause /> : <Play />}
      </CommandButton>
      <CommandButton workspace={workspace} id="nextFrame" class="icon">
        <ChevronRight />
      </CommandButton>
      <CommandButton workspace={workspace} id="longStepOn" class="icon">
        <ChevronsRight />
      </CommandButton>
      <CommandButton workspace={workspace} id="nextKeyframe" class="icon">
        <SkipForward />
      </CommandButton>
      <Position workspace={workspace} />
      <NumberField
        label="Step"
        value={longStep.value}
        decimals={0}
        onCommit={(typed) =>
          Number.isInteger(typed) && typed > 0
            ? (longStep.value = typed)
            : editor.say("A long step is a whole number of frames.")
        }
      />
      <select
        aria-label="Playing speed"
        value={String(playhead.speed.value)}
        onChange={(event) => (playhead.speed.value = Number(event.currentTarget.value))}
      >
        {SPEEDS.map((speed) => (
          <option key={speed} value={String(speed)}>
            {speed}×
          </option>
        ))}
      </select>
      <CommandButton workspace={workspace} id="mark" class="icon">
        <Brackets />
      </CommandButton>
      <CommandButton workspace={workspace} id="markDone" class="icon">
        <CheckCheck />
      </CommandButton>
      {children}
    </div>
  );
}

function Position({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const { clock, playhead, frame } = editor;
  return (
    <div class="position">
      <NumberField
        label="Frame"
        field={useField(workspace, "frame")}
        value={frame}
        decimals={0}
        onFocus={() => playhead.hold()}
        onCommit={(typed) =>
          Number.isFinite(typed) ? playhead.goTo(typed) : editor.say("That is not a frame number.")
        }
      />
      <span class="muted">
        / {clock.last} · {timecode(clock.timeOf(frame) - clock.timeOf(clock.first))}
      </span>
      {(playhead.seeking.value || !editor.ready.value) && (
        <span class="loading late">Loading frame {playhead.wanted.value}…</span>
      )}
    </div>
  );
}
