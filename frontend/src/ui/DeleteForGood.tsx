import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button, IconButton } from "./controls";

/** For what does not go to the trash, so it asks first. */
export function DeleteForGood({ remove }: { remove: () => Promise<unknown> }) {
  const [asking, setAsking] = useState(false);
  if (!asking)
    return <IconButton icon={Trash2} class="danger" label="Delete" title="Delete" onClick={() => setAsking(true)} />;
  return (
    <>
      <Button onClick={() => setAsking(false)}>Keep it</Button>
      <Button class="error" onClick={remove}>
        Delete for good
      </Button>
    </>
  );
}
