import type { RangeReport } from "../../api/team";
import { count } from "../../views/format";

/** What is left in a range, in a few words each. */
export function leftIn(report: RangeReport): string[] {
  const { people, unverified_people, proposed_people, open_comments, edits_since_approval, start, end } = report;
  const twins = (start?.twins.length ?? 0) + (end?.twins.length ?? 0);
  return [
    people === 0 ? "no tracks yet" : `${people - unverified_people} of ${count(people, "track")} verified`,
    proposed_people > 0 && `${proposed_people} still proposed`,
    open_comments > 0 && count(open_comments, "open comment"),
    twins > 0 && `${count(twins, "track")} broken at its ends`,
    edits_since_approval > 0 && `${count(edits_since_approval, "edit")} since its approval`,
  ].filter((words) => words !== false);
}
