import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { messageOf } from "../../api/errors";
import type { Job } from "../../api/types";
import { Button, Form } from "../../ui/controls";
import { count } from "../../ui/format";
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
  const starting = useSignal(false);
  const failure = useSignal<string | null>(null);
  const { unsent, drafts } = workspace.editor.outbox;
  const waiting = unsent.value.length > 0 ? `Waiting for ${count(unsent.value.length, "change")} to be saved.` : null;
  const close = () => (workspace.dialog.value = null);

  const submit = async () => {
    starting.value = true;
    try {
      jobs.watch(await start());
      close();
    } catch (error) {
      failure.value = messageOf(error);
      starting.value = false;
    }
  };

  const problem = obstacle ?? waiting ?? failure.value;
  return (
    <Form
      onInput={() => (failure.value = null)}
      onSubmit={(event) => {
        event.preventDefault();
        return submit();
      }}
    >
      {children}
      {drafts.value.length > 0 && <p class="muted">This leaves out {count(drafts.value.length, "refused change")}.</p>}
      {problem && (
        <p class="error" role="alert">
          {problem}
        </p>
      )}
      <div class="buttons">
        <Button type="button" onClick={close}>
          Cancel
        </Button>
        <Button class="primary" disabled={starting.value || Boolean(obstacle ?? waiting)}>
          {action}
        </Button>
      </div>
    </Form>
  );
}

interface NumberProps {
  label: string;
  value: number;
  step?: "any";
  onInput: (value: number) => void;
}

export function NumberInput({ label, value, step, onInput }: NumberProps) {
  return (
    <label>
      {label}
      <input
        type="number"
        required
        step={step}
        defaultValue={String(value)}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
