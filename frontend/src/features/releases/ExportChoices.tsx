import { releases, type ExportFormat, type ExportOptions } from "../../api/releases";
import { Check, Select } from "../../ui/fields";
import { Terms } from "../../ui/Terms";
import type { Request } from "../../ui/use-request";
import { Refusal } from "./parts";

interface Props {
  formats: Request<ExportFormat[]>;
  options: ExportOptions;
  onChange: (options: ExportOptions) => void;
}

export const formatOf = (options: ExportOptions, formats: ExportFormat[] = []) =>
  formats.find(({ name }) => name === options.format);

/** Without the ticks that the chosen format hides. */
function shown(options: ExportOptions, formats?: ExportFormat[]): ExportOptions {
  const {
    needs_pictures = false,
    holds_boxes = false,
    holds_detections = false,
    marks_done = false,
  } = formatOf(options, formats) ?? {};
  const pictures = needs_pictures || options.pictures === true;
  return {
    format: options.format,
    pictures,
    blur_heads: pictures && options.blur_heads === true,
    detections: holds_detections && options.detections === true,
    embeddings: holds_detections && options.embeddings === true,
    include_undone: !marks_done && options.include_undone === true,
    tight_boxes: holds_boxes && options.tight_boxes === true,
  };
}

/** A restored draft can be sent before the formats have loaded, and must not lose its ticks for that. */
export async function sent(options: ExportOptions, formats?: ExportFormat[]): Promise<ExportOptions> {
  return shown(options, formats ?? (await releases.formats()));
}

export function FormatChoice({ formats, options, onChange }: Props) {
  const lacks = formatOf(options, formats.value)?.lacks;
  return (
    <div class="release-stack">
      <Select
        label="Format"
        options={formats.value?.map(({ name, title }) => [name, title]) ?? []}
        value={options.format}
        onChange={(format) => onChange({ ...options, format })}
      />
      {lacks && <p class="muted">Cannot hold: {lacks}.</p>}
      <Refusal reason={formats.error} />
    </div>
  );
}

/** For a format that cannot mark the frames that are not done. `proposals` says that those are included. */
export function UndoneChoice({ formats, options, onChange, proposals }: Props & { proposals: boolean }) {
  const format = formatOf(options, formats.value);
  if (!format || format.marks_done) return null;
  return (
    <>
      <Check checked={options.include_undone} onChange={(include_undone) => onChange({ ...options, include_undone })}>
        <Terms>Include frames that are not done</Terms>
      </Check>
      {options.include_undone ? (
        <p class="caution">
          Readers of {format.title} will take these frames for complete, so this is no ground truth.
        </p>
      ) : (
        <p class="muted">
          {format.title} cannot mark such frames, so they are left out
          {proposals && ", except in a split that has proposals"}.
        </p>
      )}
    </>
  );
}

/** `lacking` says why there are no detections to match. */
export function BoxChoice({ formats, options, onChange, lacking }: Props & { lacking?: string }) {
  if (!formatOf(options, formats.value)?.holds_boxes) return null;
  return (
    <>
      <Check
        checked={options.tight_boxes}
        disabled={lacking !== undefined && !options.tight_boxes}
        onChange={(tight_boxes) => onChange({ ...options, tight_boxes })}
      >
        Tight 2D boxes {lacking && <span class="muted">{lacking}</span>}
      </Check>
      <p class="muted">
        {options.tight_boxes
          ? "A box is the matched detection, or else a projection corrected by those around it. Each says which it is."
          : "A box bounds the projected cuboid, so it is wider than the object."}
      </p>
    </>
  );
}

export function PictureChoices({ formats, options, onChange }: Props) {
  const { pictures, blur_heads } = shown(options, formats.value);
  return (
    <>
      <Check
        label="Include pictures"
        checked={pictures}
        disabled={formatOf(options, formats.value)?.needs_pictures}
        onChange={(pictures) => onChange({ ...options, pictures })}
      />
      {pictures && <BlurChoice checked={blur_heads} onChange={(blur_heads) => onChange({ ...options, blur_heads })} />}
    </>
  );
}

export function BlurChoice({ checked, onChange }: { checked?: boolean; onChange: (checked: boolean) => void }) {
  return (
    <>
      <Check label="Blur heads" checked={checked} onChange={onChange} />
      {checked && (
        <p class="caution">
          This misses whoever was neither labelled nor detected. Look through the pictures before you publish them. Once
          the detector has run, what it did not search is blurred whole. For a sharp background, a researcher or an
          admin can first tick “Search whole pictures” in Propose.
        </p>
      )}
    </>
  );
}
