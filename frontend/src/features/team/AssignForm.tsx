import { ranges, type Assignment } from "../../api/team";
import type { Member } from "../../api/types";
import type { Clock, FrameRange } from "../../geometry/clock";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { TextField } from "../../ui/fields";
import { count } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { useKeptForm } from "../../ui/use-kept-form";

interface Props {
  sequence: number;
  clock: Clock;
  members: Member[];
  assigned: readonly Assignment[];
  onChange: () => void;
}

/** The first frames that are nobody's. `assigned` is in order. */
function firstGap(assigned: readonly FrameRange[], clock: Clock): FrameRange | null {
  let index = 0;
  for (const range of assigned) {
    if (clock.indexOf(range.first) > index) return { first: clock.frameAt(index), last: clock.step(range.first, -1) };
    index = clock.indexOf(range.last) + 1;
  }
  return index < clock.count ? { first: clock.frameAt(index), last: clock.last } : null;
}

export function AssignForm({ sequence, clock, members, assigned, onChange }: Props) {
  const { failure, submit } = useAction(onChange);
  const [picked = [], setChosen] = useDraft<string[]>(`assignees ${sequence}`);
  const chosen = picked.filter((name) => members.some(({ username }) => username === name));
  const kept = useKeptForm(`assigning ${sequence}`);
  const gap = firstGap(assigned, clock);
  if (!gap) return clock.count > 0 ? <p class="muted">Every frame is assigned.</p> : null;
  const assign = submit(async (field) => {
    if (chosen.length === 0) throw new Error("Choose at least one member.");
    const [first, last, ranges_each] = ["first", "last", "each"].map((name) => Number(field(name)));
    await ranges.assign(sequence, { assignees: chosen, first, last, ranges_each, note: field("note") });
    setChosen(undefined);
  });
  const toggle = (name: string) =>
    setChosen(chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name]);
  const number = (name: string, label: string, value: number, min = 0) => (
    <TextField class="team-narrow" type="number" {...{ name, label, min }} defaultValue={String(value)} required />
  );
  return (
    <section aria-label="Assign">
      <h2>Assign</h2>
      <Form key={`${gap.first} ${gap.last}`} class="tile" onSubmit={assign} {...kept}>
        <div class="team-people" role="group" aria-label="Members">
          {members.map(({ username, role }) => (
            <Button
              key={username}
              type="button"
              title={role ?? ""}
              aria-pressed={chosen.includes(username)}
              onClick={() => toggle(username)}
            >
              {username}
            </Button>
          ))}
        </div>
        <div class="fields">
          {number("first", "First frame", gap.first)}
          {number("last", "Last frame", gap.last)}
          {number("each", "Ranges for each", 1, 1)}
          <TextField label="Note" name="note" maxLength={2000} placeholder="Optional" />
          <Button class="primary">
            {chosen.length > 1 ? `Divide among ${count(chosen.length, "member")}` : "Assign"}
          </Button>
        </div>
        <p class="muted">
          {chosen.length > 1
            ? `In equal parts, in this order: ${chosen.join(", ")}.`
            : "Choose one member, or several to divide the frames evenly. Each range is reviewed by itself."}
        </p>
        <Failure error={failure} />
      </Form>
    </section>
  );
}
