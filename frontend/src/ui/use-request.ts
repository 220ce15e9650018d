import { useEffect, useState } from "preact/hooks";

export interface Request<T> {
  readonly value?: T;
  readonly error?: unknown;
}

/** Runs `load` whenever `key` changes. Both fields are undefined while it is under way. */
export function useRequest<T>(load: () => Promise<T> | null, key = "", delayMs = 0): Request<T> {
  const [answer, setAnswer] = useState<Request<T> & { key?: string }>({});
  useEffect(() => {
    let current = true;
    const settle = (result: Request<T>) => current && setAnswer({ ...result, key });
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
  }, [key]);
  return answer.key === key ? answer : {};
}
