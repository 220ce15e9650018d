/** What is wrong with a card for which neither yes nor no is right. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Card, Fault } from "../../api/review";
import { ROLE_COLOURS } from "../../editor/canvas/colours";
import { Button, Form } from "../../ui/controls";
import { useKeys } from "./use-keys";

export const NEITHER_KEY = "X";

interface Props {
  card: Card;
  /** Indexes into the card's subjects, in the order in which they are on screen. */
  sides: readonly number[];
  onChoose: (fault: Fault) => void;
  onCancel: () => void;
}

export function Faults({ card, sides, onChoose, onCancel }: Props) {
  const typing = useSignal(false);
  const faults = [...sides, null].flatMap((side) => card.faults.filter((fault) => fault.side === side));
  const choose = ({ kind, side }: Fault) => (kind === "other" ? (typing.value = true) : onChoose({ kind, side }));
  useKeys({
    ...Object.fromEntries(faults.map((fault, index) => [String(index + 1), () => choose(fault)])),
    [NEITHER_KEY]: onCancel,
    Escape: onCancel,
  });
  if (typing.value) return <Typed onSend={(text) => onChoose({ kind: "other", text })} onCancel={onCancel} />;
  const buttons = (side: number | null) =>
    faults.map(
      (fault, index) =>
        fault.side === side && (
          <Button key={index} onClick={() => choose(fault)}>
            <kbd aria-hidden>{index + 1}</kbd> {fault.text}
            {fault.deletes && <span class="muted">Delete these frames</span>}
          </Button>
        ),
    );
  return (
    <div class="faults" role="group" aria-label="What is wrong?">
      {sides.map((side) => {
        const subject = card.subjects[side];
        if (!subject || !faults.some((fault) => fault.side === side)) return null;
        const title = card.kind === "swap" ? "Before and after" : subject.title;
        return (
          <div key={side} role="group" aria-label={title} style={{ "--role": ROLE_COLOURS[subject.role] }}>
            <p class="line">
              <span class="identity">{subject.number ?? "new"}</span> <strong>{title}</strong>
            </p>
            {buttons(side)}
          </div>
        );
      })}
      <div>
        <p class="line muted">What is wrong?</p>
        {buttons(null)}
        <Button class="quiet" onClick={onCancel}>
          <kbd aria-hidden>Esc</kbd> Back
        </Button>
      </div>
    </div>
  );
}

function Typed({ onSend, onCancel }: { onSend: (text: string) => void; onCancel: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const send = () => {
    const text = field.current?.value.trim();
    if (text) onSend(text);
  };
  return (
    <Form class="line typed-fault" onSubmit={send}>
      <input
        ref={field}
        aria-label="What is wrong?"
        placeholder="What is wrong?"
        maxLength={1000}
        onKeyDown={({ key }) => key === "Escape" && onCancel()}
      />
      <Button class="primary">Add to the places to fix</Button>
      <Button type="button" class="quiet" onClick={onCancel}>
        Back
      </Button>
    </Form>
  );
}
