/** A calibration from files for a sequence that has one: the same review and refit as on Calibrate. */

import { useMemo, useState } from "preact/hooks";
import { calibrating, type Server } from "../../api/calibrating";
import { messageOf } from "../../api/errors";
import type { Preview } from "../../api/imports";
import { useRequest } from "../../views/use-request";
import { Adoption } from "../calibrating/Adoption";
import { Failure } from "./Failure";
import type { ImportSession } from "./session";

interface Props {
  session: ImportSession;
  sequence: number;
  preview: Preview;
  onClose: () => void;
}

export function NewCalibration({ session, sequence, preview, onClose }: Props) {
  const server = useMemo(() => calibrating(sequence), [sequence]);
  const { value: versions, error } = useRequest(server.versions);
  const [refitError, setRefitError] = useState<unknown>(null);
  const current = versions?.at(-1);
  if (refitError)
    return (
      <p class="error" role="alert">
        The files are added, but the labels are not refitted: {messageOf(refitError)} You can refit them under Versions,
        on <a href={`/sequences/${sequence}/calibrate/`}>Calibrate</a>.
      </p>
    );
  if (!current) return <Failure error={error} />;
  // The version is saved together with the labels and boxes that came with it.
  const addVersion: Server["addVersion"] = async (_: unknown, base: number = current.version) => {
    await session.store("", base);
    return { ...current, version: base + 1 };
  };
  return (
    <Adoption
      server={{ ...server, addVersion }}
      cameras={preview.views.map(({ camera }) => camera)}
      onSaved={(_, refusal) => (refusal ? setRefitError(refusal) : location.replace(`/sequences/${sequence}/`))}
      {...{ current, onClose }}
    />
  );
}
