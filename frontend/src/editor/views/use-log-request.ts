import { useRef } from "preact/hooks";
import { useRequest, type Request } from "../../ui/use-request";
import type { Editor } from "../stores/editor";

const SETTLE_MS = 200;

/** Runs `load` again after each edit. The last answer for that key stays until the next has come. */
export function useLogRequest<T>(editor: Editor, load: () => Promise<T>, key: string): Request<T> {
  const revision = editor.labels.replica.value?.revision ?? 0;
  const { value, error } = useRequest(load, `${key} ${revision}`, SETTLE_MS);
  const newest = useRef({ key, value });
  if (value !== undefined || newest.current.key !== key) newest.current = { key, value };
  return { value: newest.current.value, error };
}
