import { messageOf, statusOf } from "../api/errors";
import { Button } from "./controls";
import { signInAddress } from "./Saving";

/** A page that is loading, or that failed to. */
export function Waiting({ error, what = "page" }: { error: unknown; what?: string }) {
  if (!error) return <main class="placeholder muted late">Loading…</main>;
  const status = statusOf(error);
  return (
    <main class="placeholder">
      {status === 401 ? (
        <>
          <h1>You are signed out</h1>
          <a class="button primary" href={signInAddress()}>
            Sign in
          </a>
        </>
      ) : status === 404 ? (
        <>
          <h1>There is no such {what}</h1>
          <p class="muted">Or you are not a member of the project. Its admin can add you.</p>
          <a class="button primary" href="/">
            See your sequences
          </a>
        </>
      ) : (
        <>
          <h1>This page could not be loaded</h1>
          <p class="muted">{messageOf(error)}</p>
          <Button class="primary" onClick={() => location.reload()}>
            Try again
          </Button>
        </>
      )}
    </main>
  );
}
