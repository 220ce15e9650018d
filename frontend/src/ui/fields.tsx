/** Fields with their labels. Each hands its handler the new value, and passes other attributes to its control. */

import type { ComponentChildren, ComponentProps } from "preact";

interface LabelProps {
  /** Without one, give the control an `aria-label`. */
  label?: ComponentChildren;
  /** Of the label. */
  class?: string;
}

type Attributes<Tag extends "input" | "select"> = Omit<ComponentProps<Tag>, keyof LabelProps | "onInput" | "onChange">;

function Labelled({ label, class: kind, children }: LabelProps & { children: ComponentChildren }) {
  if (!label) return children;
  return (
    <label class={kind}>
      {label}
      {children}
    </label>
  );
}

interface TextProps extends LabelProps, Attributes<"input"> {
  onInput?: (text: string) => void;
  /** Once the typing has ended. */
  onChange?: (text: string) => void;
}

export function TextField({ label, class: kind, onInput, onChange, ...rest }: TextProps) {
  return (
    <Labelled label={label} class={kind}>
      <input
        {...(rest as ComponentProps<"input">)}
        onInput={(event) => onInput?.(event.currentTarget.value)}
        onChange={(event) => onChange?.(event.currentTarget.value)}
      />
    </Labelled>
  );
}

interface NumberProps {
  label: string;
  value: number;
  step?: "any";
  onInput: (value: number) => void;
}

/** `value` is only where it starts, so that what is typed stays as it is. An empty field gives NaN. */
export function NumberInput({ value, onInput, ...rest }: NumberProps) {
  const read = (text: string) => onInput(parseFloat(text));
  return <TextField type="number" required defaultValue={String(value)} onInput={read} {...rest} />;
}

/** A value with its words, or a value that is its own words. False is left out. */
type Option<T> = readonly [value: T, words: string] | T | false;

interface SelectProps<T> extends LabelProps, Attributes<"select"> {
  options: readonly Option<T>[];
  /** Makes it a menu of actions, which shows these words in place of a value. */
  prompt?: string;
  onChange?: (value: T) => unknown;
}

export function Select<T extends string | number>({
  label,
  class: kind,
  options,
  prompt,
  onChange,
  ...rest
}: SelectProps<T>) {
  const listed = options
    .filter((each) => each !== false)
    .map((each) => (typeof each === "object" ? each : ([each, each] as const)));
  const choose = ({ currentTarget: list }: { currentTarget: HTMLSelectElement }) => {
    const chosen = listed.find(([value]) => String(value) === list.value);
    if (prompt) list.value = "";
    if (chosen) onChange?.(chosen[0]);
  };
  return (
    <Labelled label={label} class={kind}>
      {/* Not on "change", since a form that is drawn again on "input" would have put the old value back by then. */}
      <select {...(rest as ComponentProps<"select">)} onInput={choose}>
        {prompt && (
          <option value="" hidden selected>
            {prompt}
          </option>
        )}
        {listed.map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

/** The options of a table of words by value. */
export const optionsOf = <T extends string>(words: Record<T, string>) => Object.entries(words) as [T, string][];

interface CheckProps extends Omit<ComponentProps<"label">, "class" | "onChange"> {
  /** Its words. Whatever is more than text goes into the children. */
  label?: string;
  checked: boolean | undefined;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Check({ label, checked = false, disabled, onChange, children, ...rest }: CheckProps) {
  return (
    <label class="check" {...rest}>
      <input type="checkbox" checked={checked} disabled={disabled} onChange={() => onChange(!checked)} />
      {label} {children}
    </label>
  );
}
