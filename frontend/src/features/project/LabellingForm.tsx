/** A project's guidelines, classes and attributes. */

import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import { api } from "../../api/client";
import { messageOf, statusOf } from "../../api/errors";
import { team, type StoredLabelling } from "../../api/team";
import type { LabelClass, Project } from "../../api/types";
import { PERSON_SIZE } from "../../geometry/cuboid";
import { Button, Form } from "../../ui/controls";
import { useAction } from "../../ui/use-action";
import { useDraft } from "../../ui/use-draft";
import { ClassFields, replaced } from "./ClassFields";
import { Removals } from "./Removals";
import {
  draftOf,
  isChanged,
  rebased,
  removalsIn,
  requestOf,
  trackingOf,
  type Draft,
  type Removal,
} from "./stores/draft";

const BLANK = { name: "", size: PERSON_SIZE, spread: 0.25, moves: "freely", labels: "" } as const;

interface Props {
  project: Project;
  stored: StoredLabelling;
  presets: LabelClass[];
}

export function LabellingForm({ project, stored, presets }: Props) {
  const editable = project.can.includes("configure");
  const [newest, setNewest] = useState(stored);
  const [kept, keep] = useDraft<Draft>(`labelling ${project.id}`);
  const [removals, setRemovals] = useState<Removal[]>();
  // Numbers stay as they were typed, so the fields are made anew when the draft is replaced.
  const [round, setRound] = useState(0);
  const { busy, failure, run } = useAction();
  const draft = (editable && kept) || draftOf(newest);
  const [unsaved, stale] = [isChanged(draft), draft.base.version !== newest.version];

  const change = (changed: Draft) => {
    keep(isChanged(changed) ? changed : undefined);
    setRemovals(undefined);
  };
  const startFrom = (next: (latest: StoredLabelling) => Draft) =>
    run(async () => {
      const latest = await api.labelling(project.id);
      setNewest(latest);
      change(next(latest));
      setRound(round + 1);
    });
  const send = async (agreed: Removal[]) => {
    setRemovals(undefined);
    try {
      setNewest(await api.setLabelling(project.id, requestOf(draft, agreed)));
      keep(undefined);
    } catch (error) {
      if (statusOf(error) === 409) setNewest(await api.labelling(project.id));
      throw error;
    }
  };
  const save = () =>
    run(async () => {
      const inUse = removalsIn(draft, await team.usage(project.id));
      return inUse.length > 0 ? setRemovals(inUse) : send([]);
    });
  const add = (preset?: LabelClass) => {
    const values = preset ? { name: preset.name, ...trackingOf(preset) } : BLANK;
    change({ ...draft, classes: [...draft.classes, { key: uuid(), ...values, attributes: [] }] });
  };
  const named = (row: { name: string }) => (other: { name: string }) =>
    row.name.trim().toLowerCase() === other.name.trim().toLowerCase();
  const offered = presets.filter((preset) => !draft.classes.some(named(preset)));
  const problem = stale ? undefined : failure;
  return (
    <Form onSubmit={save}>
      <fieldset key={`${round} ${draft.base.version}`} disabled={!editable || busy}>
        <section>
          <h2>Guidelines</h2>
          <textarea
            aria-label="Guidelines"
            rows={5}
            placeholder="Whom to label, and what to do in hard cases. Annotators see this in the editor."
            value={draft.guidelines}
            onInput={(event) => change({ ...draft, guidelines: event.currentTarget.value })}
          />
        </section>
        <section>
          <h2>Classes</h2>
          {draft.classes.map((row) => (
            <ClassFields
              key={row.key}
              row={row}
              preset={presets.find(named(row))}
              removable={draft.classes.length > 1}
              onChange={(changed) => change({ ...draft, classes: replaced(draft.classes, row.key, changed) })}
            />
          ))}
          {editable && offered.length > 0 && (
            <div class="line class-presets" role="group" aria-label="Presets">
              <span class="muted">Add a preset:</span>
              {offered.map((preset) => (
                <Button key={preset.name} type="button" class="quiet" onClick={() => add(preset)}>
                  {preset.name}
                </Button>
              ))}
            </div>
          )}
          {!draft.classes.some(({ person }) => person) && (
            <p class="muted">
              No class is marked as people, so scores and the formats for people leave these tracks out.
            </p>
          )}
          {stale && (
            <div class="team-question" role="alert">
              <strong>Somebody has changed these settings since you began. Yours are not saved.</strong>
              <p class="muted">You can add your changes to theirs, look at the result, and then save it.</p>
              <div class="line">
                <Button type="button" class="primary" onClick={() => startFrom((latest) => rebased(draft, latest))}>
                  Add mine to theirs
                </Button>
              </div>
            </div>
          )}
          {removals && <Removals removals={removals} onChange={setRemovals} onSave={() => run(() => send(removals))} />}
          {editable ? (
            <div class="line">
              <Button repeats type="button" onClick={() => add()}>
                <Plus /> Add a class
              </Button>
              <span class="spacer" />
              <span class={problem ? "error" : "muted"} role="status">
                {problem ? messageOf(problem) : unsaved ? "Not saved yet" : "Saved"}
              </span>
              {unsaved && (
                <Button type="button" onClick={() => confirm("Discard what you have not saved?") && startFrom(draftOf)}>
                  Discard
                </Button>
              )}
              <Button class="primary" disabled={!unsaved || stale || removals !== undefined}>
                Save
              </Button>
            </div>
          ) : (
            <p class="muted">A curator or an admin can change these.</p>
          )}
        </section>
      </fieldset>
    </Form>
  );
}
