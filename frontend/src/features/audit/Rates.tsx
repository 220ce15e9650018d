import type { Audit, ErrorRate } from "../../api/audits";
import { figure } from "../../ui/format";
import { Table } from "../../ui/Table";
import { PERSON } from "../review/words";

export const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;

const ERRORS: Record<ErrorRate["error"], [name: string, meaning: string]> = {
  false: [
    "False",
    "The share of labelled positions that are on no object of their class, or on one that has another label.",
  ],
  missed: [
    "Missed",
    "The visible objects without a label, for each labelled position. Several in one patch count once.",
  ],
  identity: [
    "Identity",
    "The share of labelled positions whose track is on another object within 1 s, or at a second random moment.",
  ],
};

/** Such as "people, car". */
export const listOf = (classes: readonly string[]) =>
  classes.map((name) => (name === PERSON ? "people" : name)).join(", ");

const STATES: Record<Audit["state"], [words: string, badge: string]> = {
  in_progress: ["in progress", "accepted"],
  passed: ["passed", "verified"],
  failed: ["failed", "unsaved"],
  stale: ["stale", "proposed"],
};

export function AuditBadge({ state }: Pick<Audit, "state">) {
  const [words, badge] = STATES[state];
  return <span class={`badge ${badge}`}>{words}</span>;
}

export function Rates({ rates }: { rates: readonly ErrorRate[] }) {
  const rows = rates.map(({ error, checks, found, unsure, estimate, low, high }) => [
    ERRORS[error][0],
    <span class="muted">{ERRORS[error][1]}</span>,
    ...[checks, found, unsure].map(figure),
    ...(checks > 0 ? [percent(estimate, 1), `${percent(low, 1)} to ${percent(high, 1)}`] : ["", "not checked"]),
  ]);
  const columns = ["Error", ["Meaning", "text"], "Checks", "Found", "Unsure", "Rate", "95% interval"] as const;
  return <Table class="ruled" columns={columns} rows={rows} />;
}
