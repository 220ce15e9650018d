/** A sequence's steps from import to release, and which of them comes next for this user. */

import type { Assignment, SequenceOverview } from "../../../api/team";
import type { Project } from "../../../api/types";
import { frameSpan } from "../../../geometry/clock";
import { pageAddress } from "../../../ui/address";
import { count, duration, figure, moment } from "../../../ui/format";
import { isWithAnnotator } from "../../team/stages";

export interface Standing extends SequenceOverview {
  readonly username: string;
  readonly can: Project["can"];
  readonly assignments: readonly Assignment[];
  /** A run is queued or under way. */
  readonly proposing: boolean;
  readonly unsaved: { readonly changes: number; readonly answers: number };
}

export interface Link {
  readonly label: string;
  readonly address: string;
}

/** Without a link, there is only something to wait for. */
export interface Next {
  readonly why: string;
  readonly link?: Link;
}

export interface Step {
  readonly title: string;
  readonly state: "open" | "partial" | "complete" | "skipped";
  readonly facts: string;
  readonly links: readonly (Link | false)[];
  /** What the step needs now, if anything. */
  readonly next?: Next | false;
}

/** An audit takes about as long as watching a small group for this time, person by person. */
const WORTH_AUDITING_S = 120;

const WHO = {
  import: "A curator or an admin",
  calibrate: "A curator or an admin",
  propose: "A researcher or an admin",
  approve: "A researcher, a curator or an admin",
  export: "A curator or an admin",
} satisfies Partial<Record<Project["can"][number], string>>;

/** The link for a user whose role allows it. The others are told who must do it. */
const byRole = ({ can }: Standing, needs: keyof typeof WHO, why: string, link: Link): Next =>
  can.includes(needs) ? { why, link } : { why: `${why} ${WHO[needs]} must do that.` };

const stateOf = (part: number, whole: number) => (part === 0 ? "open" : part < whole ? "partial" : "complete");
const outOf = (part: number, whole: number, noun: string) => `${figure(part)} of ${count(whole, noun)}`;
const listed = (...facts: (string | false)[]) => facts.filter(Boolean).join(" · ");
const trackCount = ({ tracks }: Standing) => tracks.proposed + tracks.accepted + tracks.verified;
const undone = ({ sequence, done_frames }: Standing) => sequence.frame_count - done_frames;

export const canBeLabelled = ({ sequence }: SequenceOverview) => sequence.calibrated && sequence.frame_count > 0;

/** With every frame in somebody's range, the labelling is theirs. */
const isHandedOut = ({ assignments, sequence }: Standing) =>
  assignments.some(({ state }) => state !== "approved") &&
  assignments.reduce((sum, each) => sum + each.frame_count, 0) >= sequence.frame_count;

/** Frames without tracks wait for a run, where one is possible. */
const awaitsWatching = (standing: Standing) =>
  canBeLabelled(standing) &&
  undone(standing) > 0 &&
  !standing.proposing &&
  !isHandedOut(standing) &&
  (standing.untracked_frames < undone(standing) || !proposed(standing).next);

const adding = ({ sequence }: Standing): Link => ({
  label: "Add labels or boxes",
  address: `/projects/${sequence.project}/import/?sequence=${sequence.id}`,
});

function imported(standing: Standing): Step {
  const { sequence, cameras, has_boxes } = standing;
  const empty = sequence.frame_count === 0;
  return {
    title: "Imported",
    state: empty ? "partial" : "complete",
    facts: listed(
      count(cameras.length, "camera"),
      count(sequence.frame_count, "frame"),
      !empty && duration(sequence.duration_s),
      !cameras.some((each) => each.has_pictures) && "no pictures",
      has_boxes && "with boxes",
    ),
    links: [{ label: "Setup", address: `/sequences/${sequence.id}/setup/` }],
    next:
      empty && byRole(standing, "import", "Without pictures, the frames come from labels or boxes.", adding(standing)),
  };
}

function calibrated(standing: Standing): Step {
  const { sequence, cameras, can } = standing;
  const posed = cameras.filter((each) => each.has_pose).length;
  const calibrate = { label: "Calibrate", address: `/sequences/${sequence.id}/calibrate/` };
  return {
    title: "Calibrated",
    state: stateOf(posed, cameras.length),
    facts: `${outOf(posed, cameras.length, "camera")} with a pose`,
    links: can.includes("calibrate")
      ? [
          posed === 0 ? { ...adding(standing), label: "Add a calibration" } : calibrate,
          posed > 0 && { label: "Ground and region", address: `/sequences/${sequence.id}/site/` },
        ]
      : [],
    next:
      posed === 0 &&
      byRole(standing, "calibrate", "At least one camera must be calibrated before anyone can label.", calibrate),
  };
}

