import { messageOf } from "../api/errors";

export function Failure({ error }: { error: unknown }) {
  return error ? (
    <p class="error" role="alert">
      {messageOf(error)}
    </p>
  ) : null;
}

/** In place of something that has not come. */
export function Pending({ error }: { error: unknown }) {
  return error ? <Failure error={error} /> : <p class="muted late">Loading…</p>;
}
