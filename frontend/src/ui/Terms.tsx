import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./controls";
import { GLOSSARY, isWord, type Word } from "./glossary";

/** Our own text, in which each word of the glossary can be pressed for its meaning. Not for use in a link or a button. */
export function Terms({ children }: { children: string }) {
  const parts = children.split(new RegExp(`\\b((?:${Object.keys(GLOSSARY).join("|")})\\b[.,:]?)`, "i"));
  return (
    <span>
      {parts.map((part) => {
        const written = part.replace(/[.,:]$/, "");
        const word = written.toLowerCase();
        return isWord(word) ? <Term word={word} written={written} punctuation={part.slice(written.length)} /> : part;
      })}
    </span>
  );
}

function Term({ word, written, punctuation }: { word: Word; written: string; punctuation: string }) {
  const [id, popover] = [useId(), useRef<HTMLSpanElement>(null)];
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!open) return;
    // The editor and the review pages take the keys for their commands, so the browser would not close it.
    const close = (event: KeyboardEvent) => {
      if (presses(event)) return;
      popover.current?.hidePopover();
      if (event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("keydown", close, true);
    return () => removeEventListener("keydown", close, true);
  }, [open]);
  const meaning = `${GLOSSARY[word]}.`;
  return (
    <span class="unbroken" onKeyDown={(event) => presses(event) && event.stopPropagation()}>
      <Button type="button" class="term" title={meaning} popovertarget={id}>
        {written}
      </Button>
      {punctuation}
      <span
        ref={popover}
        id={id}
        class="definition"
        popover="auto"
        role="definition"
        aria-live="polite"
        onBeforeToggle={(event) => setOpen(event.newState === "open")}
      >
        {open && meaning}
      </span>
    </span>
  );
}

const presses = ({ key, target }: KeyboardEvent) =>
  (key === "Enter" || key === " ") && target instanceof Element && target.matches(".term");
