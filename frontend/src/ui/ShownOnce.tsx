import { Check, Copy } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "./controls";

/** A link or a token that the server does not keep. */
export function ShownOnce({ label, text, children }: { label: string; text: string; children: ComponentChildren }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState("");
  const copy = () => {
    field.current?.select();
    // Over plain HTTP there is no clipboard, and the text is left selected.
    if (isSecureContext) void navigator.clipboard.writeText(text).then(() => setCopied(text));
  };
  return (
    <div class="team-secret" role="status">
      <p>{children} It is not shown again.</p>
      <div class="line">
        <input ref={field} aria-label={label} readOnly value={text} onFocus={() => field.current?.select()} />
        <Button type="button" onClick={copy}>
          {copied === text ? <Check /> : <Copy />} {isSecureContext ? "Copy" : "Select"}
        </Button>
      </div>
    </div>
  );
}
