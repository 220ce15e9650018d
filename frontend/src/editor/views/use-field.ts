import { useLayoutEffect, useRef } from "preact/hooks";
import type { FieldName, Workspace } from "../stores/workspace";

/** A ref for a field that a command can send the keyboard to. It does so at once, or the next key would run a command. */
export function useField<Field extends HTMLElement = HTMLInputElement>({ fieldWanted }: Workspace, name: FieldName) {
  const field = useRef<Field>(null);
  useLayoutEffect(
    () =>
      fieldWanted.subscribe((wanted) => {
        if (wanted !== name) return;
        fieldWanted.value = null;
        field.current?.focus();
      }),
    [fieldWanted, name],
  );
  return field;
}
