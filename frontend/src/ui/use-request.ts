import { useEffect, useState } from "preact/hooks";

const POLL_MS = 20_000;

/** Both fields are undefined until the first answer has come. */
export interface Request<T> {
  readonly value?: T;
  readonly error?: unknown;
}

interface Options {
  /** What is asked for. When it changes, the last value is dropped. */
  readonly key?: string | number;
  /** Changes when the answer may have. The last value stays until the next has come, as it does on `reload`. */
  readonly refresh?: string | number;
  /** So that a burst of changes makes one request. */
  readonly delayMs?: number;
  /** For what colleagues may change: it is read again now and then, while the tab is in sight. */
  readonly poll?: boolean;
}

/** How a page reads from the server. `load` returns null when there is nothing to ask yet. */
export function useRequest<T>(load: () => Promise<T> | null, { key: subject, refresh, delayMs, poll }: Options = {}) {
  const [restarts, setRestarts] = useState(0);
  const key = JSON.stringify([subject, restarts]);
  const [reloads, setReloads] = useState(0);
  const reload = () => setReloads((count) => count + 1);
  const request = JSON.stringify([key, refresh, reloads]);
  const [answer, setAnswer] = useState<Request<T> & Pick<Options, "key"> & { request?: string }>({});
  useEffect(() => {
    let current = true;
    const settle = (result: Request<T>) =>
      current && setAnswer((last) => ({ value: last.key === key ? last.value : undefined, ...result, key, request }));
    const timer = setTimeout(() => {
      load()?.then(
        (value) => settle({ value }),
        (error: unknown) => settle({ error }),
      );
    }, delayMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [request]);
  useEffect(() => {
    if (!poll) return;
    const timer = setInterval(() => document.hidden || reload(), POLL_MS);
    return () => clearInterval(timer);
  }, [poll]);
  return {
    value: answer.key === key ? answer.value : undefined,
    error: answer.request === request ? answer.error : undefined,
    reload,
    /** Like `reload`, but drops the last value. */
    restart: () => setRestarts((count) => count + 1),
  };
}
