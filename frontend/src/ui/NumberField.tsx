import type { Ref } from "preact";
import { useTyped } from "./use-typed";

interface Props {
  label: string;
  value: number | null;
  field?: Ref<HTMLInputElement>;
  decimals: number;
  readOnly?: boolean;
  onFocus?: () => void;
  /** NaN when the text is not a number. */
  onCommit: (value: number) => void;
}

export function NumberField({ label, value, field, decimals, readOnly, onFocus, onCommit }: Props) {
  const { typed, handlers } = useTyped((text) => text.trim() && onCommit(Number(text.replace(",", "."))));
  return (
    <label class="number-field">
      <span>{label}</span>
      <input
        ref={field}
        inputMode="decimal"
        autocomplete="off"
        readOnly={readOnly}
        value={typed ?? value?.toFixed(decimals).replace(/^-(?=[0.]+$)/, "") ?? ""}
        onFocus={(event) => {
          if (typed === null) event.currentTarget.select();
          onFocus?.();
        }}
        {...handlers}
      />
    </label>
  );
}
