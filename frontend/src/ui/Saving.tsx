/** Whether the work is saved, and what to do when it is not. */

import type { Sendable } from "../sync/outbox";
import type { SyncClient } from "../sync/sync-client";
import { count } from "./format";

export const signInAddress = () => `/sign-in/?next=${encodeURIComponent(location.pathname + location.search)}`;

interface Props {
  sync: Pick<SyncClient<Sendable>, "outbox" | "trouble" | "loaded">;
}

function saveState(sync: Props["sync"]): [tone: string, text: string] {
  const { outbox } = sync;
  const [unsent, drafts] = [outbox.unsent.value.length, outbox.drafts.value.length];
  const trouble = sync.trouble.value;
  if (unsent > 0 && !trouble) return ["busy", "Saving…"];
  if (unsent + drafts > 0) return ["bad", `${count(unsent + drafts, "change")} not saved`];
  if (trouble) return ["warn", trouble.kind === "unreachable" ? "Offline, nothing unsaved" : "Nothing unsaved"];
  return sync.loaded ? ["good", "Saved"] : ["busy", "Loading…"];
}

export function SaveState({ sync }: Props) {
  const [tone, text] = saveState(sync);
  return (
    <span class={`save-state ${tone}`} role="status" aria-label="Save state">
      {text}
    </span>
  );
}

export function TroubleCard({ sync }: Props) {
  const trouble = sync.trouble.value;
  if (!trouble) return null;
  const keeping = sync.outbox.volatile.value
    ? "This browser's storage is full, so keep this tab open until your changes are saved."
    : "Your changes are kept in this browser, and will be saved as soon as possible.";
  return (
    <div class="card warn" role="alert">
      <p>
        <strong>{trouble.kind === "signed-out" ? "You have been signed out." : trouble.detail}</strong> {keeping}
      </p>
      {trouble.kind === "signed-out" && (
        <a class="button primary" href={signInAddress()}>
          Sign in again
        </a>
      )}
    </div>
  );
}
