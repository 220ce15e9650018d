import { Fragment } from "preact";
import { api, boxesAddress } from "../../api/client";
import { Failure } from "../../ui/Failure";
import { useRequest } from "../../ui/use-request";
import { setName } from "./set-names";

/** A link for each set of 2D boxes, and nothing if the sequence has none. */
export function BoxDownloads({ sequence }: { sequence: number }) {
  const { value: sets, error } = useRequest(() => api.detectionSets(sequence), { key: sequence });
  if (!sets?.length) return <Failure error={error} />;
  return (
    <p class="muted box-downloads">
      Download the detected boxes as CSV:{" "}
      {sets.map((set, index) => (
        <Fragment key={set.id}>
          {index > 0 && ", "}
          <a href={boxesAddress(sequence, set.id)} download>
            {setName(set)}
          </a>
        </Fragment>
      ))}
      .
    </p>
  );
}
