/** Commands that change where people are, and how they look. */

import { messageOf } from "../../api/errors";
import type { SingleChange } from "../../api/types";
import { radians } from "../../geometry/cuboid";
import { together } from "../../sync/changes";
import { headingsOfWalk } from "../../sync/keyframe-changes";
import { cuboidAt, keyframeAt, keyframesIn, nameOf, namesOf } from "../../sync/track";
import type { Editor } from "../stores/editor";
import type { Person } from "../stores/person";
import type { FieldName, Placing, Workspace } from "../stores/workspace";
import { keyframeChange, liftChange, nudge, resizeChange, STILL_LOADING, tracksOf } from "../tools/edits";
import { commandsOf, type Command } from "./command";
import { followPerson } from "./follow-person";
import { announce, forPeople, forTrack, forTracks, inThisFrame } from "./plans";

const edit = commandsOf("Cuboids", { needs: "edit" });

function changeEach(editor: Editor, people: readonly Person[], verb: string, change: (person: Person) => SingleChange) {
  editor.submit(together(people.map(change)), `${verb} ${namesOf(tracksOf(people))}`);
}

const nudging = (way: string, right: number, down: number, centimetres: 2 | 20) =>
  edit(`Nudge ${way.toLowerCase()} ${centimetres} cm`, [`${centimetres === 20 ? "Shift+" : ""}Arrow${way}`], {
    plan: forPeople((workspace, people) => nudge(workspace, people, right, down, centimetres / 100)),
    repeats: true,
  });

const lifting = (verb: string, metres: number) =>
  forPeople((workspace, people) =>
    workspace.editor.submit(liftChange(workspace, people, metres), `${verb} ${namesOf(tracksOf(people))}`),
  );

const raising = (verb: "Raise" | "Lower", centimetres: 2 | 20) =>
  edit(`${verb} ${centimetres} cm`, [`${centimetres === 20 ? "Shift+" : ""}Page${verb === "Raise" ? "Up" : "Down"}`], {
    plan: lifting(verb, (verb === "Raise" ? centimetres : -centimetres) / 100),
    repeats: true,
  });

const turning = (degrees: number) =>
  forPeople(({ editor }, people) =>
    changeEach(editor, people, "Turn", (each) => keyframeChange(each, { yaw: each.cuboid.yaw + radians(degrees) })),
  );

const placing = (label: string, key: string, by: Placing["by"]) =>
  edit(label, [key], {
    run: ({ placing }) => (placing.value = placing.value?.by === by ? null : { by }),
    isOn: ({ placing }) => placing.value?.by === by,
  });

const typing = (field: FieldName) =>
  inThisFrame((workspace) =>
    workspace.editor.focus.value?.person ? () => workspace.typeIn(field) : "Select one track that is in this frame.",
  );

function toggleKeyframe({ editor }: Workspace, people: readonly Person[]): void {
  const unkeyed = people.filter(({ keyed }) => !keyed);
  if (unkeyed.length > 0) return changeEach(editor, unkeyed, "Set a keyframe of", (each) => keyframeChange(each, {}));
  changeEach(editor, people, "Remove a keyframe of", ({ track, frame }) => ({
    kind: "delete_keyframe",
    identity: track.id,
    frame,
  }));
}

function toggleOwnSize({ editor }: Workspace, people: readonly Person[]): void {
  const own_size = !people.every(({ ownSize }) => ownSize);
  changeEach(editor, people, own_size ? "Key the size of" : "Use the track's size for", (person) => {
    const usual = person.track.keyframes.find((keyframe) => !keyframe.own_size)?.cuboid;
    const { length, width, height } = own_size || !usual ? person.cuboid : usual;
    return { ...keyframeChange(person, { length, width, height }), own_size };
  });
}

