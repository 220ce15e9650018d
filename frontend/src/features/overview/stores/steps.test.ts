import { expect, test } from "vitest";
import type { Assignment, Stage } from "../../../api/team";
import { nextOf, stepsOf, type Standing } from "./steps";

const CAMERA = { name: "C1", width: 320, height: 240, pixel_aspect: 1, has_pose: true, has_pictures: true };
const NEW: Standing = {
  sequence: {
    id: 1,
    name: "hall",
    project: 2,
    synthetic: false,
    calibrated: true,
    camera_count: 1,
    frame_count: 100,
    duration_s: 10,
  },
  cameras: [CAMERA],
  middle_frame: 50,
  has_boxes: false,
  runs: 0,
  untracked_frames: 100,
  tracks: { proposed: 0, accepted: 0, verified: 0 },
  open_comments: 0,
  done_frames: 0,
  first_undone_frame: 0,
  audit: null,
  release: null,
  username: "ada",
  can: ["view", "edit", "propose", "assign", "approve", "import", "calibrate", "export"],
  assignments: [],
  proposing: false,
  unsaved: { changes: 0, answers: 0 },
};

type Facts = Partial<Standing>;
const ANNOTATOR: Facts = { can: ["view", "edit"] };
const NO_POSE = { sequence: { ...NEW.sequence, calibrated: false }, cameras: [{ ...CAMERA, has_pose: false }] };
const NO_PICTURES = { cameras: [{ ...CAMERA, has_pictures: false }] };
const PROPOSED = { runs: 1, untracked_frames: 0, tracks: { proposed: 3, accepted: 0, verified: 1 } };
const CHECKED = { ...PROPOSED, tracks: { proposed: 0, accepted: 1, verified: 3 } };
const DONE = { ...CHECKED, done_frames: 100, first_undone_frame: null };
const RELEASE = { id: 5, name: "v1", created: "2026-01-01T00:00:00Z", outdated: false };

const LONG = { ...CHECKED, sequence: { ...NEW.sequence, duration_s: 3600 } };

const audit = (state: NonNullable<Standing["audit"]>["state"], is_done = false) =>
  ({ audit: { state, is_done, first: 0, last: 99, bound: 0.05 } }) as Facts;
const range = (assignee: string, state: Stage, frame_count = 100) =>
  ({ assignee, state, frame_count, first: 0 }) as Assignment;

test.each<[string, Facts, string]>([
  ["no pose", NO_POSE, "Calibrate"],
  ["a new sequence", {}, "Propose tracks"],
  ["no pictures", NO_PICTURES, "Add labels or boxes"],
  ["no pictures, but boxes", { ...NO_PICTURES, has_boxes: true }, "Propose tracks"],
  ["proposals", PROPOSED, "Review the tracks"],
  ["the first proposals of a long run", { ...PROPOSED, untracked_frames: 90, proposing: true }, "Review the tracks"],
  ["a trial run", { ...PROPOSED, untracked_frames: 90 }, "Propose tracks"],
  ["a trial run, for an annotator", { ...PROPOSED, untracked_frames: 90, ...ANNOTATOR }, "Review the tracks"],
  ["an open comment", { ...CHECKED, open_comments: 1 }, "Fix the places"],
  ["checked tracks", CHECKED, "Watch the frames"],
  ["tracks drawn by hand", { ...CHECKED, runs: 0, untracked_frames: 10 }, "Watch the frames"],
  ["a run that found nobody", { runs: 1, untracked_frames: 0 }, "Watch the frames"],
  ["the tracked part done", { ...CHECKED, done_frames: 80, untracked_frames: 20 }, "Propose tracks"],
  ["an hour to watch", LONG, "Audit the labels"],
  ["an hour without pictures", { ...LONG, ...NO_PICTURES }, "Watch the frames"],
  ["a stale audit", { ...LONG, ...audit("stale") }, "Audit the labels"],
  ["a failed audit", { ...LONG, ...audit("failed") }, "Watch the frames"],
  ["an audit in progress", { ...PROPOSED, ...audit("in_progress") }, "Continue the audit"],
  ["a passed audit", { ...PROPOSED, ...audit("passed") }, "Finish the audited frames"],
  ["audited frames done", { ...DONE, ...audit("passed", true) }, "Make a release"],
  ["all done", DONE, "Make a release"],
  ["a release", { ...DONE, release: RELEASE }, "Open the release"],
  ["an outdated release", { ...DONE, release: { ...RELEASE, outdated: true } }, "Make a release"],
  ["my range", { ...PROPOSED, assignments: [range("ada", "sent_back", 50)] }, "Open my work"],
  ["a range to review", { ...PROPOSED, assignments: [range("ben", "in_review")] }, "Open my work"],
  ["my own range to review", { ...PROPOSED, assignments: [range("ada", "in_review")] }, "Open the range"],
  ["half assigned to another", { ...PROPOSED, assignments: [range("ben", "assigned", 50)] }, "Review the tracks"],
  ["approved ranges", { ...DONE, assignments: [range("ben", "approved")] }, "Make a release"],
  ["unsaved answers", { ...DONE, unsaved: { changes: 0, answers: 2 } }, "Save my answers"],
])("with %s, the button is right", (_, facts, label) => {
  expect(nextOf({ ...NEW, ...facts }).link?.label).toBe(label);
});

test.each<[Facts, string]>([
  [{ ...NO_POSE, ...ANNOTATOR }, "A curator or an admin must"],
  [ANNOTATOR, "A researcher or an admin must"],
  [{ ...DONE, ...ANNOTATOR }, "A curator or an admin must"],
  [{ ...PROPOSED, ...ANNOTATOR, ...audit("passed") }, "A researcher, a curator or an admin must"],
  [{ proposing: true }, "The tracker is running"],
  [{ ...PROPOSED, assignments: [range("ben", "assigned")] }, "The assignees must finish 1 range"],
  [{ ...PROPOSED, ...ANNOTATOR, assignments: [range("ada", "in_review")] }, "must review 1 range"],
])("a user who can only wait is told for whom (%#)", (facts, words) => {
  const { why, link } = nextOf({ ...NEW, ...facts });
  expect([why, link]).toEqual([expect.stringContaining(words), undefined]);
});

test("watching starts at the first frame that is not done", () => {
  const { link } = nextOf({ ...NEW, ...CHECKED, done_frames: 40, first_undone_frame: 40 });
  expect(link?.address).toBe("/sequences/1/?frame=40");
});

test("approval is a step only where ranges are assigned", () => {
  const titles = (facts: Facts) => stepsOf({ ...NEW, ...facts }).map(({ title }) => title);
  expect(titles({})).not.toContain("Ranges approved");
  expect(titles({ assignments: [range("ben", "assigned")] })).toContain("Ranges approved");
});
