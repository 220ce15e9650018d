import { Trash2 } from "lucide-preact";
import { trash, type Deletion } from "../../api/trash";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { useAction } from "../../ui/use-action";

/** It leads to the trash, where the way back is. */
export function DeleteButton({ kind, id, name }: { kind: Deletion["kind"]; id: number; name: string }) {
  const { busy, failure, run } = useAction();
  const remove = () =>
    confirm(`Move the ${kind} ${name} to the trash? Nobody can work on it there. It can be restored for 30 days.`) &&
    run(() => trash.put(kind, id).then(() => location.assign("/trash/")));
  return (
    <>
      <Failure error={failure} />
      <Button class="quiet danger" disabled={busy} onClick={remove}>
        <Trash2 /> Delete this {kind}
      </Button>
    </>
  );
}