export function toggleOccluded({ editor, cameras }: Workspace, people: readonly Person[], camera: number): void {
  const occluded = !people.every((person) => person.occluded.includes(camera));
  const changes = people.map(
    ({ track, frame }) => ({ kind: "occlude", identity: track.id, frame, camera, occluded }) as const,
  );
  const summary = `Mark ${namesOf(tracksOf(people))} ${occluded ? "occluded" : "visible"} in ${cameras[camera]?.name ?? ""}`;
  announce(editor, together(changes), `${summary} from frame ${editor.frame}`);
}

function occludeInActiveView(workspace: Workspace, people: readonly Person[]): void {
  const { camera } = workspace.activeView;
  if (camera === null) workspace.editor.say("Point at the camera's view in which it is hidden.");
  else toggleOccluded(workspace, people, camera);
}

/** One frame's boxes are too noisy to resize a whole track by, so only a cuboid just placed takes a size from them. */
const isFresh = ({ track }: Person) => track.keyframes.length === 1;

async function snap({ editor, ground }: Workspace, people: readonly Person[]): Promise<void> {
  const base = editor.labels.baseFor(people.map(({ track }) => track.id));
  const answers = await Promise.allSettled(
    people.map(async (person) => ({
      person,
      ...(await editor.server.snap(person.frame, person.cuboid, person.track.label, isFresh(person))),
    })),
  );
  const fits = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  const [first] = fits;
  if (!first) return editor.say(messageOf(answers.find((answer) => answer.status === "rejected")?.reason));
  const moved = ({ track, frame, cuboid }: Person) =>
    JSON.stringify(cuboidAt(editor.labels.tracks.value.get(track.id) ?? track, frame, editor.clock)) !==
    JSON.stringify(cuboid);
  if (people.some(moved)) return editor.say("The cuboid was moved meanwhile, so it was not snapped.");
  const changes = fits.flatMap(({ person, cuboid: { x, y, yaw, length, width, height } }) => {
    const placed = keyframeChange(person, { ...ground.moved(person.cuboid, { x, y }), yaw });
    return isFresh(person) ? [placed, resizeChange(person, { length, width, height })] : [placed];
  });
  const summary = `Snap ${namesOf(fits.map(({ person }) => person.track))} to the boxes`;
  if (editor.submit(together(changes), summary, base, first.person.frame))
    editor.say(fits.length > 1 ? summary : `${summary} of ${first.views} ${first.views > 1 ? "views" : "view"}`);
}

const follow = forTrack(({ editor }, track) =>
  editor.focus.value?.person ? () => followPerson(editor, track.id) : "Go to a frame in which the track has a cuboid.",
);

const straighten = forTrack((workspace, track) => {
  const { editor } = workspace;
  if (!editor.labels.isWhole(track.id)) return STILL_LOADING;
  const fixed = track.keyframes.findLast(({ frame, origin }) => frame < editor.frame && origin === "person");
  const range = workspace.stretch.value ?? (fixed && { first: fixed.frame, last: editor.frame });
  if (!range) return "Correct this track in an earlier frame first, or mark a stretch.";
  const { first, last } = range;
  const isEnd = (frame: number) =>
    [first, last].includes(frame) || track.segments.some((each) => each.first === frame || each.last === frame);
  const inside = keyframesIn(track, range).filter(({ frame }) => !isEnd(frame));
  if (inside.length === 0) return `There is no keyframe between frames ${first} and ${last}.`;
  return () => {
    const identity = track.id;
    const pins = [first, last].flatMap((frame) => {
      const cuboid = !keyframeAt(track, frame) && cuboidAt(track, frame, editor.clock);
      return cuboid ? ({ kind: "set_keyframe", identity, frame, cuboid } as const) : [];
    });
    const removals = inside.map(({ frame }) => ({ kind: "delete_keyframe", identity, frame }) as const);
    const summary = `Interpolate ${nameOf(track)} from frame ${first} to ${last}`;
    if (announce(editor, together([...pins, ...removals]), summary)) workspace.marks.value = null;
  };
});

