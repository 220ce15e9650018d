import { useMemo } from "preact/hooks";
import { readDraft, writeDraft } from "./use-draft";

const isField = (element: unknown) => element instanceof HTMLInputElement || element instanceof HTMLSelectElement;

/** For a form that holds its own values: what was entered stays until it is reset. Not for passwords. */
export function useKeptForm(name: string) {
  return useMemo(() => {
    let entered = (readDraft(name) ?? {}) as Record<string, string>;
    return {
      ref(form: HTMLFormElement | null) {
        for (const [field, value] of Object.entries(entered)) {
          const element = form?.elements.namedItem(field);
          if (isField(element)) element.value = value;
        }
      },
      onInput({ target }: Event) {
        if (isField(target)) writeDraft(name, (entered = { ...entered, [target.name]: target.value }));
      },
      onReset() {
        entered = {};
        writeDraft(name, undefined);
      },
    };
  }, [name]);
}
