import type { SequenceSummary } from "../../api/types";
import { outboxPrefix, reviewPrefix, storedEntries } from "../../sync/outbox";
import { browserStorage } from "../../ui/browser-storage";

/** What waits in this browser until the editor, or the review page, is opened again. */
export const unsavedIn = (username: string, sequence: SequenceSummary) => ({
  changes: storedEntries(browserStorage(), outboxPrefix(username, sequence)).length,
  answers: storedEntries(browserStorage(), reviewPrefix(username, sequence)).length,
});
