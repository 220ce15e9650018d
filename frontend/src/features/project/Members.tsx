import { KeyRound, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { team, type Link } from "../../api/team";
import type { Member, Project } from "../../api/types";
import { Button, Form, IconButton } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { ShownOnce } from "../../ui/ShownOnce";
import { useAction } from "../../ui/use-action";
import { useKeptForm } from "../../ui/use-kept-form";
import { useRequest } from "../../ui/use-request";
import { roleNamed, ROLES } from "../team/roles";

export function Members({ project, self }: { project: Project; self: string }) {
  const { value: members = [], error, reload } = useRequest(() => api.members(project.id), { poll: true });
  const kept = useKeptForm(`member ${project.id}`);
  const [reset, setReset] = useState<Link & { username: string }>();
  const { failure, run, submit } = useAction(reload);
  const manages = project.can.includes("manage");
  const set = async (member: Member) => {
    const base = members.find(({ username }) => username === member.username)?.version ?? 0;
    await api.setMember(project.id, { ...member, base });
    if (member.username === self) location.assign(member.role ? location.href : "/");
  };
  const add = submit(async (field) => {
    const username = field("username").trim();
    if (members.some((each) => each.username === username)) throw new Error(`${username} is a member already.`);
    await set({ username, role: "annotator" });
  });
  const remove = (username: string) =>
    confirm(`Remove ${username} from ${project.name}? Their labels stay.`) && run(() => set({ username, role: null }));
  const resetPassword = (username: string) =>
    confirm(`${username} will be signed out, and their password and tokens will stop working at once.`) &&
    run(async () => setReset({ ...(await team.reset(project.id, username)), username }));
  return (
    <section aria-label="Members">
      <h2>Members</h2>
      <div class="tile">
        {members.map(({ username, role }) => (
          <div key={username} class="line member">
            <span class="spacer team-text">{username}</span>
            {manages && username !== self && username !== "local" && (
              <Button
                class="quiet muted"
                aria-label={`Reset the password of ${username}`}
                onClick={() => resetPassword(username)}
              >
                <KeyRound /> Reset password
              </Button>
            )}
            <select
              aria-label={`Role of ${username}`}
              value={role ?? ""}
              disabled={!manages}
              onChange={({ currentTarget: { value } }) => void run(() => set({ username, role: roleNamed(value) }))}
            >
              {Object.entries(ROLES).map(([name, meaning]) => (
                <option key={name} value={name} title={meaning}>
                  {name}
                </option>
              ))}
            </select>
            {manages && <IconButton icon={X} label={`Remove ${username}`} onClick={() => remove(username)} />}
          </div>
        ))}
        {reset && (
          <ShownOnce label="Reset link" text={reset.link}>
            With this link {reset.username} chooses a new password. It works once, until {moment(reset.expires)}.
          </ShownOnce>
        )}
        {manages && (
          <Form class="line" onSubmit={add} {...kept}>
            <input
              name="username"
              aria-label="User name"
              placeholder="The user name of somebody who has an account"
              required
            />
            <Button>Add as annotator</Button>
          </Form>
        )}
        <Failure error={failure ?? error} />
      </div>
    </section>
  );
}
