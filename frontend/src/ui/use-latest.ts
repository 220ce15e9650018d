import { useRef } from "preact/hooks";
import { useRequest, type Request } from "./use-request";

/** As `useRequest`, but the last answer stays on screen while the next is under way. */
export function useLatest<T>(load: () => Promise<T> | null, key: string, delayMs = 0): Request<T> {
  const { value, error } = useRequest(load, key, delayMs);
  const latest = useRef<T | undefined>(undefined);
  latest.current = value ?? latest.current;
  return { value: latest.current, error };
}
