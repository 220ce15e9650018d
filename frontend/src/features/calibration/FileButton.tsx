import { useRef, useState } from "preact/hooks";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";

interface Props {
  label: string;
  accept: string;
  send: (file: File, onProgress: (share: number) => void) => Promise<unknown>;
}

export function FileButton({ label, accept, send }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [{ share, error }, setState] = useState<{ share?: number; error?: unknown }>({});
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (!file) return;
    setState({ share: 0 });
    send(file, (done) => setState({ share: done })).then(
      () => setState({}),
      (failure: unknown) => setState({ error: failure }),
    );
    currentTarget.value = "";
  };
  return (
    <>
      <input ref={input} type="file" hidden aria-label={label} accept={accept} onChange={chosen} />
      <Button disabled={share !== undefined} onClick={() => input.current?.click()}>
        {share === undefined ? label : share < 1 ? `Sending, ${Math.floor(share * 100)}%` : "Reading…"}
      </Button>
      <Failure error={error} />
    </>
  );
}
