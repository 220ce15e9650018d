import { useState } from "preact/hooks";
import { releases, type ReleaseDetail, type SequenceChange } from "../../api/releases";
import { pageAddress } from "../../ui/address";
import { Pending } from "../../ui/Failure";
import { moment } from "../../ui/format";
import { useRequest } from "../../ui/use-request";
import { figure } from "./parts";

export function Changes({ detail: { release, sequences } }: { detail: ReleaseDetail }) {
  const listed = useRequest(() => releases.list(release.project));
  const [chosen, setChosen] = useState<number | null>(null);
  const earlier = listed.value?.filter(({ id }) => id < release.id);
  const since = chosen ?? (earlier?.find(({ automatic }) => !automatic) ?? earlier?.[0])?.id;
  const { value, error } = useRequest(() => (since ? releases.difference(release.id, since) : null), { key: since });
  if (!earlier) return <Pending error={listed.error} />;
  if (!since)
    return (
      <div class="empty">
        <p>This is the project's first release.</p>
        <p class="muted">A later one shows here what has changed since.</p>
      </div>
    );
  return (
    <section aria-label="Changes">
      <label>
        Since
        <select value={since} onChange={(event) => setChosen(Number(event.currentTarget.value))}>
          {earlier.map(({ id, name, created }) => (
            <option key={id} value={id}>
              {name} · {moment(created)}
            </option>
          ))}
        </select>
      </label>
      {!value && <Pending error={error} />}
      {value && <p class="tile release-prose">{value.notes.join("\n") || "The splits and the card are the same."}</p>}
      {value?.sequences.map((change, index) => (
        <ChangesOf key={index} change={change} sequence={sequences[change.position ?? -1]?.id} />
      ))}
    </section>
  );
}

function ChangesOf({ change, sequence }: { change: SequenceChange; sequence?: number }) {
  const { name, notes, people, people_changed, added, removed, changed } = change;
  return (
    <article class="tile" aria-label={name}>
      <p class="line">
        <strong>{name}</strong>
        <span class="muted">
          {people_changed === 0
            ? "The labels are the same."
            : `Positions: ${figure(added)} added, ${figure(removed)} removed, ${figure(changed)} changed.`}
        </span>
      </p>
      {notes.length > 0 && <p class="release-prose">{notes.join("\n")}</p>}
      {people.length > 0 && (
        <div class="release-scroll">
          <table class="release-table">
            <thead>
              <tr>
                <th>Track</th>
                <td class="release-wide" />
                {["From frame", "Added", "Removed", "Changed"].map((title) => (
                  <th key={title}>{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {people.map(({ id, name, frame, note, ...counts }) => (
                <tr key={id}>
                  <td>
                    {sequence ? <a href={pageAddress(sequence, "editor", { frame, select: id })}>{name}</a> : name}
                  </td>
                  <td class="muted release-text">{note}</td>
                  <td>{frame}</td>
                  {[counts.added, counts.removed, counts.changed].map((amount, column) => (
                    <td key={column}>{amount ? figure(amount) : ""}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {people_changed > people.length && <p class="muted">And {figure(people_changed - people.length)} more tracks.</p>}
    </article>
  );
}
