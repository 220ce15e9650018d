import { useState } from "preact/hooks";
import { ranges, type Assignment } from "../../api/team";
import { Button } from "../../ui/controls";
import { Failure } from "../imports/Failure";
import { isWithAnnotator } from "./stages";
import { useDeed } from "./use-server";

interface Props {
  assignment: Assignment;
  own: boolean;
  approves: boolean;
  /** Whether the user's edits are all on the server, or will be in a moment. */
  saved: () => Promise<boolean> | boolean;
  onChange: () => void;
}

/** What this user can do next with a range, with a note. */
export function RangeActions({ assignment, own, approves, saved, onChange }: Props) {
  const { id, state } = assignment;
  const [note, setNote] = useState("");
  const { busy, failure, run } = useDeed(onChange);
  const button = (name: string, deed: () => Promise<unknown>, kind?: string) => {
    const act = async () => {
      if (!(await saved()))
        throw new Error("Some of your changes to this sequence are not saved yet. Settle them first.");
      await deed();
      setNote("");
    };
    return (
      <Button key={name} class={kind} disabled={busy} onClick={() => run(act)}>
        {name}
      </Button>
    );
  };
  const [submits, decides] = [own && isWithAnnotator(assignment), approves && !isWithAnnotator(assignment)];
  const buttons = [
    submits && button("Send to review", () => ranges.submit(id, note)),
    decides && state === "in_review" && button("Approve", () => ranges.decide(id, true, note), "primary"),
    decides && button("Send back", () => ranges.decide(id, false, note)),
    own && !approves && state === "in_review" && button("Take back", () => ranges.withdraw(id)),
  ].filter(Boolean);
  if (buttons.length === 0) return null;
  return (
    <div class="team-actions">
      {(submits || decides) && (
        <input
          aria-label="Note"
          placeholder={submits ? "A note for the reviewer" : "A note for the annotator"}
          maxLength={2000}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
      )}
      {buttons}
      <Failure error={failure} />
    </div>
  );
}
