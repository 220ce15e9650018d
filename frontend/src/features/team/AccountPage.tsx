import { useState } from "preact/hooks";
import { account } from "../../api/team";
import { Button, Form } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { optionsOf, Select, TextField } from "../../ui/fields";
import { moment } from "../../ui/format";
import { Shell } from "../../ui/Shell";
import { ShownOnce } from "../../ui/ShownOnce";
import { useAction } from "../../ui/use-action";
import { useKeptForm } from "../../ui/use-kept-form";
import { useRequest } from "../../ui/use-request";
import { Waiting } from "../../ui/Waiting";

/** By the number of days. */
const LIFETIMES = { "90": "90 days", "365": "a year", "": "until revoked" };

type Tokens = Awaited<ReturnType<typeof account.tokens>>;

export function AccountPage() {
  const { value, error, reload } = useRequest(() => Promise.all([account.get(), account.tokens()]), { poll: true });
  if (!value) return <Waiting error={error} />;
  const [{ username, has_password }, tokens] = value;
  return (
    <Shell title="Your account">
      <Password username={username} hasOne={has_password} onChange={reload} />
      <ApiTokens tokens={tokens} onChange={reload} />
    </Shell>
  );
}

function Password({ username, hasOne, onChange }: { username: string; hasOne: boolean; onChange: () => void }) {
  const { failure, submit } = useAction(onChange);
  const [changed, setChanged] = useState(false);
  const save = submit(async (field) => {
    setChanged(false);
    if (field("new") !== field("again")) throw new Error("The two new passwords differ.");
    await account.setPassword({ old: field("old"), new: field("new") });
    setChanged(true);
  });
  const input = (name: string, label: string, autocomplete: "current-password" | "new-password") => (
    <TextField label={label} type="password" name={name} autocomplete={autocomplete} required />
  );
  return (
    <section aria-label="Password">
      <h2>Password</h2>
      <Form class="tile" onSubmit={save}>
        <input hidden readOnly autocomplete="username" value={username} />
        <div class="fields">
          {hasOne && input("old", "Current password", "current-password")}
          {input("new", "New password", "new-password")}
          {input("again", "The same again", "new-password")}
          <Button>{hasOne ? "Change" : "Set"} password</Button>
        </div>
        <Failure error={failure} />
        <p class={changed ? undefined : "muted"} role="status">
          {changed
            ? "Changed. You are signed out everywhere else, and your tokens are revoked."
            : "A new password signs you out everywhere else, and revokes your tokens."}
        </p>
      </Form>
    </section>
  );
}

function ApiTokens({ tokens, onChange }: { tokens: Tokens; onChange: () => void }) {
  const { failure, run, submit } = useAction(onChange);
  const kept = useKeptForm("token");
  const [made, setMade] = useState<{ id: number; token: string }>();
  const make = submit(async (field) =>
    setMade(await account.makeToken({ name: field("name"), days: Number(field("days")) || undefined })),
  );
  return (
    <section aria-label="API tokens">
      <h2>API tokens</h2>
      <div class="tile">
        <p class="muted">
          With a token, a program can do whatever you can through <a href="/api/docs/">the API</a>.
        </p>
        {tokens.map(({ id, name, expires, last_used }) => (
          <div key={id} class="line">
            <span class="spacer team-text">{name}</span>
            <span class="muted">
              {last_used ? `last used on ${last_used}` : "never used"}
              {expires && ` · ${new Date(expires) < new Date() ? "expired" : "expires"} ${moment(expires)}`}
            </span>
            <Button
              class="quiet danger"
              aria-label={`Revoke ${name}`}
              onClick={() => run(() => account.revokeToken(id))}
            >
              Revoke
            </Button>
          </div>
        ))}
        {made && tokens.some(({ id }) => id === made.id) && (
          <ShownOnce label="New token" text={made.token}>
            Send it in the header <code>Authorization: Bearer TOKEN</code>.
          </ShownOnce>
        )}
        <Form class="fields" onSubmit={make} {...kept}>
          <TextField label="What it is for" name="name" maxLength={100} required />
          <Select label="It lasts" class="team-narrow" name="days" options={optionsOf(LIFETIMES)} />
          <Button>Make a token</Button>
        </Form>
        <Failure error={failure} />
      </div>
    </section>
  );
}
