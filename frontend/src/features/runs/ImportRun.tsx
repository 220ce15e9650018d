import { useSignal } from "@preact/signals";
import { messageOf } from "../../api/errors";
import { runsApi } from "../../api/review";
import type { Sequence } from "../../api/types";
import { pageAddress } from "../../ui/address";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useDraft } from "../../ui/use-draft";

export function ImportRun({ sequence }: { sequence: Sequence }) {
  const [sending, failure] = [useSignal(false), useSignal<string | null>(null)];
  const [name, setName] = useDraft<string>(`run-name:${sequence.id}`);
  const send = async (form: FormData) => {
    if (form.get("name") === "") form.delete("name");
    sending.value = true;
    try {
      const run = await runsApi.import(sequence.id, form);
      setName(undefined);
      location.assign(pageAddress(sequence.id, "runs", { run: run.id }));
    } catch (error) {
      failure.value = messageOf(error);
      sending.value = false;
    }
  };
  return (
    <Form
      class="tile"
      aria-label="Import a run"
      onInput={() => (failure.value = null)}
      onSubmit={(event) => {
        event.preventDefault();
        return send(new FormData(event.currentTarget));
      }}
    >
      <h2>Import an outside tracker</h2>
      <p class="caution">
        Its tracks replace the proposals of their classes between its first and last frame. Accepted and verified work
        stays.
      </p>
      <label>
        <span>
          CSV of <code>frame,id,x,y</code>, in metres
        </span>
        <input type="file" name="file" accept=".csv,text/csv" required />
      </label>
      <label>
        Name
        <input
          name="name"
          maxLength={100}
          placeholder="The file's"
          value={name ?? ""}
          onInput={(event) => setName(event.currentTarget.value || undefined)}
        />
      </label>
      <Failure error={failure.value} />
      <Button disabled={sending.value}>{sending.value ? "Importing…" : "Import, and replace proposals"}</Button>
    </Form>
  );
}
