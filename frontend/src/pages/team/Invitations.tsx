import { useState } from "preact/hooks";
import { team, type Link } from "../../api/team";
import { moment } from "../../views/format";
import { Failure } from "../imports/Failure";
import { roleNamed, ROLES } from "./roles";
import { ShownOnce } from "./ShownOnce";
import { useDeed, useLive } from "./use-server";

export function Invitations({ project }: { project: number }) {
  const { value: open = [], reload } = useLive(() => team.invitations(project));
  const { failure, run, submit } = useDeed(reload);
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
            <button class="quiet danger" onClick={() => revoke(id)}>
              Revoke
            </button>
          </div>
        ))}
        {made && (
          <ShownOnce label="Invitation link" text={made.link}>
            Send this link to one person. It works once, until {moment(made.expires)}.
          </ShownOnce>
        )}
        <form class="fields" onSubmit={invite}>
          <label class="team-narrow">
            For whom
            <input name="note" maxLength={100} placeholder="Optional" />
          </label>
          <label>
            As
            <select name="role">
              {Object.entries(ROLES).map(([role, meaning]) => (
                <option key={role} value={role}>
                  {role}: {meaning}
                </option>
              ))}
            </select>
          </label>
          <button>Make a link</button>
        </form>
        <Failure error={failure} />
      </div>
    </section>
  );
}
