import { useState } from "preact/hooks";
import { releases, type ReleaseDetail, type SequenceChange } from "../../api/releases";
import { pageAddress } from "../../ui/address";
import { Pending } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { figure, moment } from "../../ui/format";
import { Table } from "../../ui/Table";
import { useRequest } from "../../ui/use-request";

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
      <Select
        label="Since"
        options={earlier.map(({ id, name, created }) => [id, `${name} · ${moment(created)}`])}
        value={since}
        onChange={setChosen}
      />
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
          <Table
            columns={["Track", ["", "muted text wide-column"], "From frame", "Added", "Removed", "Changed"]}
            rows={people.map(({ id, name, frame, note, added, removed, changed }) => [
              sequence ? <a href={pageAddress(sequence, "editor", { frame, select: id })}>{name}</a> : name,
              note,
              frame,
              ...[added, removed, changed].map((amount) => (amount ? figure(amount) : "")),
            ])}
          />
        </div>
      )}
      {people_changed > people.length && <p class="muted">And {figure(people_changed - people.length)} more tracks.</p>}
    </article>
  );
}
