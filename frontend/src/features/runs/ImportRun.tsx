import { runsApi } from "../../api/review";
import type { Sequence } from "../../api/types";
import { pageAddress } from "../../ui/address";
import { useClassQuestion } from "../../ui/ClassQuestion";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { TextField } from "../../ui/fields";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useDraftField } from "../../ui/use-draft";

export function ImportRun({ sequence }: { sequence: Sequence }) {
  const { busy, failure, submit, clearFailure } = useAction();
  const name = useDraftField(`run-name:${sequence.id}`);
  const unknown = useClassQuestion();
  const send = submit(async (_, form) => {
    if (!name.value) form.delete("name");
    const run = await unknown.send(form, () => runsApi.import(sequence.id, form));
    name.onInput("");
    location.assign(pageAddress(sequence.id, "runs", { run: run.id }));
  });
  return (
    <Form class="tile" aria-label="Import a run" onInput={clearFailure} onSubmit={send}>
      <h2>Import an outside tracker</h2>
      <p class="caution">
        Its tracks replace the proposals of their classes between its first and last frame.{" "}
        <Terms>Accepted and verified work stays.</Terms>
      </p>
      <label>
        <span>
          CSV of <code>frame,id,x,y</code>, in metres
        </span>
        <input type="file" name="file" accept=".csv,text/csv" required onChange={unknown.forget} />
      </label>
      <TextField label="Name" name="name" maxLength={100} placeholder="The file's" {...name} />
      {unknown.fields}
      <Failure error={failure} />
      <Button disabled={busy}>{busy ? "Importing…" : "Import, and replace proposals"}</Button>
    </Form>
  );
}
