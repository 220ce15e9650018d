import { Check } from "../../ui/fields";

export interface Detecting {
  site_detector: boolean;
  whole_pictures: boolean;
  searchOnly: boolean;
}

interface Props {
  project: number;
  value: Detecting;
  onChange: (changed: Partial<Detecting>) => void;
}

export function DetectingChoices({ project, value: { site_detector, whole_pictures, searchOnly }, onChange }: Props) {
  return (
    <>
      <Check
        checked={site_detector && !whole_pictures}
        disabled={whole_pictures}
        onChange={(site_detector) => onChange({ site_detector })}
      >
        <span>
          Use a <a href={`/projects/${project}/appearance/#site-detectors`}>site detector</a>
        </span>{" "}
        <span class="muted">{whole_pictures ? "not for whole pictures" : "faster; a long run trains one"}</span>
      </Check>
      <Check
        label="Search whole pictures"
        checked={whole_pictures}
        onChange={(whole_pictures) => onChange({ whole_pictures })}
      >
        <span class="muted">slower; also outside the region</span>
      </Check>
      <Check label="Only find objects" checked={searchOnly} onChange={(searchOnly) => onChange({ searchOnly })}>
        <span class="muted">stores boxes; proposes no tracks</span>
      </Check>
    </>
  );
}
