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
  type LucideIcon,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Select } from "../../ui/fields";
import { timecode } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import type { CommandId } from "../commands/registry";
import type { Workspace } from "../stores/workspace";
import { CommandButton } from "./CommandButton";
import { useField } from "./use-field";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

export function Transport({ workspace, children }: { workspace: Workspace; children: ComponentChildren }) {
  const { editor, longStep } = workspace;
  const { playhead } = editor;
  const button = (id: CommandId, Icon: LucideIcon) => (
    <CommandButton workspace={workspace} id={id} class="icon">
      <Icon />
    </CommandButton>
  );
  return (
    <div class="transport">
      {button("previousKeyframe", SkipBack)}
      {button("longStepBack", ChevronsLeft)}
      {button("previousFrame", ChevronLeft)}
      <CommandButton workspace={workspace} id="play" class="icon play" repeats>
        {playhead.playing.value ? <Pause /> : <Play />}
      </CommandButton>
      {button("nextFrame", ChevronRight)}
      {button("longStepOn", ChevronsRight)}
      {button("nextKeyframe", SkipForward)}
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
      <Select
        aria-label="Playing speed"
        options={SPEEDS.map((speed) => [speed, `${speed}×`] as const)}
        value={playhead.speed.value}
        onChange={(speed) => (playhead.speed.value = speed)}
      />
      {button("mark", Brackets)}
      {button("markDone", CheckCheck)}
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
