/** Whatever is pressed to act. Each acts once: a handler that asks the server returns its promise. */

import type { LucideIcon } from "lucide-preact";
import type { ComponentProps, TargetedMouseEvent, TargetedSubmitEvent } from "preact";
import { ignoreHeldEnter, useOnce, type Handler } from "./use-once";

interface ButtonProps extends Omit<ComponentProps<"button">, "onClick" | "onKeyDown"> {
  onClick?: Handler<TargetedMouseEvent<HTMLButtonElement>>;
  /** For what is meant to be pressed again and again, such as stepping a frame. */
  repeats?: boolean;
}

export function Button({ onClick, repeats, ...rest }: ButtonProps) {
  const once = useOnce(onClick);
  return repeats ? (
    <button {...rest} onClick={onClick} />
  ) : (
    <button {...rest} onClick={once} onKeyDown={ignoreHeldEnter} />
  );
}

interface IconButtonProps extends Omit<ButtonProps, "class"> {
  icon: LucideIcon;
  label: string;
  class?: string;
}

export function IconButton({ icon: Icon, label, class: kind = "", ...rest }: IconButtonProps) {
  return (
    <Button type="button" class={`icon ${kind}`} aria-label={label} {...rest}>
      <Icon />
    </Button>
  );
}

interface ItemProps extends Omit<ComponentProps<"div">, "onClick"> {
  onClick: Handler<TargetedMouseEvent<HTMLDivElement>>;
}

/** A row of a list that a click picks. */
export function ListItem({ onClick, ...rest }: ItemProps) {
  return <div {...rest} onClick={useOnce(onClick)} />;
}

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit"> {
  onSubmit?: Handler<TargetedSubmitEvent<HTMLFormElement>>;
}

/** With an `onSubmit`, the browser does not send it. */
export function Form({ onSubmit, ...rest }: FormProps) {
  const submit = useOnce((event: TargetedSubmitEvent<HTMLFormElement>) => {
    if (onSubmit) event.preventDefault();
    return onSubmit?.(event);
  });
  return <form {...rest} onSubmit={submit} onKeyDownCapture={ignoreHeldEnter} />;
}
