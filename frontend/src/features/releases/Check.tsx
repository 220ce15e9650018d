import type { ComponentChildren } from "preact";

interface Props {
  checked: boolean | undefined;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export function Check({ checked = false, disabled, onChange, children }: Props) {
  return (
    <label class="check release-check">
      <input type="checkbox" checked={checked} disabled={disabled} onChange={() => onChange(!checked)} />
      {children}
    </label>
  );
}
