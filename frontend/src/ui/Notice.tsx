import { useSignalEffect, type Signal } from "@preact/signals";

const SHOWN_MS = 4000;

export function Notice({ notice }: { notice: Signal<{ text: string } | null> }) {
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
