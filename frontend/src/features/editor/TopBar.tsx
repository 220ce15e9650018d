import {
  ArrowUpFromDot,
  CircleHelp,
  Crosshair,
  Download,
  EyeOff,
  Focus,
  Footprints,
  GalleryHorizontal,
  Ghost,
  Redo2,
  Route,
  Scan,
  Search,
  SquareDashed,
  SquarePlus,
  Undo2,
  UserSearch,
  type LucideIcon,
} from "lucide-preact";
import type { CommandId } from "../../editor/commands/registry";
import type { Workspace } from "../../editor/stores/workspace";
import { CommandButton } from "../../editor/views/CommandButton";
import { Select } from "../../ui/fields";
import { count } from "../../ui/format";
import { SaveState } from "../../ui/Saving";
import { SequenceTitle } from "../../ui/SequenceTitle";
import { ReviewLinks } from "../review/ReviewLinks";

export function TopBar({ workspace }: { workspace: Workspace }) {
  const { editor } = workspace;
  const { sequence } = editor;
  const button = (id: CommandId, Icon: LucideIcon, name?: string, kind = "quiet") => (
    <CommandButton workspace={workspace} id={id} class={name ? kind : "icon"}>
      <Icon /> {name}
    </CommandButton>
  );
  return (
    <header class="top-bar">
      <SequenceTitle sequence={sequence} />
      <span class="divider" />
      {button("undo", Undo2)}
      {button("redo", Redo2)}
      <div class="tools placing">
        {button("place", SquarePlus, "New")}
        {editor.can("edit") && <NewClass workspace={workspace} />}
        {button("placeByHead", Crosshair, "By head")}
        {button("placeInAir", ArrowUpFromDot)}
        {button("trace", Footprints, "Trace")}
      </div>
      <span class="divider" />
      <div class="tools looking">
        {button("follow", Focus, "Zoom")}
        {button("hideOthers", EyeOff, "Hide others")}
        {sequence.has_pictures && button("strip", GalleryHorizontal, "Crops")}
        {sequence.has_pictures && button("findPerson", UserSearch)}
        {button("showBoxes", SquareDashed)}
        {button("showCandidates", Ghost)}
        {button("fit", Scan)}
        <HiddenViews workspace={workspace} />
      </div>
      <span class="spacer" />
      <SaveState sync={editor.sync} />
      <ReviewLinks workspace={workspace} />
      {button("propose", Route, "Propose", "")}
      {button("export", Download, "Export", "")}
      {button("palette", Search)}
      {button("help", CircleHelp)}
    </header>
  );
}

function NewClass({ workspace: { labelling, newClass } }: { workspace: Workspace }) {
  if (labelling.classes.length < 2) return null;
  const choose = (name: string) =>
    (newClass.value = labelling.classes.find((each) => each.name === name) ?? newClass.value);
  const names = labelling.classes.map(({ name }) => name);
  return <Select aria-label="Class of new cuboids" options={names} value={newClass.value.name} onChange={choose} />;
}

function HiddenViews({ workspace }: { workspace: Workspace }) {
  const hidden = workspace.views.filter((view) => view.hidden.value);
  if (hidden.length === 0) return null;
  const show = (choice: string) => {
    for (const view of hidden.filter((_, index) => choice === "all" || choice === String(index)))
      view.hidden.value = false;
  };
  return (
    <Select
      aria-label="Show a hidden view"
      prompt={`${count(hidden.length, "view")} hidden`}
      options={[
        ...hidden.map((view, index) => [String(index), `Show ${view.projection.name}`] as const),
        ["all", "Show all"],
      ]}
      onChange={show}
    />
  );
}
