import type { RangeReport } from "../../api/team";
import { count } from "../../ui/format";

/** What is left in a range, in a few words each. */
export function leftIn(report: RangeReport): string[] {
  const { people, unverified_people, proposed_people, open_comments, edits_since_approval, start, end } = report;
  const twins = (start?.twins.length ?? 0) + (end?.twins.length ?? 0);
  return [
    people === 0 ? "no tracks yet" : `${people - unverified_people} of ${count(people, "track")} verified`,
    proposed_people > 0 && `${proposed_people} still proposed`,
    report.undone_frames > 0 && `${count(report.undone_frames, "frame")} not marked done`,
    open_comments > 0 && count(open_comments, "open comment"),
    twins > 0 && `${count(twins, "track")} broken at its ends`,
    edits_since_approval > 0 && `${count(edits_since_approval, "edit")} since its approval`,
  ].filter((words) => words !== false);
}

/** What approving a range would vouch for. */
export function uncheckedIn(report: RangeReport): string[] {
  const { assignment, people, proposed_people, cuboids, proposed_cuboids, undone_frames } = report;
  const of = (part: number, whole: number, noun: string) => `${part.toLocaleString("en")} of ${count(whole, noun)}`;
  return [
    people === 0 && "This range has no tracks.",
    proposed_people > 0 &&
      `Nobody has checked ${of(proposed_cuboids, cuboids, "cuboid")}, in ${of(proposed_people, people, "track")}. ` +
        "Approving accepts them, so they are exported as labels.",
    undone_frames > 0 &&
      `Nobody has marked ${of(undone_frames, assignment.frame_count, "frame")} done. ` +
        "Approving says that every object in them is labelled.",
  ].filter((words) => words !== false);
}
