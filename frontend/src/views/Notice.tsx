import { useSignalEffect } from "@preact/signals";
import type { Editor } from "../store/editor";

const SHOWN_MS = 4000;

export function Notice({ editor: { notice } }: { editor: Pick<Editor, "notice"> }) {
  useSignalEffect(() => {
    if (!notice.value) return;
    const timer = setTimeout(() => (notice.value = null), SHOWN_MS);
    return () => clearTimeout(timer);
  });
  return (
    <div class="notice" role="status" aria-label="Notice">
      {notice.value?.text}
    </div>
  );
}