function proposed(standing: Standing): Step {
  const { sequence, cameras, has_boxes, runs, untracked_frames, proposing, can } = standing;
  const [tracks, ready] = [trackCount(standing), canBeLabelled(standing)];
  const hasInput = has_boxes || cameras.some((each) => each.has_pose && each.has_pictures);
  const propose = { label: "Propose tracks", address: pageAddress(sequence.id, "editor", { propose: 1 }) };
  // While most of what is left has tracks, checking those comes first.
  const due = ready && untracked_frames > undone(standing) / 2;
  const next = (): Next | false => {
    if (proposing) return { why: "The tracker is running. Its tracks can be reviewed as they come." };
    if (!due) return false;
    if (hasInput)
      return byRole(standing, "propose", `The tracker should run on ${count(untracked_frames, "frame")}.`, propose);
    const why = "There are no pictures or boxes to track, so labels or boxes must be imported.";
    return tracks === 0 && byRole(standing, "import", why, adding(standing));
  };
  return {
    title: "Tracks proposed",
    state: runs > 0 ? (untracked_frames > 0 ? "partial" : "complete") : tracks > 0 && !next() ? "skipped" : "open",
    facts: listed(
      runs > 0 ? count(runs, "run") : "No run yet",
      tracks > 0 && count(tracks, "track"),
      runs + tracks > 0 && untracked_frames > 0 && `${count(untracked_frames, "frame")} not tracked`,
    ),
    links: [
      ready && hasInput && !proposing && can.includes("propose") && propose,
      ready && { label: "Runs", address: pageAddress(sequence.id, "runs") },
    ],
    next: next(),
  };
}

function reviewed(standing: Standing): Step {
  const { sequence, tracks, open_comments } = standing;
  const [all, address] = [trackCount(standing), pageAddress(sequence.id, "review")];
  const state = stateOf(all - tracks.proposed, all);
  const next = (): Next | false => {
    if (tracks.proposed > 0 && !isHandedOut(standing)) {
      const why = `Check the ${count(tracks.proposed, "proposed track")}, starting with the likeliest errors.`;
      return { why, link: { label: "Review the tracks", address } };
    }
    const why = `Look at the ${count(open_comments, "place")} with an open comment.`;
    return open_comments > 0 && !isHandedOut(standing) && { why, link: { label: "Fix the places", address } };
  };
  return {
    title: "Reviewed",
    state: state === "complete" && open_comments > 0 ? "partial" : state,
    facts:
      all === 0
        ? "No tracks yet"
        : listed(
            ...Object.entries(tracks).map(([name, amount]) => amount > 0 && `${count(amount, "track")} ${name}`),
            open_comments > 0 && `${count(open_comments, "place")} to fix`,
          ),
    links:
      all > 0
        ? [
            { label: "Review", address },
            { label: "Contact sheet", address: pageAddress(sequence.id, "tracks") },
          ]
        : [],
    next: next(),
  };
}

/** An edit would make such an audit stale, so it comes before more review. */
function openAudit(standing: Standing): Next | false {
  const { sequence, audit } = standing;
  const address = pageAddress(sequence.id, "audit", { audit: audit?.id });
  if (audit?.state === "in_progress")
    return {
      why: `The audit of ${frameSpan(audit)} needs more checks.`,
      link: { label: "Continue the audit", address },
    };
  if (audit?.state !== "passed" || audit.is_done) return false;
  const why = `The audit has passed, so ${frameSpan(audit)} can be marked done without watching.`;
  return byRole(standing, "approve", why, { label: "Finish the audited frames", address });
}

function audited(standing: Standing): Step {
  const { sequence, cameras, audit, done_frames } = standing;
  const address = pageAddress(sequence.id, "audit");
  const filmed = cameras.some((each) => each.has_pose && each.has_pictures);
  const possible = filmed && trackCount(standing) > 0;
  const long = (undone(standing) / sequence.frame_count) * sequence.duration_s > WORTH_AUDITING_S;
  const due = possible && long && awaitsWatching(standing) && audit?.state !== "failed";
  const needless = done_frames > 0 && undone(standing) === 0;
  const outcomes = audit && {
    in_progress: "In progress",
    passed: `Passed: error rates under ${+(100 * audit.bound).toFixed(1)}%`,
    failed: "Failed",
    stale: "Stale: the labels or the calibration changed",
  };
  return {
    title: "Audited",
    state: audit ? (audit.state === "passed" ? "complete" : "partial") : needless ? "skipped" : "open",
    facts:
      audit && outcomes
        ? listed(outcomes[audit.state], frameSpan(audit))
        : filmed
          ? "No audit. You can watch the frames instead"
          : "An audit needs calibrated pictures",
    links: [(possible || audit !== null) && { label: "Audit", address }],
    next: due && {
      why: "Check a random sample of the labels. If it passes, nobody needs to watch the frames.",
      link: { label: "Audit the labels", address },
    },
  };
}