const followWalk = forTracks(({ editor }, tracks) => () => {
  if (!tracks.every(({ id }) => editor.labels.isWhole(id))) return editor.say(STILL_LOADING);
  const walking = tracks.filter((track) =>
    track.segments.some((segment) => headingsOfWalk(keyframesIn(track, segment), editor.clock).length > 0),
  );
  if (walking.length === 0) return editor.say("Nothing selected moves, so there is no direction to follow.");
  const changes = walking.map(({ id }) => ({ kind: "follow_walk", identity: id }) as const);
  announce(editor, together(changes), `Turn ${namesOf(walking)} along the path`);
});

const reverseHeading = forTracks(({ editor }, tracks) => () => {
  const changes = tracks.map(({ id }) => ({ kind: "reverse_heading", identity: id }) as const);
  announce(editor, together(changes), `Reverse the heading of ${namesOf(tracks)}`);
});

const allSelected =
  (test: (person: Person) => boolean) =>
  ({ selectedHere }: Workspace) =>
    selectedHere.value.length > 0 && selectedHere.value.every(test);

export const CUBOID_COMMANDS = {
  place: placing("Place a new object on the ground", "N", "feet"),
  placeByHead: placing("Place by the head, in two views", "Shift+N", "head"),
  placeInAir: placing("Place in the air, by a click in two views", "Alt+N", "air"),
  trace: edit("Trace: each click places the selected track and steps on", ["T"], {
    run: ({ tracing }) => (tracing.value = !tracing.value),
    isOn: ({ tracing }) => tracing.value,
  }),
  keyframe: edit("Set or remove the keyframe", ["K"], {
    plan: forPeople(toggleKeyframe),
    isOn: allSelected(({ keyed }) => keyed),
  }),
  ownSize: edit("Give this keyframe its own size, or the track's", ["Shift+K"], {
    plan: forPeople(toggleOwnSize),
    isOn: allSelected(({ ownSize }) => ownSize),
  }),
  snap: edit("Snap to the detected boxes", ["S"], { plan: forPeople(snap) }),
  followPerson: edit("Follow this track both ways, through the detections", ["Shift+T"], {
    plan: inThisFrame(follow),
  }),
  straighten: edit("Interpolate from the last correction, or over the stretch", ["I"], {
    plan: inThisFrame(straighten),
  }),
  followWalk: edit("Turn the whole track along its path", ["W"], { plan: followWalk }),
  occlude: edit("Occluded in the view under the pointer, from here on", ["Q"], {
    plan: forPeople(occludeInActiveView),
  }),
  typePosition: edit("Type the position and the yaw", [], { plan: typing("position") }),
  typeSize: edit("Resize: type the length, width and height", [], { plan: typing("size") }),
  turnLeft: edit("Turn left 15°", ["["], { plan: turning(15), repeats: true }),
  turnRight: edit("Turn right 15°", ["]"], { plan: turning(-15), repeats: true }),
  steerLeft: edit("Turn left 1°", [";"], { plan: turning(1), repeats: true }),
  steerRight: edit("Turn right 1°", ["'"], { plan: turning(-1), repeats: true }),
  reverseHeading: edit("Reverse the whole track's heading", ["Shift+W"], { plan: reverseHeading }),
  raise: raising("Raise", 2),
  lower: raising("Lower", 2),
  raiseFar: raising("Raise", 20),
  lowerFar: raising("Lower", 20),
  toGround: edit("Put on the ground", ["Shift+Z"], { plan: lifting("Ground", -Infinity) }),
  nudgeLeft: nudging("Left", -1, 0, 2),
  nudgeRight: nudging("Right", 1, 0, 2),
  nudgeUp: nudging("Up", 0, -1, 2),
  nudgeDown: nudging("Down", 0, 1, 2),
  shoveLeft: nudging("Left", -1, 0, 20),
  shoveRight: nudging("Right", 1, 0, 20),
  shoveUp: nudging("Up", 0, -1, 20),
  shoveDown: nudging("Down", 0, 1, 20),
} satisfies Record<string, Command>;
