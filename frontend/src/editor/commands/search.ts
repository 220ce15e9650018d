import type { Workspace } from "../stores/workspace";
import { allowedIds, COMMANDS, type CommandId } from "./registry";

const ADD = "add create draw make insert new annotate person object cuboid box";
const MOVE = "move translate shift position object person cuboid box";
const ROTATE = "rotate rotation yaw heading orientation direction angle person cuboid box";
const LIFT = "z lift up down elevation vertical floor jump ball";
const REMOVE = "delete remove erase person track";
const MERGE = "join combine link connect same person tracks ids";

/** What people type into the palette for a command, besides the words of its label. Many come from other tools. */
const SEARCH_WORDS: Partial<Record<CommandId, string>> = {
  play: "stop video playback",
  previousFrame: "step back",
  nextFrame: "step forward",
  longStepBack: "skip jump rewind frames",
  longStepOn: "skip jump ahead frames",
  trackStart: "start beginning",
  trackEnd: "end",
  firstFrame: "start beginning",
  lastFrame: "end",
  goToFrame: "jump seek time",
  mark: "mark select range interval frames",
  markDone: "complete finished range frames",
  nextProposal: "unchecked proposal",
  selectAll: "all",
  search: "search filter person id number",
  place: ADD,
  placeByHead: `${ADD} triangulate`,
  placeInAir: `${ADD} ${LIFT} triangulate`,
  trace: "draw path",
  keyframe: "add delete pin",
  ownSize: "resize scale dimensions",
  snap: "fit align detection",
  followPerson: "track extend propagate automatic",
  straighten: "straighten smooth interpolation",
  followWalk: `${ROTATE} walk`,
  reverseHeading: `${ROTATE} flip 180 backwards`,
  occlude: "occlusion hidden visible visibility",
  typePosition: `${MOVE} ${ROTATE} coordinates`,
  typeSize: "size scale dimensions bigger smaller taller shorter person cuboid box",
  turnLeft: ROTATE,
  turnRight: ROTATE,
  steerLeft: ROTATE,
  steerRight: ROTATE,
  raise: LIFT,
  lower: LIFT,
  raiseFar: LIFT,
  lowerFar: LIFT,
  toGround: `${LIFT} drop land`,
  nudgeLeft: MOVE,
  nudgeRight: MOVE,
  nudgeUp: MOVE,
  nudgeDown: MOVE,
  shoveLeft: MOVE,
  shoveRight: MOVE,
  shoveUp: MOVE,
  shoveDown: MOVE,
  accept: "keep confirm proposal",
  acceptAll: "all keep confirm proposals",
  verify: "verify check confirm approve",
  swap: "switch exchange ids tracks",
  merge: MERGE,
  mergeAndFill: `${MERGE} bridge`,
  split: "cut separate break track",
  renumber: "rename change id number",
  chooseClass: "label type category attributes",
  outside: `${REMOVE} left gone`,
  trimBefore: `${REMOVE} cut shorten start`,
  trimAfter: `${REMOVE} cut shorten end`,
  lock: "protect freeze",
  deleteTrack: `${REMOVE} whole cuboid box`,
  pin: "who identity number name player",
  findPerson: "search similar appearance reid lookalikes",
  follow: "focus centre center magnify",
  hideOthers: "others isolate solo show",
  strip: "thumbnails pictures",
  maximise: "maximize enlarge fullscreen camera",
  hideView: "close camera",
  showViews: "all cameras unhide",
  fit: "reset zoom out",
  undo: "revert back",
  comment: "add note issue flag",
  history: "log restore versions changes",
  guidelines: "instructions rules",
  propose: "run tracker detect automatic",
  export: "download dataset",
  help: "shortcuts keyboard hotkeys",
  tour: "tutorial introduction",
};

/** Those that have every word typed, in their label or their other words. The best match of the label comes first. */
export function searchCommands(workspace: Workspace, text: string): CommandId[] {
  const typed = text.trim().toLowerCase();
  const words = typed.split(/\s+/);
  const label = (id: CommandId) => COMMANDS[id].label.toLowerCase();
  const has = (id: CommandId, word: string) =>
    label(id).includes(word) || SEARCH_WORDS[id]?.split(" ").some((each) => each.startsWith(word));
  const fit = (id: CommandId) =>
    Number(label(id).startsWith(typed)) + Number(words.every((word) => label(id).includes(word)));
  return allowedIds(workspace)
    .filter((id) => words.every((word) => has(id, word)))
    .sort((a, b) => fit(b) - fit(a));
}
