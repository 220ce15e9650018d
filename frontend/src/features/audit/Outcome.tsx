/** What an audit that takes no more answers has found, and what to do next. */

import type { Audit } from "../../api/audits";
import { frameSpan } from "../../geometry/clock";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { count, moment } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import type { OpenAudit } from "./open-audit";
import { listOf, percent, Rates } from "./Rates";

function verdictOf({ state, bound }: Audit): [title: string, meaning: string] {
  if (state === "passed")
    return ["The audit passed", `Each error rate is under ${percent(bound)}, with 95% confidence.`];
  if (state === "failed")
    return [
      "The audit failed",
      "It found too many errors of one kind. It saw only a sample, so review the whole range before you audit again.",
    ];
  return [
    "This audit is stale",
    "The labels or the calibration changed after it began. Its figures describe the earlier labels.",
  ];
}

export function Outcome({ open }: { open: OpenAudit }) {
  const { id } = open.sequence;
  const audit = open.reviewer.audit.value;
  const [[title, meaning], range] = [verdictOf(audit), { first: audit.first, last: audit.last }];
  return (
    <div class="page audit-outcome">
      <section aria-label="Result">
        <h1>{title}</h1>
        <p>{meaning}</p>
        <div class="tile">
          <Rates rates={audit.rates} />
          <p class="muted">
            Of {frameSpan(audit)} ({listOf(audit.classes)}). Begun {moment(audit.created)}, and checked by{" "}
            {audit.auditors.join(", ") || "nobody"}. The seed is {audit.seed}. The intervals are two-sided and the pass
            is one-sided, so an interval can end a little above the bound.
          </p>
        </div>
      </section>
      {audit.state === "passed" && <Finishing open={open} />}
      {audit.places_to_fix > 0 && (
        <section>
          <a href={pageAddress(id, "review", range)}>
            {count(audit.places_to_fix, "place to fix", "places to fix")} on the review page
          </a>
          {audit.state === "passed" && (
            <p class="muted">A fix makes this audit stale. The fixed labels need a new sample.</p>
          )}
        </section>
      )}
      {audit.state !== "passed" && (
        <p>
          <a class="button primary" href={pageAddress(id, "audit", range)}>
            Audit these frames again
          </a>
        </p>
      )}
    </div>
  );
}

function Finishing({ open: { sequence, reviewer, username } }: { open: OpenAudit }) {
  const audit = reviewer.audit.value;
  if (audit.is_done)
    return (
      <p class="line">
        <span>
          {audit.marked_done_by}{" "}
          <Terms>{audit.marked_done_by ? "marked these frames done." : "These frames are done."}</Terms>
        </span>
        {sequence.can.includes("export") && (
          <a class="button primary" href={`/projects/${sequence.project}/releases/new/?sequence=${sequence.id}`}>
            Make a release
          </a>
        )}
        {audit.marked_done_by === username && <Button onClick={reviewer.undoDone}>Undo marking them done</Button>}
      </p>
    );
  if (audit.unchecked_classes.length > 0)
    return (
      <p class="line">
        <span>
          Before these frames can be marked <Terms>done,</Terms> an audit must also pass for:{" "}
          {listOf(audit.unchecked_classes)}.
        </span>
        <a class="button primary" href={pageAddress(sequence.id, "audit", { first: audit.first, last: audit.last })}>
          Start another audit
        </a>
      </p>
    );
  if (!sequence.can.includes("approve"))
    return (
      <p>
        A curator or a researcher can now mark these frames <Terms>done</Terms> here.
      </p>
    );
  return (
    <p class="line">
      <Button class="primary" onClick={reviewer.markDone}>
        Mark {frameSpan(audit)} done
      </Button>
      <span class="muted">This also accepts the proposals in them, so that they can be released.</span>
    </p>
  );
}
