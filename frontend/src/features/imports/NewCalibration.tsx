/** A calibration from files for a sequence that has one: the same review and refit as on Calibrate. */

import { useMemo, useState } from "preact/hooks";
import { calibrating } from "../../api/calibrating";
import { messageOf } from "../../api/errors";
import type { Inspection } from "../../api/imports";
import { Failure } from "../../ui/Failure";
import { useRequest } from "../../ui/use-request";
import { Adoption } from "../calibration/Adoption";
import type { ImportSession } from "./stores/session";

interface Props {
  session: ImportSession;
  sequence: number;
  inspection: Inspection;
  onClose: () => void;
}

export function NewCalibration({ session, sequence, inspection, onClose }: Props) {
  const server = useMemo(() => calibrating(sequence), [sequence]);
  const { value: versions, error } = useRequest(server.versions);
  const [refitError, setRefitError] = useState<unknown>(null);
  const current = versions?.find(({ version }) => version === inspection.version);
  if (refitError)
    return (
      <p class="error" role="alert">
        The files are added, but the labels are not refitted: {messageOf(refitError)} You can refit them under Versions,
        on <a href={`/sequences/${sequence}/calibrate/`}>Calibrate</a>.
      </p>
    );
  if (!current) return <Failure error={error} />;
  return (
    <Adoption
      cameras={inspection.preview?.views.map(({ camera }) => camera) ?? []}
      // The version is saved together with the labels and boxes that came with it.
      save={(base) => session.store("", base)}
      onSaved={(_, refusal) => (refusal ? setRefitError(refusal) : location.replace(`/sequences/${sequence}/`))}
      {...{ server, current, onClose }}
    />
  );
}
