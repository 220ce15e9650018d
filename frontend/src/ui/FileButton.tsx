import { useRef, useState } from "preact/hooks";
import { Button } from "./controls";
import { Failure } from "./Failure";
import { useAction } from "./use-action";

interface Props {
  label: string;
  accept: string;
  send: (file: File, onProgress: (share: number) => void) => Promise<unknown>;
}

export function FileButton({ label, accept, send }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [share, setShare] = useState(0);
  const { busy, failure, run } = useAction(() => setShare(0));
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) void run(() => send(file, setShare));
    currentTarget.value = "";
  };
  return (
    <>
      <input ref={input} type="file" hidden aria-label={label} accept={accept} onChange={chosen} />
      <Button disabled={busy} onClick={() => input.current?.click()}>
        {!busy ? label : share < 1 ? `Sending, ${Math.floor(share * 100)}%` : "Reading…"}
      </Button>
      <Failure error={failure} />
    </>
  );
}
