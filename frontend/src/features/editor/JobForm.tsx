import type { ComponentChildren } from "preact";
import type { Job } from "../../api/types";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { count } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import type { Session } from "./open-editor";

interface Props {
  session: Session;
  action: string;
  /** Why it cannot be started as it is filled in. */
  obstacle?: string | null;
  start: () => Promise<Job>;
  children: ComponentChildren;
}

/** A form that starts a job. It waits for unsaved changes, which the job would not see. */
export function JobForm({ session: { workspace, jobs }, action, obstacle, start, children }: Props) {
  const { busy, failure, run, clearFailure } = useAction();
  const { unsent, drafts } = workspace.editor.outbox;
  const waiting = unsent.value.length > 0 ? `Waiting for ${count(unsent.value.length, "change")} to be saved.` : null;
  const close = () => (workspace.dialog.value = null);

  const submit = () =>
    run(() =>
      start()
        .then((job) => jobs.watch(job))
        .then(close),
    );
  return (
    <Form onInput={clearFailure} onSubmit={submit}>
      {children}
      {drafts.value.length > 0 && <p class="muted">This leaves out {count(drafts.value.length, "refused change")}.</p>}
      <Failure error={obstacle ?? waiting ?? failure} />
      <div class="buttons">
        <Button type="button" onClick={close}>
          Cancel
        </Button>
        <Button class="primary" disabled={Boolean(obstacle ?? waiting ?? busy)}>
          {action}
        </Button>
      </div>
    </Form>
  );
}