function approved({ sequence, assignments, username, can }: Standing): Step | false {
  const passed = assignments.filter(({ state }) => state === "approved");
  const [labelling, inReview] = [
    assignments.filter(isWithAnnotator),
    assignments.filter((each) => each.state === "in_review"),
  ];
  const own = labelling.filter(({ assignee }) => assignee === username);
  const others = inReview.filter(({ assignee }) => assignee !== username);
  const next = (): Next | false => {
    const link = { label: "Open my work", address: "/work/" };
    if (own.length > 0) return { why: `You have ${count(own.length, "range")} to label.`, link };
    if (can.includes("approve") && inReview[0]) {
      const why = `You have ${count(inReview.length, "range")} to review.`;
      // My work does not offer a user their own range to approve. The editor does.
      const address = pageAddress(sequence.id, "editor", { frame: inReview[0].first });
      return { why, link: others.length > 0 ? link : { label: "Open the range", address } };
    }
    if (labelling.length > 0) return { why: `The assignees must finish ${count(labelling.length, "range")}.` };
    const why = `${WHO.approve} must review ${count(inReview.length, "range")}.`;
    return inReview.length > 0 && { why };
  };
  return (
    assignments.length > 0 && {
      title: "Ranges approved",
      state: stateOf(passed.length, assignments.length),
      facts: listed(
        outOf(passed.length, assignments.length, "range"),
        inReview.length > 0 && `${figure(inReview.length)} in review`,
      ),
      links: [{ label: "Ranges", address: `/sequences/${sequence.id}/ranges/` }],
      next: next(),
    }
  );
}

function done(standing: Standing): Step {
  const { sequence, done_frames, first_undone_frame, assignments, can } = standing;
  const address = pageAddress(sequence.id, "editor", { frame: first_undone_frame ?? undefined });
  return {
    title: "Frames done",
    state: stateOf(done_frames, sequence.frame_count),
    facts: outOf(done_frames, sequence.frame_count, "frame"),
    links: [
      canBeLabelled(standing) &&
        assignments.length === 0 &&
        can.includes("assign") && { label: "Assign ranges", address: `/sequences/${sequence.id}/ranges/` },
    ],
    next: awaitsWatching(standing) && {
      why: `Watch ${count(undone(standing), "frame")} for anybody without a track, and mark them done with Shift+D.`,
      link: { label: "Watch the frames", address },
    },
  };
}

function released(standing: Standing): Step {
  const { sequence, release, done_frames, can } = standing;
  const make = {
    label: "Make a release",
    address: `/projects/${sequence.project}/releases/new/?sequence=${sequence.id}`,
  };
  const releasable = done_frames > 0 && trackCount(standing) > 0;
  const next = (): Next | false => {
    if (!releasable || undone(standing) > 0) return false;
    if (!release) return byRole(standing, "export", "Every frame is done, so the labels can be released.", make);
    if (release.outdated) return byRole(standing, "export", "The latest changes need a new release.", make);
    const link = { label: "Open the release", address: `/releases/${release.id}/` };
    return { why: "Nothing has changed since the release.", link };
  };
  return {
    title: "Released",
    state: !release ? "open" : release.outdated ? "partial" : "complete",
    facts: release ? listed(moment(release.created), release.outdated && "changed since") : "In no release yet",
    links: [
      release !== null && { label: release.name, address: `/releases/${release.id}/` },
      releasable && can.includes("export") && make,
    ],
    next: next(),
  };
}

export const stepsOf = (standing: Standing): Step[] =>
  [imported, calibrated, proposed, reviewed, audited, approved, done, released]
    .map((step) => step(standing))
    .filter((step) => step !== false);

/** Unsaved work, an open audit, the user's ranges, the first step that they can take, or the first that others must. */
export function nextOf(standing: Standing): Next {
  const { sequence, unsaved } = standing;
  const saving = (amount: number, noun: string, page: "editor" | "review") => ({
    why: `This browser holds ${count(amount, noun)} that the server does not have yet.`,
    link: { label: `Save my ${noun}s`, address: pageAddress(sequence.id, page) },
  });
  if (unsaved.changes > 0) return saving(unsaved.changes, "change", "editor");
  if (unsaved.answers > 0) return saving(unsaved.answers, "answer", "review");
  const audit = openAudit(standing);
  if (audit) return audit;
  const due = stepsOf(standing).flatMap(({ next }) => next || []);
  // Without tracks, an assigned range can still be labelled by hand, but a run that this user may start comes first.
  const ranges = approved(standing);
  const assigned = trackCount(standing) > 0 && ranges && ranges.next;
  const mine = [assigned, ...due].find((each) => each && each.link);
  return mine || (due[0] ?? { why: "Every frame is done, but there is no track to release." });
}
