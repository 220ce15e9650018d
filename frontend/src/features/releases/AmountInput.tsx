import { useState } from "preact/hooks";

interface Props {
  label: string;
  value: number;
  step?: "any";
  onInput: (value: number) => void;
}

/** A number from 0 up. It shows what is typed until it is left, and then the value, which others may change. */
export function AmountInput({ label, value, step, onInput }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <input
      class="release-amount"
      type="number"
      min={0}
      step={step}
      aria-label={label}
      value={typed ?? value}
      onInput={({ currentTarget: input }) => {
        setTyped(input.value);
        if (input.value !== "" && input.validity.valid) onInput(input.valueAsNumber);
      }}
      onBlur={() => setTyped(null)}
    />
  );
}
