import { useState } from "preact/hooks";
import { ranges, type Assignment, type RangeReport } from "../../api/team";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { TextField } from "../../ui/fields";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useDraftField } from "../../ui/use-draft";
import { uncheckedIn } from "./report";
import { isWithAnnotator } from "./stages";

interface Props {
  assignment: Assignment;
  own: boolean;
  approves: boolean;
  /** Whether what is left in the range is on screen. */
  reported: boolean;
  /** Whether the user's edits are all on the server, or will be in a moment. */
  saved: () => Promise<boolean> | boolean;
  onChange: () => void;
}

/** What this user can do next with a range, with a note. */
export function RangeActions({ assignment, own, approves, reported, saved, onChange }: Props) {
  const { value: note, onInput: setNote } = useDraftField(`range note ${assignment.id}`);
  const [asked, setAsked] = useState<RangeReport>();
  const { busy, failure, run } = useAction(onChange);
  const button = (name: string, action: () => Promise<unknown>, kind?: string) => {
    const act = async () => {
      setAsked(undefined);
      if (!(await saved()))
        throw new Error("Some of your changes to this sequence are not saved yet. Save or discard them first.");
      await action();
    };
    return (
      <Button key={name} class={kind} disabled={busy} onClick={() => run(act)}>
        {name}
      </Button>
    );
  };
  const withNote = (request: Promise<unknown>) => request.then(() => setNote(""));
  const approve = ({ revision }: RangeReport) =>
    withNote(ranges.decide(assignment, { approved: true, note, revision }));
  const approveOrAsk = async () => {
    const report = await ranges.report(assignment.id);
    const unseen = report.undone_frames > 0 && (report.people === 0 || !reported);
    return report.proposed_people > 0 || unseen ? setAsked(report) : approve(report);
  };
  const inReview = assignment.state === "in_review";
  if (asked?.assignment.version === assignment.version) {
    return (
      <div class="team-question" role="alert">
        {uncheckedIn(asked).map((sentence) => (
          <p key={sentence}>
            <Terms>{sentence}</Terms>
          </p>
        ))}
        <div class="team-actions">
          {button("Approve anyway", () => approve(asked))}
          <Button onClick={() => setAsked(undefined)}>Cancel</Button>
        </div>
      </div>
    );
  }
  const [submits, decides] = [own && isWithAnnotator(assignment), approves && !isWithAnnotator(assignment)];
  const buttons = [
    submits && button("Send to review", () => withNote(ranges.submit(assignment, note))),
    decides && inReview && button("Approve", approveOrAsk, "primary"),
    decides && button("Send back", () => withNote(ranges.decide(assignment, { approved: false, note }))),
    own && !approves && inReview && button("Take back", () => ranges.withdraw(assignment)),
  ].filter(Boolean);
  if (buttons.length === 0 && !failure) return null;
  return (
    <div class="team-actions">
      {(submits || decides) && (
        <TextField
          aria-label="Note"
          placeholder={submits ? "A note for the reviewer" : "A note for the annotator"}
          maxLength={2000}
          value={note}
          onInput={setNote}
        />
      )}
      {buttons}
      <Failure error={failure} />
    </div>
  );
}
