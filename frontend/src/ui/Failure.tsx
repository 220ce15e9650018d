import { messageOf } from "../api/errors";

export function Failure({ error }: { error: unknown }) {
  return error ? (
    <p class="error" role="alert">
      {messageOf(error)}
    </p>
  ) : null;
}
