import { useEffect, useState } from "preact/hooks";
import { useLatest } from "./use-latest";

const POLL_MS = 20_000;

/** What colleagues may change: read again now and then, and on `reload`. The last answer stays meanwhile. */
export function useLive<T>(load: () => Promise<T> | null, key = "", delayMs = 0) {
  const [round, setRound] = useState(0);
  const reload = () => setRound((earlier) => earlier + 1);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return { ...useLatest(load, `${key} ${round}`, delayMs), reload };
}

/** Runs a write, keeps its failure to be shown, and calls `then` however it ends. */
export function useDeed(then?: () => void) {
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
      event.preventDefault();
      const form = event.currentTarget as HTMLFormElement;
      const fields = new FormData(form);
      const field = (name: string) => {
        const value = fields.get(name);
        return typeof value === "string" ? value : "";
      };
      return run(() => action(field, fields).then(() => form.reset()));
    };
  return { busy, failure, run, submit };
}
