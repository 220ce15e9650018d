import { Plus, X } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { v4 as uuid } from "uuid";
import { api } from "../../api/client";
import { releases, type ExportOptions } from "../../api/releases";
import { Dialog } from "../../editor/dialogs/Dialog";
import { lowestState } from "../../sync/track";
import { Button, IconButton } from "../../ui/controls";
import { Check, NumberInput, TextField } from "../../ui/fields";
import { count, moment } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useDraft } from "../../ui/use-draft";
import { useRequest } from "../../ui/use-request";
import { BoxDownloads } from "../detections/BoxDownloads";
import { BoxChoice, FormatChoice, formatOf, PictureChoices, sent, UndoneChoice } from "../releases/ExportChoices";
import { rangeProblem, trainAndTest, type Split } from "../releases/stores/splits";
import { JobForm } from "./JobForm";
import type { Session } from "./open-editor";

const keyed = (splits: Split[]) => splits.map((split) => ({ ...split, key: uuid() }));

interface Entered {
  options: ExportOptions;
  /** A frame that was left empty comes back from storage as null. */
  rows: { key: string; name: string; first: number | null; last: number | null }[];
  includeProposed: boolean;
  onlyDone: boolean;
}

export function ExportDialog({ session }: { session: Session }) {
  const { workspace, jobs } = session;
  const { clock, sequence, labels } = workspace.editor;
  const everything = { name: "all", first: clock.first, last: clock.last };
  const formats = useRequest(releases.formats);
  const fresh = useMemo<Entered>(
    () => ({ options: { format: "csv" }, rows: keyed([everything]), includeProposed: false, onlyDone: false }),
    [],
  );
  const [entered = fresh, setEntered] = useDraft<Entered>(`sequence ${sequence.id} export`);
  const enter = (fields: Partial<Entered>) => setEntered({ ...entered, ...fields });
  const { options, includeProposed, onlyDone } = entered;
  const rows = entered.rows.map((row) => ({ ...row, first: row.first ?? NaN, last: row.last ?? NaN }));
  const setRows = (rows: Entered["rows"]) => enter({ rows });
  const choices = { formats, options, onChange: (options: ExportOptions) => enter({ options }) };
  const marksDone = formatOf(options, formats.value)?.marks_done;

  const splits = rows.map(({ name, first, last }) => ({ name, first, last }));
  const edit = (key: string, fields: Partial<Split>) =>
    setRows(rows.map((row) => (row.key === key ? { ...row, ...fields } : row)));
  const proposed = [...labels.tracks.value.values()].filter((track) => lowestState(track) === "proposed").length;
  const previous = jobs.all.value.find((job) => job.kind === "export" && job.release === null && job.download);

  return (
    <Dialog workspace={workspace} title="Export labels">
      <JobForm
        session={session}
        action="Export"
        obstacle={splits.map((split) => rangeProblem(split, clock)).find(Boolean)}
        start={async () => {
          const job = await api.startExport(sequence.id, {
            ...(await sent(options, formats.value)),
            splits,
            include_proposed: includeProposed,
            only_done: onlyDone && marksDone !== false,
          });
          setEntered(undefined);
          return job;
        }}
      >
        <FormatChoice {...choices} />
        {rows.map(({ key, name, first, last }) => (
          <div key={key} class="fields">
            <TextField label="Split" required value={name} onInput={(name) => edit(key, { name })} />
            <NumberInput label="First frame" value={first} onInput={(value) => edit(key, { first: value })} />
            <NumberInput label="Last frame" value={last} onInput={(value) => edit(key, { last: value })} />
            <IconButton
              icon={X}
              label={`Remove the split ${name}`}
              disabled={rows.length === 1}
              onClick={() => setRows(rows.filter((row) => row.key !== key))}
            />
          </div>
        ))}
        <div class="presets">
          <Button type="button" onClick={() => setRows([...rows, ...keyed([{ ...everything, name: "" }])])}>
            <Plus /> Add a split
          </Button>
          <Button type="button" disabled={clock.count < 2} onClick={() => setRows(keyed(trainAndTest(clock)))}>
            Train 90% / test 10%
          </Button>
          <Button type="button" onClick={() => setRows(keyed([everything]))}>
            All frames
          </Button>
        </div>
        <Check checked={includeProposed} onChange={(includeProposed) => enter({ includeProposed })}>
          <Terms>Include proposed tracks</Terms>
          {proposed > 0 && !includeProposed && (
            <span class="left-out">{count(proposed, "track")} would be left out</span>
          )}
        </Check>
        {marksDone && (
          <Check checked={onlyDone} onChange={(onlyDone) => enter({ onlyDone })}>
            <Terms>Only the frames that are done</Terms>
          </Check>
        )}
        <UndoneChoice {...choices} proposals={includeProposed} />
        <BoxChoice {...choices} />
        {sequence.has_pictures && <PictureChoices {...choices} />}
        <p class="muted">
          For a benchmark,{" "}
          <a href={`/projects/${sequence.project}/releases/new/?sequence=${sequence.id}`}>make a release</a>: it is
          checked first, and has a name, a card and a leaderboard.
        </p>
        <BoxDownloads sequence={sequence.id} />
        {previous?.download && (
          <p class="muted">
            <a href={previous.download} download>
              Download the last export
            </a>
            , made {moment(previous.created)}.
          </p>
        )}
      </JobForm>
    </Dialog>
  );
}
