import { useState } from "preact/hooks";
import { team, type Link } from "../../api/team";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { optionsOf, Select, TextField } from "../../ui/fields";
import { moment } from "../../ui/format";
import { ShownOnce } from "../../ui/ShownOnce";
import { useAction } from "../../ui/use-action";
import { useKeptForm } from "../../ui/use-kept-form";
import { useRequest } from "../../ui/use-request";
import { roleNamed, ROLES } from "../team/roles";

export function Invitations({ project }: { project: number }) {
  const { value: open = [], reload } = useRequest(() => team.invitations(project), { poll: true });
  const { failure, run, submit } = useAction(reload);
  const kept = useKeptForm(`invitation ${project}`);
  const [made, setMade] = useState<Link | null>(null);
  const invite = submit(async (field) =>
    setMade(await team.invite(project, { role: roleNamed(field("role")), note: field("note") })),
  );
  const revoke = (id: number) => run(() => team.revoke(project, id).then(() => setMade(null)));
  return (
    <section aria-label="Invitations">
      <h2>Invitations</h2>
      <div class="tile">
        {open.map(({ id, role, note, author, expires }) => (
          <div key={id} class="line">
            <span class="team-text">{note || "Somebody"}</span>
            <span class="badge">{role}</span>
            <span class="spacer" />
            <span class="muted">
              by {author}, until {moment(expires)}
            </span>
            <Button class="quiet danger" onClick={() => revoke(id)}>
              Revoke
            </Button>
          </div>
        ))}
        {made && (
          <ShownOnce label="Invitation link" text={made.link}>
            Send this link to one person. It works once, until {moment(made.expires)}.
          </ShownOnce>
        )}
        <Form class="fields" onSubmit={invite} {...kept}>
          <TextField label="For whom" class="team-narrow" name="note" maxLength={100} placeholder="Optional" />
          <Select
            label="As"
            name="role"
            options={optionsOf(ROLES).map(([role, meaning]) => [role, `${role}: ${meaning}`])}
          />
          <Button>Make a link</Button>
        </Form>
        <Failure error={failure} />
      </div>
    </section>
  );
}
