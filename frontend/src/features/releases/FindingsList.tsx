import { CircleCheck, RefreshCw, TriangleAlert } from "lucide-preact";
import { useRef } from "preact/hooks";
import type { Findings } from "../../api/releases";
import type { SequenceSummary } from "../../api/types";
import { pageAddress } from "../../ui/address";
import { Button } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { Check } from "../../ui/fields";
import { figure } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import type { Request } from "../../ui/use-request";
import { Refusal } from "./parts";
import type { Draft } from "./stores/draft";

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
  sequences: SequenceSummary[];
  checked: Request<Findings[]>;
  /** The splits are such that there is nothing to check. */
  blocked: boolean;
  checkAgain: () => void;
}

export function FindingsList({ draft, onChange, sequences, checked, blocked, checkAgain }: Props) {
  const latest = useRef<Findings[] | undefined>(undefined);
  const groups = (latest.current = checked.value ?? latest.current);
  const prefix = (id: number) =>
    draft.sequences.length > 1 ? `${sequences.find((each) => each.id === id)?.name}: ` : "";
  return (
    <section aria-label="Check">
      <header>
        <h2>Check</h2>
        <span class="muted spacer">Each finding opens the editor there, in another tab.</span>
        <Button type="button" class="quiet" disabled={blocked} onClick={checkAgain}>
          <RefreshCw /> Check again
        </Button>
      </header>
      <div class="tile">
        {blocked ? (
          <p class="muted">The check waits for the splits to be in order.</p>
        ) : !groups ? (
          <Pending error={checked.error} />
        ) : (
          <div class="release-findings" aria-busy={!checked.value}>
            <Refusal reason={checked.error} />
            {groups.map(({ kind, title, consequence, count, findings }) =>
              count === 0 ? (
                <p key={kind} class="line muted release-clear">
                  <CircleCheck /> <Terms>{`${title}: none`}</Terms>
                </p>
              ) : (
                <details key={kind}>
                  <summary class="line">
                    <TriangleAlert />
                    <strong>
                      <Terms>{`${title}: ${figure(count)}`}</Terms>
                    </strong>
                    <span class="muted">
                      <Terms>{consequence}</Terms>
                    </span>
                  </summary>
                  <div class="release-links">
                    {findings.map(({ sequence, frame, person, text }, index) => (
                      <a
                        key={index}
                        target="_blank"
                        href={pageAddress(sequence, "editor", { frame, select: person ?? undefined })}
                      >
                        {prefix(sequence) + text}
                      </a>
                    ))}
                    {count > findings.length && <p class="muted">And {figure(count - findings.length)} more.</p>}
                  </div>
                </details>
              ),
            )}
            {groups
              .flatMap(({ notes }) => notes)
              .map(({ sequence, text }, index) => (
                <p key={index} class="line release-clear">
                  <CircleCheck /> {prefix(sequence) + text}
                </p>
              ))}
          </div>
        )}
        <div class="release-choices release-ruled">
          <Check
            checked={draft.include_proposed}
            onChange={(include_proposed) => onChange({ ...draft, include_proposed })}
          >
            <Terms>Include proposed tracks</Terms>
          </Check>
          <Check checked={draft.include_undone} onChange={(include_undone) => onChange({ ...draft, include_undone })}>
            <Terms>Include frames that are not done</Terms>
          </Check>
        </div>
      </div>
    </section>
  );
}
