/** One audit: its checks or its outcome, and how far it has come. */

import { Undo2 } from "lucide-preact";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { Button, IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { count, figure } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Table } from "../../ui/Table";
import { useListener } from "../../ui/use-listener";
import { SequenceBar } from "../review/SequenceBar";
import { useKeys } from "../review/use-keys";
import { CheckView } from "./CheckView";
import type { OpenAudit } from "./open-audit";
import { Outcome } from "./Outcome";
import { AuditBadge, percent } from "./Rates";
import { keyOf } from "./stores/auditor";

export function AuditScreen({ open }: { open: OpenAudit }) {
  const { sequence, reviewer, username } = open;
  const [audit, checks, sending] = [reviewer.audit.value, reviewer.checks.value, reviewer.unsent.value.length > 0];
  const { undo } = reviewer;
  const canUndo = reviewer.hasJustMarked() || sending || (audit.last_answer_by === username && audit.state !== "stale");
  useKeys({ "Ctrl+Z": undo });
  useListener("beforeunload", (event) => sending && event.preventDefault());
  useListener("focus", reviewer.refresh);
  return (
    <div class="editor reviewing">
      <SequenceBar sequence={sequence} page="audit">
        <IconButton icon={Undo2} label="Undo" title="Undo (Ctrl+Z)" aria-disabled={!canUndo} onClick={undo} />
      </SequenceBar>
      <main class="stage">
        {audit.state !== "in_progress" ? (
          <Outcome open={open} />
        ) : checks.length === 0 ? (
          <p class="placeholder muted late">Waiting for the server…</p>
        ) : (
          checks.map((check, index) => <CheckView key={keyOf(check)} open={open} check={check} active={index === 0} />)
        )}
        <Notice notice={reviewer.notice} />
      </main>
      <aside class="audit-progress" aria-label="Progress">
        <p class="line">
          <strong>Audit of {frameSpan(audit)}</strong> <AuditBadge state={audit.state} />
        </p>
        <Failure error={reviewer.trouble.value} />
        {(audit.state === "in_progress" || audit.state === "passed") && <Progress open={open} />}
        <a href={pageAddress(sequence.id, "audit")}>All audits of this sequence</a>
      </aside>
    </div>
  );
}

function Progress({ open: { reviewer } }: { open: OpenAudit }) {
  const { needed, bound, rates, earlier } = reviewer.audit.value;
  const left = needed.find((each) => each.bound === bound)?.checks ?? 0;
  const answered = rates.reduce((sum, { error, checks }) => sum + (error === "identity" ? 0 : checks), 0);
  const bounds = needed.map((each) => [
    <Button class="quiet" aria-pressed={each.bound === bound} onClick={() => reviewer.setBound(each.bound)}>
      Under {percent(each.bound)}
    </Button>,
    each.checks > 0 ? figure(each.checks) : "passed",
  ]);
  return (
    <>
      {left > 0 && (
        <>
          <p>
            <strong class="audit-left">{figure(left)}</strong> more {left === 1 ? "check" : "checks"}, if all are clean
          </p>
          <progress value={answered} max={answered + left} />
          <Table
            columns={["Error", "Checks", "Found", "Unsure"]}
            rows={rates.map(({ error, checks, found, unsure }) => [error, ...[checks, found, unsure].map(figure)])}
          />
        </>
      )}
      <Table columns={["Every error rate", "More checks"]} rows={bounds} />
      {earlier > 0 && (
        <p class="muted">
          {count(earlier, "earlier audit")} of these frames did not pass, so this one needs more checks.
        </p>
      )}
      {left > 0 && (
        <p class="muted">
          An error adds checks, and becomes a place to fix on the review page. Finish the audit before you fix it: a
          change of these labels makes the audit stale.
        </p>
      )}
    </>
  );
}
