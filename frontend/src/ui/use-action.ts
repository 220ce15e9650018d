import { useState } from "preact/hooks";

/** How a page writes to the server. It keeps the failure to be shown, and calls `then` however the write ends. */
export function useAction(then?: () => void) {
  const [{ busy, failure }, setState] = useState<{ busy?: boolean; failure?: unknown }>({});
  const run = (action: () => Promise<unknown>) => {
    setState({ busy: true });
    return action()
      .then(
        () => setState({}),
        (error: unknown) => setState({ failure: error }),
      )
      .finally(then);
  };
  /** For a form's `onSubmit`. The form is emptied if it succeeds. */
  const submit =
    (action: (field: (name: string) => string, fields: FormData) => Promise<unknown>) => (event: Event) => {
      const form = event.currentTarget as HTMLFormElement;
      const fields = new FormData(form);
      const field = (name: string) => {
        const value = fields.get(name);
        return typeof value === "string" ? value : "";
      };
      return run(() => action(field, fields).then(() => form.reset()));
    };
  const clearFailure = () => setState((state) => (state.failure ? {} : state));
  return { busy, failure, run, submit, clearFailure };
}
