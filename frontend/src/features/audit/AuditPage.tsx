import { audits, type Audit, type Bound } from "../../api/audits";
import { api } from "../../api/client";
import { ApiError } from "../../api/errors";
import type { Sequence } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { numbersInAddress, pageAddress } from "../../ui/address";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select, TextField } from "../../ui/fields";
import { moment } from "../../ui/format";
import { Table } from "../../ui/Table";
import { Terms } from "../../ui/Terms";
import { useAction } from "../../ui/use-action";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";
import { SequenceBar } from "../review/SequenceBar";
import { PERSON } from "../review/words";
import { AuditScreen } from "./AuditScreen";
import { openAudit } from "./open-audit";
import { AuditBadge, listOf, percent } from "./Rates";

const BOUNDS: Bound[] = [0.05, 0.02, 0.01, 0.1];

async function load(id: number) {
  const [{ username }, sequence, listed] = await Promise.all([api.me(), api.sequence(id), audits.list(id)]);
  const [chosen] = numbersInAddress("audit");
  if (chosen === undefined) {
    const { classes } = await api.labelling(sequence.project);
    return { sequence, listed, classes: [...new Set(classes.map(({ name, person }) => (person ? PERSON : name)))] };
  }
  if (!listed.some((each) => each.id === chosen)) throw new ApiError(404, "There is no such audit.");
  return { sequence, listed, open: await openAudit(sequence, chosen, username) };
}

export function AuditPage({ id }: { id: number }) {
  const { value, error } = useRequest(() => load(id));
  if (!value) return <Waiting error={error} what="audit" />;
  const { sequence, listed, open, classes = [] } = value;
  if (open) return <AuditScreen open={open} />;
  return (
    <>
      <SequenceBar sequence={sequence} page="audit" />
      <main class="page">
        <section>
          <h1>Measure the errors of the labels</h1>
          <p class="muted">
            An audit shows you short stretches of tracks and patches of ground, drawn at random, and you answer each
            with one key. It gives the rates of false labels, missed objects and identity errors. If it passes, the
            frames can be marked <Terms>done</Terms> without watching them. The result goes into the dataset card, with
            your name.
          </p>
        </section>
        {listed.length > 0 && <Earlier id={id} listed={listed} />}
        {sequence.has_pictures ? (
          <Start sequence={sequence} classes={classes} />
        ) : (
          <p class="empty">An audit needs pictures, and this sequence has none.</p>
        )}
      </main>
    </>
  );
}

function Start({ sequence: { id, frames }, classes }: { sequence: Sequence; classes: readonly string[] }) {
  const { failure, submit } = useAction();
  const start = submit(async (field) => {
    const [first, last, bound] = [Number(field("first")), Number(field("last")), Number(field("bound")) as Bound];
    const form = { first, last, bound, class_name: (classes.length > 1 && field("class_name")) || undefined };
    location.assign(pageAddress(id, "audit", { audit: (await audits.start(id, form)).id }));
  });
  const end = (name: string, label: string, otherwise = 0) => {
    const given = String(numbersInAddress(name)[0] ?? otherwise);
    return <TextField type="number" required min={0} name={name} label={label} defaultValue={given} />;
  };
  // The rule of three, for the stretches and for the patches.
  const words = (bound: Bound) => `${percent(bound)}: about ${2 * Math.round(3 / bound)} checks`;
  return (
    <section aria-label="New audit">
      <h2>New audit</h2>
      <Form class="tile" onSubmit={start}>
        <div class="audit-start">
          {end("first", "First frame", frames.numbers[0])}
          {end("last", "Last frame", frames.numbers.at(-1))}
          {classes.length > 1 && (
            <Select
              name="class_name"
              label="Class"
              options={[["", "All together"], ...classes.map((name) => [name, listOf([name])] as const)]}
            />
          )}
          <Select
            name="bound"
            label="Show that each error rate is under"
            options={BOUNDS.map((bound) => [bound, words(bound)] as const)}
          />
          <Button class="primary">Start the audit</Button>
        </div>
        <p class="muted">
          Finish correcting first: a later change of these labels makes the audit stale. A longer range needs no more
          checks. Errors and mostly empty ground do.{" "}
          {classes.length > 1 &&
            "A rare class gets few checks among the others. Audit it alone to measure its own rates."}
        </p>
        <Failure error={failure} />
      </Form>
    </section>
  );
}

function Earlier({ id, listed }: { id: number; listed: readonly Audit[] }) {
  const rows = listed.map((audit) => [
    `${frameSpan(audit)} (${listOf(audit.classes)})`,
    <AuditBadge state={audit.state} />,
    percent(audit.bound),
    audit.auditors.join(", "),
    moment(audit.created),
    <a class="button" href={pageAddress(id, "audit", { audit: audit.id })}>
      {audit.state === "in_progress" ? "Go on" : "See the result"}
    </a>,
  ]);
  return (
    <section aria-label="Audits">
      <h2>Audits</h2>
      <div class="tile">
        <Table class="ruled" columns={["Range", "State", "Bound", ["Checked by", "text"], "Begun", ""]} rows={rows} />
      </div>
    </section>
  );
}
